#pragma once

#include <map>
#include <omicast/io/feature_table.hpp>
#include <omicast/omicast.hpp>
#include <regex>
#include <string>

namespace oc = omicast;

/// How a job's input departs from that of its paper: not at all, by one of the names below, by a
/// size such as 300x5000, or by being the values of a feature table.
class Shape {
 public:
  struct Size {
    oc::Index samples;
    oc::Index features;
  };

  explicit Shape(std::string name) : name_(std::move(name)) {
    const std::map<std::string, Size> sizes{{"tiny", {30, 50}},
                                            {"tall", {5000, 200}},
                                            {"many-samples", {3000, 4000}},
                                            {"many-features", {150, 150'000}},
                                            {"float", {300, 4000}},
                                            {"row-major", {300, 4000}},
                                            {"ties", {300, 4000}},
                                            {"gaps", {300, 4000}}};
    if (sizes.contains(name_)) {
      size_ = sizes.at(name_);
    } else if (std::smatch parts; std::regex_match(name_, parts, std::regex(R"((\d+)x(\d+))"))) {
      size_ = {std::stol(parts[1]), std::stol(parts[2])};
    } else if (!name_.empty()) {
      table_ = varying_columns(oc::io::read_feature_table(name_).values).in_memory();
      size_ = {table_.rows(), table_.cols()};
    }
  }

  [[nodiscard]] bool is_paper() const { return name_.empty(); }
  [[nodiscard]] bool is_table() const { return table_.cols() > 0; }
  [[nodiscard]] Size size(Size paper) const { return size_.value_or(paper); }

  /// A table's cohorts all have its values, and differ only in the noise of their outcomes.
  [[nodiscard]] oc::SimulatedCohort cohort(Size paper, std::uint64_t number = 0) const {
    const auto [samples, features] = size(paper);
    oc::SimulatedCohort cohort = oc::simulate_cohort(
        {.samples = samples, .features = features, .cohort = number}, {.threads = 2, .seed = 1});
    if (is_table()) plant_in_table(cohort, oc::Random(number));
    if (name_ == "ties") {
      cohort.survival = {cohort.survival.time().array().ceil(), cohort.survival.event()};
    }
    cohort.x = stored(cohort.x);
    return cohort;
  }

  /// `x` in this shape's kind of values and storage.
  [[nodiscard]] oc::Features stored(const oc::Features& x) const {
    using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    if (name_ == "float") return x.to_matrix().cast<float>();
    if (name_ == "row-major") return RowMajor(x.to_matrix());
    if (name_ == "ties") return x.to_matrix().array().round().matrix();
    if (name_ != "gaps") return x;
    oc::Matrix values = x.to_matrix();
    oc::Random random(1);
    for (double& value : values.reshaped()) value = random.uniform() < 0.05 ? oc::undefined : value;
    return values;
  }

 private:
  /// The peers' z-scores are undefined for the others.
  static oc::Features varying_columns(const oc::Features& x) {
    oc::Indices columns = oc::index_range(0, x.cols());
    std::erase_if(columns, [&](oc::Index j) { return !(oc::sum_of_squares(x.column(j)) > 0); });
    return x.select_columns(columns);
  }

  void plant_in_table(oc::SimulatedCohort& cohort, oc::Random random) const {
    const auto z_scores = [](const oc::Vector& values) {
      return oc::Vector((values.array() - values.mean()) / oc::standard_deviation(values));
    };
    oc::Vector signal = oc::Vector::Zero(table_.rows());
    for (oc::Index k = 0; k < cohort.effects.size(); ++k) {
      signal += cohort.effects[k] * z_scores(table_.column(cohort.planted[k]));
    }
    signal = std::sqrt(0.5) * z_scores(signal);
    const oc::Vector trait = signal + std::sqrt(0.5) * random.normals(signal.size(), 1);
    cohort.x = table_;
    cohort.trait = oc::Continuous(trait);
    cohort.label = oc::Binary(trait.array() > 0);
    cohort.survival = oc::detail::survival_from(signal, 0.5, random);
  }

  std::string name_;
  std::optional<Size> size_;
  oc::Features table_;
};
