#pragma once

#include <omicast/io/tsv.hpp>

#include "compare/options.hpp"
#include "support/plots.hpp"
#include "support/report.hpp"
#include "support/words.hpp"

namespace comparing {

/// The grid of Li et al. (2021): each method on each union of omics blocks, for each trait.
class Grid {
 public:
  Grid(const Study& study, const Options& options)
      : options_(options),
        methods_(options.named_methods().empty() ? oc::genomic_prediction_methods()
                                                 : options.named_methods()) {
    constexpr Index most_to_combine = 4;
    const Index blocks = std::ssize(study.blocks);
    for (Index b = 0; b < blocks; ++b) {
      for (oc::Indices larger :
           blocks <= most_to_combine ? std::vector(unions_) : std::vector<oc::Indices>()) {
        larger.push_back(b);
        unions_.push_back(larger);
      }
      unions_.push_back({b});
    }
    if (blocks > most_to_combine) unions_.push_back(oc::index_range(0, blocks));
    oc::detail::sort_by(unions_, [](const oc::Indices& own) { return own.size(); });
    for (const oc::Indices& own : unions_) {
      std::string& label = labels_.emplace_back();
      for (const Index b : own) label += concat(label.empty() ? "" : " + ", study.blocks[b].name);
    }
  }

  template <oc::Outcome Y>
  void add(const std::string& trait, const Study& study, const Y& y) {
    auto methods = methods_named<Y>(methods_, study, study.given, options_);
    support::HeatMap map{.columns = labels_,
                         .values = oc::Matrix(methods.size(), unions_.size()),
                         .chance = oc::default_metric(y).scale.chance};
    for (const auto& method : methods) map.rows.push_back(method.name);
    if (traits_++ == 0) {
      seconds_ = {map.rows, labels_, oc::Matrix::Zero(map.values.rows(), map.values.cols())};
    }
    for (Index u = 0; u < std::ssize(unions_); ++u) {
      oc::Indices columns = oc::index_range(0, study.given.cols());
      std::erase_if(columns, [&](Index j) {
        return study.given.block(j) != oc::Features::covariate_block &&
               std::ranges::count(unions_[u], study.given.block(j)) == 0;
      });
      const oc::Features x = study.given.select_columns(columns);
      methods = methods_named<Y>(methods_, study, x, options_);
      const oc::Comparison comparison =
          oc::compare(methods, x, y, oc::KFold{options_.folds.folds, options_.grid_repeats},
                      {.choose = false, .preparation = study.preparation<Y>()},
                      options_.run_of(concat(trait, " from ", labels_[u])));
      for (Index m = 0; m < map.values.rows(); ++m) {
        const oc::Compared& method = comparison.methods[m];
        map.values(m, u) = method.result.estimate.value;
        seconds_.values(m, u) += method.seconds * static_cast<double>(options_.folds.folds);
        record(trait, labels_[u], method, correlation_of(method, y));
      }
    }
    if (figures_.size() == support::most_cohorts_drawn) return;
    figures_.push_back(support::heat_map(
        {.name = concat("grid-", traits_),
         .title = concat("The cross-validated ", support::metric_words(oc::default_metric(y).scale),
                         " for ", trait)},
        map));
  }

  void report(Results& results) && {
    support::Table times{.header = {"Seconds"},
                         .footnote = concat("For one ", options_.folds.folds,
                                            "-fold cross-validation with its tuning, as the sum of "
                                            "its fits, and the mean over the traits.")};
    times.header.insert(times.header.end(), labels_.begin(), labels_.end());
    for (Index m = 0; m < seconds_.values.rows(); ++m) {
      oc::Names& row = times.rows.emplace_back(1, seconds_.rows[m]);
      for (const double sum : seconds_.values.row(m)) {
        row.push_back(support::decimals(sum / traits_, 2));
      }
    }
    results.sections.push_back(
        {"Methods, omics and traits",
         concat("Each cell is the mean of ", options_.grid_repeats, " x ", options_.folds.folds,
                " folds. The highest of many cells is optimistic. grid.tsv has the intervals."),
         std::move(figures_),
         {times}});
    if (failures_ > 0) {
      results.findings.push_back(concat("In the grid, ", support::counted(failures_, "cell"),
                                        " failed; grid.tsv says why."));
    }
    results.files["grid.tsv"] = std::move(table_).text();
  }

 private:
  /// The paper's predictability is its square, which would hide a negative sign.
  template <oc::Outcome Y>
  static double correlation_of(const oc::Compared& method, [[maybe_unused]] const Y& y) {
    if constexpr (std::same_as<Y, oc::Continuous>) {
      if (method.failure.empty()) return method.result.mean_correlation(y);
    }
    return oc::undefined;
  }

  void record(const std::string& trait, const std::string& omics, const oc::Compared& method,
              double correlation) {
    const oc::Estimate& estimate = method.result.estimate;
    failures_ += method.failure.empty() ? 0 : 1;
    table_.add(trait)
        .add(omics)
        .add(method.name)
        .add(estimate.value)
        .add(estimate.lower)
        .add(estimate.upper);
    table_.add(correlation).add(method.seconds).add(method.failure).end_row();
  }

  const Options& options_;
  oc::Names methods_;
  std::vector<oc::Indices> unions_;
  oc::Names labels_;
  int traits_ = 0;
  Index failures_ = 0;
  support::HeatMap seconds_;
  std::vector<support::Figure> figures_;
  oc::io::Tsv table_{{"trait", "omics", "method", "cross_validated", "lower", "upper",
                      "correlation", "seconds_a_fit", "failure"}};
};

}  // namespace comparing
