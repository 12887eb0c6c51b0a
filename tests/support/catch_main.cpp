// Version 3 of Catch2 brings its own main.
#if OMICAST_CATCH2_MAJOR < 3
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif
