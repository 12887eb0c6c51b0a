#include <omicast/survival/traits.hpp>

#include "support/checks.hpp"

TEST_CASE("Deviance residuals agree with R's survival", "[survival]") {
  CHECK(gap(oc::deviance_residuals({reference("time"), reference("event")}),
            reference("deviance_residuals")) < 1e-12);
}

TEST_CASE("The relapse trait leaves out early censorings, and its step points at risk",
          "[survival]") {
  const oc::Survival y({1, 2, 5, 8, 0}, {1, 0, 0, 1, 1});
  const auto [rows, trait] = oc::relapse_trait(y, 5);
  CHECK(rows == Indices{0, 2, 3, 4});
  CHECK(trait.values() == vec({0.2, 1, 1, 0}));
  CHECK(oc::RelapseTrait{}.training_set(y, {}).outcome.values() == vec({0.8, 0, 0, 1}));
  check_refused([] { (void)oc::RelapseTrait{}.training_set({{400, 900}, {1, 0}}, {}); },
                {"no events before the horizon of 5"});
}
