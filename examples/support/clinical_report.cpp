#include "support/clinical_report.hpp"

#include <algorithm>
#include <omicast/survival/clinical_variables.hpp>
#include <omicast/survival/cox_diagnostics.hpp>
#include <utility>

#include "support/plots.hpp"

namespace support {
namespace {

using oc::Index;
using oc::detail::concat;

class ClinicalReport {
 public:
  ClinicalReport(const ScoredCohort& scored, const ClinicalSettings& settings, Json& summary)
      : scored_(scored),
        settings_(settings),
        y_(std::get<oc::Survival>(scored.cohort.y)),
        summary_(summary),
        section_{scored.title, scored.introduction} {
    for (const oc::Variable& variable : scored.cohort.variables) {
      oc::VariableComparison comparison =
          oc::compare_with_variable(y_, scored.scores, variable, settings.horizon);
      if (comparison.subgroups.size() > 1) {
        comparisons_.push_back(std::move(comparison));
      } else {
        section_.text += concat(" It has too little of ", variable.name, " to compare.");
      }
    }
    add_quartiles();
    add_risk_plot();
    add_roc();
    add_calibration();
    if (comparisons_.empty()) return;
    add_variables();
    add_subgroups();
    add_joint_model();
  }

  [[nodiscard]] Section section() && { return std::move(section_); }

 private:
  [[nodiscard]] Figure named(const std::string& kind, std::string title,
                             std::string caption) const {
    return {
        .name = kind + scored_.suffix, .title = std::move(title), .caption = std::move(caption)};
  }

  [[nodiscard]] std::string at_horizon() const { return concat("at time ", settings_.horizon); }

  static std::string name_of(const oc::VariableComparison& variable, const oc::Subgroup& group) {
    const bool says_it =
        oc::io::lower_case(group.label).starts_with(oc::io::lower_case(variable.name));
    return says_it ? group.label : variable.name + ": " + group.label;
  }

  static IntervalRow effect_row(std::string label, const oc::Term& term, int colour) {
    const bool is_estimated = oc::is_defined(term.coefficient.value);
    return {std::move(label), hazard_ratio_of(term.coefficient), colour,
            is_estimated ? "" : "no estimate"};
  }

  void add_quartiles() {
    const oc::Vector quarter = oc::bins_of(scored_.scores, scored_.quartiles);
    std::vector<SurvivalGroup> groups{{"Lowest", 1}, {"Second", 6}, {"Third", 5}, {"Highest", 2}};
    for (int g = 0; g < std::ssize(groups); ++g) {
      oc::Indices rows = oc::index_range(0, y_.size());
      std::erase_if(rows, [&](Index i) { return quarter[i] != g; });
      groups[g].curve = oc::kaplan_meier(y_.select_rows(rows));
    }
    section_.figures.push_back(survival_plot(
        named("quartiles", "Kaplan-Meier curves by quarters of the score",
              "The cuts are the quartiles of the training cohort, and equal scores stay together."),
        groups, settings_.time_label));
  }

  void add_risk_plot() {
    if (settings_.genes.empty()) return;
    section_.figures.push_back(risk_plot(
        named("risk", "Score, follow-up and expression of each patient",
              "The heat map has the signature's strongest features as z-scores: blue is low and "
              "red is high."),
        scored_.scores, y_, scored_.cohort.x.select_named(settings_.genes), settings_.time_label));
  }

  static Series roc_series(const std::string& name, const oc::RocCurve& roc) {
    Series series{concat(name.substr(0, 24), ": ", decimals(roc.area.value, 2)),
                  oc::Vector(roc.points.size()), oc::Vector(roc.points.size())};
    for (Index k = 0; k < series.x.size(); ++k) {
      series.x[k] = roc.points[k].false_positive_rate;
      series.y[k] = roc.points[k].true_positive_rate;
    }
    return series;
  }

