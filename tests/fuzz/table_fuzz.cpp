// Any bytes must give a table or an InputError, in every reader.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <omicast/io/covariates.hpp>
#include <omicast/io/follow_up.hpp>
#include <omicast/io/join.hpp>
#include <omicast/io/name_lists.hpp>

namespace {

namespace oc = omicast;

void attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const oc::InputError& error) {
    if (*error.what() == '\0') std::abort();
  }
}

void use_clinical(const oc::io::ClinicalTable& clinical) {
  const oc::Names& header = clinical.header();
  attempt([&] {
    const oc::io::CovariateCoding coding(clinical, {header.back()});
    (void)coding.encode(clinical).to_matrix();
  });
  attempt([&] {
    oc::io::read_follow_up(clinical, {header[header.size() / 2], header.back()}, clinical.texts(0));
  });
}

/// The fast path must agree with the standard library wherever it answers.
void compare_number_parsers(std::string cell) {
  const std::size_t size = std::min(cell.find('\t'), cell.size());
  cell.resize(size);
  cell.append(oc::io::RecordBlock::padding, ' ');
  for (const char mark : {'.', ','}) {
    const std::optional<double> expected = oc::io::parse_number({cell.data(), size}, mark);
    double value = oc::detail::parse_short(oc::detail::load_word(cell.data()), size, mark);
    if ((oc::is_defined(value) && expected != value) ||
        (oc::detail::parse_plain_decimal(cell.data(), &cell[size], mark, value) &&
         expected != value)) {
      std::abort();
    }
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string text(bytes, bytes + size);
  const auto path =
      std::filesystem::temp_directory_path() / ("omicast-fuzz-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary) << text;

  compare_number_parsers(text);
  attempt([&] { oc::io::read_names(path); });
  attempt([&] { oc::io::read_gene_sets(path); });
  attempt([&] { use_clinical(oc::io::ClinicalTable(path)); });
  attempt([&] {
    const oc::io::NumberTable table = oc::io::read_number_table(path);
    for (const auto side : {oc::io::SamplesIn::columns, oc::io::SamplesIn::rows}) {
      attempt([&] { (void)oc::io::to_feature_table(table, side).values.to_matrix(); });
    }
    (void)oc::io::join_samples({table}, oc::io::ClinicalTable(path)).blocks.front().to_matrix();
  });
  std::filesystem::remove(path);
  return 0;
}
