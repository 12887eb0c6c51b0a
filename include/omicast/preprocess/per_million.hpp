#pragma once

#include <cmath>
#include <cstdint>
#include <omicast/preprocess/log.hpp>
#include <omicast/preprocess/tmm.hpp>
#include <optional>

namespace omicast {

/// Counts per million of each sample's own library, which is why all counts are its background.
struct PerMillion {
  Indices columns{};
  /// The counts that TMM compares a sample with; empty for plain totals.
  Vector reference{};
  TmmTrim trim{};
  /// Divides every TMM factor.
  double mean_factor = 1;
  /// If given, the result is the log2 of counts per million after adding this many per million.
  std::optional<double> prior{};

  [[nodiscard]] Features transform(const Features& x) const {
    constexpr double million = 1e6;
    const Features counts = x.select_columns(columns);
    if (columns.empty()) return x;
    // A gap would shrink a plain total. TMM does not depend on the total.
    for (Index j = 0; reference.size() == 0 && j < counts.cols(); ++j) {
      Vector values = counts.column(j);
      counts.check_finite("counts per million", j, values);
    }
    const auto [totals, factors] = library_sizes(counts, reference, trim);
    const Features scaled =
        counts.scale_rows(million * mean_factor / (totals.array() * factors.array()));
    return x.with_columns(
        columns,
        prior ? detail::logged(scaled, *prior, -std::log2(1 + 2 * *prior / million)) : scaled);
  }

  [[nodiscard]] static Indices inputs(const Indices& outputs) { return outputs; }
  [[nodiscard]] const Indices& background() const { return columns; }

  [[nodiscard]] Fields save() const {
    Fields fields = Fields("per_million").set("columns", columns);
    if (prior) fields.set("prior", *prior);
    if (reference.size() == 0) return fields;
    return fields.set("reference", reference)
        .set("mean_factor", mean_factor)
        .set("log_ratio_trim", trim.log_ratio)
        .set("abundance_trim", trim.abundance);
  }

  static PerMillion load(const Fields& fields, Index width) {
    PerMillion model{.columns = fields.indices("columns", width)};
    if (fields.has("prior")) model.prior = fields.number("prior");
    if (fields.has("reference")) {
      model.reference = fields.numbers("reference", std::ssize(model.columns));
      model.trim = {fields.number("log_ratio_trim"), fields.number("abundance_trim")};
      model.mean_factor = fields.number("mean_factor");
    }
    detail::check_positive("counts per million", "prior", model.prior.value_or(1));
    detail::check_positive("counts per million", "mean_factor", model.mean_factor);
    return model;
  }
};

namespace detail {

/// A prior count in a library of the mean training size, as counts per million.
inline double prior_per_million(std::string_view where, double prior_count, const Vector& sizes) {
  check_positive(where, "prior_count", prior_count);
  check_at_least(where, "the number of samples", sizes.size(), 1);
  return 1e6 * prior_count / sizes.mean();
}

}  // namespace detail

/// Counts per million of the sample's total over the omics features.
struct Cpm {
  [[nodiscard]] static PerMillion fit(const Features& x, const Run& /*run*/) {
    return {.columns = x.omics_columns()};
  }
};

/// Their log2, as edgeR's `cpm(log = TRUE)` has it.
struct LogCpm {
  double prior_count = 2;

  [[nodiscard]] PerMillion fit(const Features& x, const Run& run) const {
    const Indices columns = x.omics_columns();
    if (columns.empty()) return {};
    const Vector totals = library_sizes(x.select_columns(columns), {}, {}, run).totals;
    return {.columns = columns, .prior = detail::prior_per_million("LogCpm", prior_count, totals)};
  }
};

enum class TmmReference : std::uint8_t {
  /// The mean of the training samples' proportions.
  average,
  /// One training sample, as in edgeR. The model, and its file, then hold that patient's counts.
  sample,
};

/// Log-CPM on library sizes corrected by TMM. It takes counts, and needs no other step after it.
struct Tmm {
  bool log = true;
  double prior_count = 2;
  TmmReference reference = TmmReference::average;
  TmmTrim trim{};

  [[nodiscard]] PerMillion fit(const Features& x, const Run& run) const {
    detail::check_trim("Tmm", trim);
    PerMillion model{.columns = x.omics_columns(), .trim = trim};
    if (model.columns.empty()) return model;
    const Features counts = x.select_columns(model.columns);
    if (reference == TmmReference::sample) {
      model.reference = transposed(counts.select_rows({tmm_reference_sample(counts, run)}));
    }
    const auto [totals, factors] = library_sizes(counts, model.reference, trim, run);
    model.mean_factor = std::exp(factors.array().log().mean());
    if (reference == TmmReference::average) model.reference = average_of(counts, totals, run);
    const Vector sizes = totals.cwiseProduct(factors) / model.mean_factor;
    if (log) model.prior = detail::prior_per_million("Tmm", prior_count, sizes);
    return model;
  }

 private:
  static Vector average_of(const Features& counts, const Vector& totals, const Run& run) {
    Vector average(counts.cols());
    for_each_column(counts.scale_rows(totals.mean() / totals.array()), run,
                    [&](Index j, const ColumnRef& values) {
                      const Vector present = defined_values(values);
                      average[j] = present.size() > 0 ? present.mean() : 0;
                    });
    return average;
  }
};

}  // namespace omicast
