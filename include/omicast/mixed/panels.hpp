#pragma once

#include <omicast/mixed/blup.hpp>
#include <omicast/mixed/press.hpp>
#include <omicast/workflow/selection.hpp>

namespace omicast {

/// Leave-one-out PRESS of BLUP on some columns of `x`, beside its covariates. It is honest for a
/// panel that was chosen on other patients.
inline Press panel_press(const Features& x, const Continuous& y, const Indices& panel,
                         const Run& run = {}) {
  return press(Selection(x, panel).transform(x), y, run);
}

struct RandomPanels {
  Index size = 0;
  Index count = 100;
};

/// The predictability of panels drawn at random: what a named panel of that size has to beat.
inline Vector random_panel_predictability(const Features& x, const Continuous& y,
                                          const RandomPanels& panels, const Run& run = {}) {
  constexpr std::string_view where = "random_panel_predictability";
  const Indices omics = x.omics_columns();
  detail::check_between(where, "size", static_cast<double>(panels.size), 1,
                        static_cast<double>(omics.size()));
  detail::check_between(where, "count", static_cast<double>(panels.count), 1, 1e7);
  Vector values(panels.count);
  const auto draw = [&](Index i, const Run& own) {
    const Indices panel =
        detail::pick(omics, Random(own.seed).sample(std::ssize(omics), panels.size));
    values[i] = panel_press(x, y, panel, own).predictability;
  };
  parallel_for(panels.count, run, draw, "random panels");
  return values;
}

/// The paper's scores for a panel refitted in a new cohort: leave-one-out for the samples in
/// `training`, and the fitted model's for the others. This tests the panel, not the model that came
/// with it, and a useless panel's scores run against the outcome.
inline Vector refitted_scores(const Features& panel, const TrainingSet<Continuous>& training,
                              const Run& run = {}) {
  const MixedModel model(panel.select_rows(training.rows), training.outcome, Scaling::z_score, run);
  const MixedFit fit = reml(model, Likelihood::reml, run);
  Vector scores = linear_blup(model, fit, run).predict(panel);
  const Vector left_out = press(model, fit.lambda, run).predictions;
  for (Index k = 0; k < left_out.size(); ++k) scores[training.rows[k]] = left_out[k];
  return scores;
}

}  // namespace omicast
