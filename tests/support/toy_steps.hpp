#pragma once

#include <omicast/workflow/linear_model.hpp>
#include <omicast/workflow/step.hpp>

#include "support/checks.hpp"

namespace toy {

/// Scores by one column, whatever the outcome.
struct UseColumn {
  Index column = 0;

  [[nodiscard]] oc::LinearModel fit(const oc::Features& /*x*/, const oc::Run& /*run*/) const {
    return {.columns = {column}, .coefficients = vec({1})};
  }
};

/// Predicts the training mean.
struct Mean {
  static oc::LinearModel fit(const oc::Features& /*x*/, const oc::Continuous& y,
                             const oc::Run& /*run*/) {
    return {.intercept = y.values().mean()};
  }
};

}  // namespace toy
