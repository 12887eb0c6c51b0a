#pragma once

#include <omicast/core/outcome.hpp>

namespace omicast {

/// For each sample, 1 over the Kaplan-Meier probability of not being censored before its time, or
/// before the horizon if that comes first. An event precedes a censoring at the same time.
inline Vector censoring_weights(const Survival& y, double horizon = infinity) {
  Vector weights(y.size());
  double uncensored = 1;
  for (const Survival::Tie& tie : y.ties()) {
    for (const Index i : tie.samples) weights[i] = 1 / uncensored;
    const Index censored = std::ssize(tie.samples) - tie.events;
    if (censored == 0 || !detail::is_later(horizon, tie.time)) continue;
    uncensored *= 1 - static_cast<double>(censored) / static_cast<double>(tie.at_risk - tie.events);
  }
  return weights;
}

/// Who is known to have had the event by a horizon, and who not.
struct HorizonStatus {
  /// The censoring weights of those who had it, and 0 for the others.
  Vector cases{};
  /// The same for those who were followed to the horizon without it.
  Vector controls{};
};

inline HorizonStatus status_at(const Survival& y, double horizon) {
  detail::check_between("status_at", "horizon", horizon, 0, infinity);
  const Vector weights = censoring_weights(y, horizon);
  HorizonStatus status{Vector::Zero(y.size()), Vector::Zero(y.size())};
  for (Index i = 0; i < y.size(); ++i) {
    if (y.event()[i] == 1 && !detail::is_later(y.time()[i], horizon)) {
      status.cases[i] = weights[i];
    } else if (!detail::is_later(horizon, y.time()[i])) {
      status.controls[i] = weights[i];
    }
  }
  return status;
}

}  // namespace omicast
