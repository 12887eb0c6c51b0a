#pragma once

#include "support/checks.hpp"

/// A made-up file of the prostate nomogram. Each model's coefficients are one series, shifted.
inline std::string prostate_coefficients() {
  std::string text = "Model Type\tModel\tVariable\tValue\n";
  const auto add = [&](const std::string& model, const std::string& variable, double value) {
    text += oc::detail::concat("any\t", model, '\t', variable, '\t', value, '\n');
  };
  double intercept = 0;
  for (const std::string model :
       {"Preoperative BCR", "Organ Confined Disease", "Extracapsular Extension",
        "Lymph Node Involvement", "Seminal Vesicle Invasion"}) {
    add(model, "Intercept", intercept--);
    add(model, "Patient Age", 0.01);
    add(model, "Preoperative PSA", 0.1);
    add(model, "Preoperative PSA Spline 1", -0.001);
    add(model, "Preoperative PSA Spline 2", 0.002);
    for (int group = 2; group <= 5; ++group) {
      add(model, oc::detail::concat("Biopsy Gleason Grade Group ", group), 0.1 * group);
    }
    double effect = 0;
    for (const std::string stage : {"2A", "2B", "2C", "3+"}) {
      add(model, "Clinical Stage " + stage, effect += 0.25);
    }
  }
  add("Preoperative BCR", "Scaling Parameter", 2);
  for (int k = 1; k <= 4; ++k) add("PSA spline", oc::detail::concat("PSAPreopKnot", k), k * k);
  return text;
}