  void add_roc() {
    constexpr std::size_t colours = 6;
    constexpr Index fewest = 5;
    const oc::RocCurve roc = oc::time_dependent_roc(y_, scored_.scores, settings_.horizon);
    const oc::HorizonStatus status = oc::status_at(y_, settings_.horizon);
    const Index cases = (status.cases.array() > 0).count();
    const Index controls = (status.controls.array() > 0).count();
    const bool is_enough = std::min(cases, controls) >= fewest;
    summary_["auc_at_horizon"] = is_enough ? roc.area.value : oc::undefined;
    summary_["uno_concordance_to_horizon"] =
        is_enough ? oc::uno_concordance(y_, scored_.scores, settings_.horizon).value
                  : oc::undefined;
    section_.text += concat(" By time ", settings_.horizon, ", ", cases, " had the event and ",
                            controls, " are known to be without it",
                            is_enough ? "." : ", which is too few for ROC curves.");
    if (!is_enough) return;
    std::vector<const oc::VariableComparison*> rivals;
    Table table{.header = {"Variable", "Patients", "Its AUC", "The score's AUC in them"},
                .rows = {{"The score", grouped(y_.size()), "", with_interval(roc.area, 2)}},
                .footnote = concat("Areas under the ROC curve ", at_horizon(),
                                   ". Each variable's direction and levels are fitted to these "
                                   "very patients, which favours it.")};
    for (const oc::VariableComparison& own : comparisons_) {
      table.rows.push_back({own.name, grouped(own.samples), with_interval(own.roc.area, 2),
                            with_interval(own.score_auc, 2)});
      summary_["variables"].push_back({{"name", own.name},
                                       {"samples", own.samples},
                                       {"auc_at_horizon", own.roc.area.value},
                                       {"score_auc_at_horizon", own.score_auc.value},
                                       {"association_p_value", own.association.p_value}});
      if (!own.roc.points.empty()) rivals.push_back(&own);
    }
    std::ranges::sort(rivals, {},
                      [](const auto* own) { return std::pair(-own->roc.area.value, own); });
    rivals.resize(std::min(rivals.size(), colours - 1));
    std::vector<Series> series{roc_series("The score", roc)};
    for (const auto* rival : rivals) series.push_back(roc_series(rival->name, rival->roc));
    section_.figures.push_back(
        series_plot(named("roc", "ROC curves " + at_horizon(),
                          "How well the score and the strongest clinical variables tell who has "
                          "had the event by then. The numbers are the areas, and chance is 0.5."),
                    series,
                    {.x_label = "1 - specificity",
                     .y_label = "Sensitivity",
                     .diagonal = true,
                     .shares = true}));
    section_.tables.push_back(std::move(table));
  }

  void add_calibration() {
    constexpr Index fewest_in_group = 20;
    const oc::Vector& predicted = scored_.survival;
    const double brier =
        predicted.hasNaN() ? oc::undefined : oc::brier_score(y_, predicted, settings_.horizon);
    summary_["brier_at_horizon"] = brier;
    if (!oc::is_defined(brier)) {
      section_.text += " Follow-up is too short for calibration or a nomogram.";
      return;
    }
    const oc::Vector average =
        oc::Vector::Constant(y_.size(), oc::kaplan_meier(y_).at(settings_.horizon));
    const auto groups = oc::calibration(y_, predicted, settings_.horizon,
                                        std::clamp<Index>(y_.size() / fewest_in_group, 1, 5));
    Series series{.style = Series::Style::points};
    series.x = series.y = series.lower = series.upper = oc::Vector(groups.size());
    for (Index k = 0; k < series.x.size(); ++k) {
      const oc::Estimate& observed = groups[k].observed;
      series.x[k] = groups[k].predicted;
      std::tie(series.y[k], series.lower[k], series.upper[k]) =
          std::tie(observed.value, observed.lower, observed.upper);
    }
    section_.figures.push_back(series_plot(
        named("calibration", "Calibration " + at_horizon(),
              concat("Predicted against Kaplan-Meier survival in groups of equal size, with 95% "
                     "intervals; right predictions lie on the dashed line. The Brier score is ",
                     decimals(brier), ", and would be ",
                     decimals(oc::brier_score(y_, average, settings_.horizon)),
                     " if all got this cohort's average; lower is better.")),
        {series},
        {.x_label = "Predicted share without the event",
         .y_label = "Observed",
         .diagonal = true,
         .shares = true}));
  }

  void add_variables() {
    std::vector<Box> boxes;
    for (int k = 0; k < std::ssize(comparisons_); ++k) {
      std::string remark = "p " + p_value(comparisons_[k].association.p_value, "= ");
      for (const oc::Subgroup& group : comparisons_[k].subgroups) {
        boxes.push_back({concat(name_of(comparisons_[k], group), " (", group.rows.size(), ")"),
                         oc::detail::pick(scored_.scores, group.rows), 1 + k % 2,
                         std::exchange(remark, "")});
      }
    }
    section_.figures.push_back(box_plot(
        named("variables", "The score by clinical variables",
              "Boxes are the quartiles, and lines reach from the 5th to the 95th percentile. "
              "Patients are in brackets, and p-values are of the Kruskal-Wallis test."),
        boxes, "Score"));
  }

  void add_subgroups() {
    constexpr Index fewest_events = 5;
    std::vector<IntervalRow> rows{effect_row(concat("All (", y_.events(), "/", y_.size(), ")"),
                                             oc::risk_effect(y_, scored_.scores), 3)};
    for (int k = 0; k < std::ssize(comparisons_); ++k) {
      for (const oc::Subgroup& group : comparisons_[k].subgroups) {
        const std::string label = concat(name_of(comparisons_[k], group), " (", group.events, "/",
                                         group.rows.size(), ")");
        rows.push_back(group.events < fewest_events
                           ? IntervalRow{.label = label, .remark = "too few events"}
                           : effect_row(label, group.effect, 1 + k % 2));
      }
    }
    section_.figures.push_back(interval_plot(named("subgroups", "The score within subgroups",
                                                   "Events and patients are in brackets. Among so "
                                                   "many rows, some will stand out by chance."),
                                             rows,
                                             {"Hazard ratio per standard deviation", 1, true}));
  }

