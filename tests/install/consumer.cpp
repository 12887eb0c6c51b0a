#include <omicast/io/text_file.hpp>
#include <omicast/stats/descriptive.hpp>

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test, as it should
  const bool reads = omicast::io::read_text(__FILE__).starts_with("#include");
  return reads && omicast::median(omicast::Vector::LinSpaced(3, 1, 3)) == 2 ? 0 : 1;
}
