#include <omicast/io/text_file.hpp>
#include <omicast/stats/descriptive.hpp>

int main() {
  const bool reads = omicast::io::read_text(__FILE__).starts_with("#include");
  return reads && omicast::median(omicast::Vector::LinSpaced(3, 1, 3)) == 2 ? 0 : 1;
}
