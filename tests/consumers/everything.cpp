// Every header. It is linked twice over, so that one which defines a symbol would clash with
// itself.

#include <omicast/io/io.hpp>
#include <omicast/omicast.hpp>
#include <omicast/wrap/functions.hpp>
#include <omicast/wrap/model.hpp>
