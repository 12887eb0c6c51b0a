#pragma once

#include <omicast/workflow/splits.hpp>

#include "support/checks.hpp"

/// The cohort of reference/make_classes.R.
struct ClassCohort {
  static Matrix known(const std::string& name, Index columns = 1) {
    return reference(name, columns, "classes");
  }

  Matrix x = known("x", 90);
  oc::Continuous trait{known("trait")};
  oc::Binary label{known("label")};
  oc::Survival follow_up{known("time"), known("event")};
  Vector weights = known("weight");

  [[nodiscard]] oc::Splits folds() const {
    oc::GivenFolds given;
    for (Index i = 0; i < x.rows(); ++i) given.labels.push_back(i % 4);
    return given.split(label, 0);
  }
};
