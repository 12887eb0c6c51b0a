// It is compiled twice, once with a main, to show that two units with every header link together.

#include <omicast/io/io.hpp>
#include <omicast/omicast.hpp>
#include <omicast/wrap/model.hpp>

#ifdef WITH_MAIN
int main() { return omicast::io::read_text(__FILE__).starts_with("//") ? 0 : 1; }
#endif