  void add_joint_model() {
    std::vector<oc::Variable> variables{{"Score", scored_.scores}};
    for (const oc::Variable& variable : scored_.cohort.variables) {
      if (std::ranges::count(comparisons_, variable.name, &oc::VariableComparison::name) > 0) {
        variables.push_back(variable);
      }
    }
    const std::vector<oc::Variable> usable = oc::usable_together(variables, y_);
    std::string left_out;
    for (const oc::Variable& variable : variables) {
      if (std::ranges::count(usable, variable.name, &oc::Variable::name) > 0) continue;
      left_out += concat(" Too few have ", variable.name, " to include it.");
    }
    const oc::JointModel joint = oc::joint_model(usable, y_);
    const oc::Survival y = y_.select_rows(joint.rows);
    if (y.events() < 2 * joint.x.cols() || joint.fit.terms.empty()) {
      section_.text +=
          concat(" The ", y.size(), " patients who have all clinical variables, with ", y.events(),
                 " events, are too few for a joint model of ", joint.x.cols(), " terms.");
      return;
    }
    std::vector<IntervalRow> rows;
    for (Index j = 0; j < joint.x.cols(); ++j) {
      const oc::Term& term = joint.fit.terms[j];
      const oc::Estimate ratio = hazard_ratio_of(term.coefficient);
      summary_["multivariate"].push_back({{"name", term.name},
                                          {"hazard_ratio", ratio.value},
                                          {"interval", {ratio.lower, ratio.upper}},
                                          {"p_value", term.p_value}});
      // A year of age is too small a step for two decimals to show.
      const bool is_number = std::ranges::count(usable, term.name, &oc::Variable::name) > 0;
      const double sd = oc::standard_deviation(joint.x.column(j));
      const double unit = is_number && sd > 0 ? std::pow(10, std::round(std::log10(sd) + 0.1)) : 1;
      const oc::Estimate& own = term.coefficient;
      rows.push_back(effect_row(
          is_number ? concat(term.name, ", per ", unit) : term.name,
          {.coefficient = {unit * own.value, oc::undefined, unit * own.lower, unit * own.upper}},
          j == 0 ? 2 : 1));
    }
    std::string references;
    for (const oc::Factor& factor : joint.factors) {
      references += concat(references.empty() ? " Levels are compared with " : ", ", factor.name,
                           "=", factor.levels.front());
    }
    section_.figures.push_back(interval_plot(
        named(
            "multivariate", "The score and the clinical variables in one Cox model",
            concat(
                "On ", counted(y.size(), "patient"), " with ", counted(y.events(), "event"),
                "; those with a gap, or in a level of under five patients or without events, are "
                "left out.",
                left_out, references, references.empty() ? "" : ".",
                joint.is_penalised ? " An estimate would be infinite, so Firth's penalty is used."
                                   : "",
                " The test of proportional hazards gives p ",
                p_value(oc::test_proportional_hazards(joint.fit, joint.x, y).global.p_value, "= "),
                ".")),
        rows, {"Hazard ratio", 1, true}));
    add_nomogram(joint);
  }

  void add_nomogram(const oc::JointModel& joint) {
    if (!joint.fit.is_finite() ||
        !std::isfinite(joint.fit.baselines.front().log_at(settings_.horizon))) {
      return;
    }
    section_.figures.push_back(nomogram_plot(
        named("nomogram", "A nomogram of that model",
              "Read each variable's points from the top line, add them up, and read the survival "
              "below the total. It is fitted to this cohort, and has not been validated."),
        oc::cox_nomogram(joint.fit, joint.x, settings_.horizon, joint.factors)));
  }

  const ScoredCohort& scored_;
  const ClinicalSettings& settings_;
  const oc::Survival& y_;
  Json& summary_;
  Section section_;
  std::vector<oc::VariableComparison> comparisons_;
};

}  // namespace

Section clinical_section(const ScoredCohort& scored, const ClinicalSettings& settings,
                         Json& summary) {
  const oc::Indices rows = std::get<oc::Survival>(scored.cohort.y).one_per_patient();
  const Cohort patients = scored.cohort.select_rows(rows);
  const bool recur = patients.x.rows() < scored.cohort.x.rows();
  const ScoredCohort once{
      patients,
      oc::detail::pick(scored.scores, rows),
      oc::detail::pick(scored.survival, rows),
      scored.quartiles,
      scored.suffix,
      scored.title,
      scored.introduction + (recur ? " Only each patient's first sample is used." : "")};
  return ClinicalReport(once, settings, summary).section();
}

}  // namespace support
