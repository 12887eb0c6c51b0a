// The C++ side of overhead.py. `wrapper-jobs JOB` prints the least time of a job, which is JSON.

#include <iostream>
#include <omicast/io/detail/fields_json.hpp>
#include <omicast/wrap/functions.hpp>
#include <omicast/wrap/model.hpp>

#include "compare/setup.hpp"

namespace oc = omicast;

int main(int argc, char** argv) {
  oc::detail::FieldsBuilder builder;
  if (argc != 2 || !oc::detail::Json::sax_parse(std::string(argv[1]), &builder)) return 2;
  const oc::Fields job = std::move(builder).root();
  const oc::Index samples = job.index("samples", oc::no_limit);
  const oc::Index features = job.index("features", oc::no_limit);
  const auto read = [&](const std::string& name, oc::Index rows, oc::Index columns) {
    oc::Matrix values(rows, columns);
    oc::detail::prefer_huge_pages(values.data(), values.size() * sizeof(double));
    std::ifstream(job.text("folder") + "/" + name, std::ios::binary)
        .read(reinterpret_cast<char*>(values.data()),
              values.size() * std::streamsize{sizeof(double)});
    return values;
  };
  const oc::Features x = read("x", samples, features);
  const oc::wrap::Column y{job.text("outcome"), read("y", samples, 1), read("event", samples, 1)};
  const oc::RecipeBook& book = comparing::all_recipes();
  double least = oc::infinity;
  for (oc::Index k = 0; k < job.index("repeats", oc::no_limit); ++k) {
    least = std::min(least, oc::detail::seconds_of([&] {
                       if (job.has("recipe")) {
                         oc::wrap::Model::fit(book, job.part("recipe"), x, y, {}, {.threads = 2});
                       } else {
                         oc::wrap::call(book, job.part("call"), x, y, {.threads = 2});
                       }
                     }));
  }
  std::cout << least << '\n';
}
