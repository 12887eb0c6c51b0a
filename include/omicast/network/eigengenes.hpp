#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/network/tree_cut.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <utility>
#include <vector>

namespace omicast {

/// The first principal component of each module's z-scored features (Langfelder and Horvath 2007).
struct Eigengenes {
  /// A column of length 1 for each module, which rises with the mean of its features.
  Matrix values{};
  /// The share of the module's variance.
  Vector explained{};
  /// Each gives its column from the features, where none is missing.
  std::vector<LinearModel> models{};
};

namespace detail {

/// The leading right singular vector, by power iteration; a module's stands well clear of the next.
inline Vector leading_direction(const Matrix& z) {
  constexpr int most_steps = 20'000;
  Vector direction = Random(0).normals(z.cols(), 1).normalized();
  for (int step = 0; step < most_steps; ++step) {
    const Vector scores = z * direction;
    const Vector last = std::exchange(direction, (z.transpose() * scores).normalized());
    if ((direction - last).norm() < 1e-12) break;
  }
  return direction;
}

}  // namespace detail

/// A missing value counts as its feature's mean.
inline Eigengenes eigengenes(const Features& x, const Indices& labels, const Run& run = {}) {
  detail::check_size("eigengenes", "labels", std::ssize(labels), x.cols());
  const std::vector<Indices> members = module_members(labels);
  const Index count = std::ssize(members);
  Eigengenes result{Matrix(x.rows(), count), Vector(count), std::vector<LinearModel>(count)};
  parallel_for(count, run.quiet(), [&](Index m, const Run&) {
    Matrix z = x.select_columns(members[m]).to_matrix();
    Vector means(z.cols());
    Vector per_sd(z.cols());
    for (Index k = 0; k < z.cols(); ++k) {
      const Vector present = defined_values(z.col(k));
      const double mean = present.size() > 0 ? present.mean() : 0;
      z.col(k) = z.col(k).array().isNaN().select(std::isfinite(mean) ? mean : 0, z.col(k));
      const Moments moments = detail::center("eigengenes", x, members[m][k], z.col(k));
      means[k] = moments.mean;
      per_sd[k] = moments.sd > 0 ? 1 / moments.sd : 0;
      z.col(k) *= per_sd[k];
    }
    Vector direction = detail::leading_direction(z);
    if (direction.sum() < 0) direction = -direction;
    const Vector scores = z * direction;
    result.values.col(m) = scores.normalized();
    result.explained[m] = scores.squaredNorm() / z.squaredNorm();
    const Vector coefficients =
        direction.cwiseProduct(per_sd) / (scores.isZero(0) ? 1 : scores.norm());
    result.models[m] = {-coefficients.dot(means), members[m], coefficients};
  });
  return result;
}

/// Each feature's correlation with each module's eigengene, or kME.
inline Matrix module_membership(const Features& x, const Eigengenes& eigengenes,
                                CorrelationKind kind = CorrelationKind::pearson,
                                const Run& run = {}) {
  return correlations(x, eigengenes.values, kind, run);
}

/// For each module, the member that follows its eigengene most closely, in either direction.
inline Indices hub_genes(const Matrix& membership, const Indices& labels) {
  detail::check_size("hub_genes", "labels", std::ssize(labels), membership.rows());
  const std::vector<Indices> members = module_members(labels);
  detail::check_size("hub_genes", "modules", std::ssize(members), membership.cols());
  Indices hubs(members.size(), Axis::absent);
  for (Index m = 0; m < std::ssize(members); ++m) {
    if (!members[m].empty()) {
      hubs[m] =
          std::ranges::max(members[m], {}, [&](Index j) { return std::abs(membership(j, m)); });
    }
  }
  return hubs;
}

}  // namespace omicast
