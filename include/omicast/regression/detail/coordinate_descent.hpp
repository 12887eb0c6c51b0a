#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/core/parallel.hpp>
#include <omicast/regression/detail/losses.hpp>
#include <span>
#include <utility>

namespace omicast::detail {

/// A variable of an elastic net's active set: the intercept, or a z-scored column.
struct NetMember {
  Index column = Axis::absent;
  Vector values{};
  double mean = 0;
  /// What turns `beta` into the coefficient that is penalised; 0 if there is none.
  double factor = 0;
  double beta = 0;
  /// The side of 0 on which it is allowed.
  double sign = 0;
  /// The objective's fall along it.
  double slope = 0;
  double target = 0;
  /// The loss's second derivative along it, and a full curvature's product with it.
  double bend = undefined;
  Vector bent{};
};

/// Of the members that have none.
inline void find_bends(std::span<NetMember> members, const Curvature& curvature, const Run& run) {
  constexpr Index values_per_task = 1 << 18;
  const Index chunk = ceil_div(values_per_task, curvature.diagonal.size());
  parallel_chunks(std::ssize(members), chunk, run, [&](Index first, Index count) {
    for (NetMember& member : members.subspan(first, count)) {
      if (is_defined(member.bend)) continue;
      if (curvature.product) member.bent = curvature.product(member.values);
      const double bend = curvature.product ? member.values.dot(member.bent)
                                            : member.values.cwiseAbs2().dot(curvature.diagonal);
      member.bend = std::max(bend, 1e-10);
    }
  });
}

/// Sets the members' targets near the minimum of the penalised quadratic model.
inline void descend_coordinates(std::span<NetMember> members, Vector residuals,
                                const Vector& diagonal, double lasso, double ridge,
                                Random& random) {
  constexpr int most_sweeps = 50;
  for (NetMember& member : members) member.target = member.beta;
  double first_gain = 0;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double gain = 0;
    // In a fixed order, correlated columns would take many times as many sweeps.
    for (const Index k : random.permutation(std::ssize(members))) {
      NetMember& member = members[k];
      const double pull = member.values.dot(residuals) + member.bend * member.target;
      const double bend = member.bend + ridge * member.factor * member.factor;
      const double best =
          std::copysign(std::max(std::abs(pull) - lasso * member.factor, 0.0), pull) / bend;
      const double move = best - std::exchange(member.target, best);
      if (move == 0) continue;
      if (member.bent.size() > 0) {
        residuals -= move * member.bent;
      } else {
        residuals -= move * diagonal.cwiseProduct(member.values);
      }
      gain += bend * move * move;
    }
    first_gain = std::max(first_gain, gain);
    if (gain <= 1e-3 * first_gain) break;
  }
}

}  // namespace omicast::detail
