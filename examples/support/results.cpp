#include "support/results.hpp"

#include <iomanip>
#include <omicast/classify/top_pairs.hpp>
#include <omicast/stats/r2.hpp>
#include <omicast/stats/roc.hpp>
#include <utility>

namespace support {
namespace {

using oc::detail::concat;

std::string against_chance(const MethodResult& method, bool has_covariates) {
  const oc::CrossValidation& nested = method.nested;
  return concat(has_covariates ? "With the covariates, the signature " : "The signature ",
                nested.beats_chance() ? "beats chance" : "does not beat chance",
                ": its cross-validated ", metric_words(nested.metric), " is ",
                with_interval(nested.estimate, 3, "95% interval "), ", where chance is ",
                nested.metric.chance, ".");
}

std::string against(const MethodResult& baseline, std::string_view where,
                    const oc::Estimate& lead) {
  return concat(lead.lower > 0 ? "It beats " : "It does not beat ", baseline.title,
                lead.upper < 0 ? ", and is in fact worse: " : ": ", where, " the difference is ",
                with_interval(lead), ".");
}

/// The intervals are large-sample ones, and can shrink to a point on a handful of patients.
bool is_too_small(const Cohort& cohort) {
  constexpr oc::Index fewest_to_judge = 10;
  const auto* survival = std::get_if<oc::Survival>(&cohort.y);
  if (const auto* y = std::get_if<oc::Binary>(&cohort.y)) {
    return std::min(y->positives(), y->size() - y->positives()) < fewest_to_judge;
  }
  return (survival != nullptr ? survival->events() : cohort.x.rows()) < fewest_to_judge;
}

const MethodResult* covariates_alone(const Results& results) {
  const auto found = std::ranges::find(results.methods, "covariates", &MethodResult::name);
  return found != results.methods.end() ? &*found : nullptr;
}

/// By how much the signature's model leads the covariates alone in a validation cohort.
oc::Estimate lead_in(const Study& study, std::size_t k, const MethodResult& method,
                     const MethodResult& baseline) {
  const oc::Vector own = method.validation[k].value_or(Scored{}).scores;
  const oc::Vector other = baseline.validation[k].value_or(Scored{}).scores;
  if (const auto* y = std::get_if<oc::Binary>(&study.validation[k].y)) {
    return oc::compare_auc(*y, own, other);
  }
  const auto* survival = std::get_if<oc::Survival>(&study.validation[k].y);
  return survival != nullptr
             ? oc::compare_concordance(*survival, own, other)
             : oc::compare_r2(std::get<oc::Continuous>(study.validation[k].y), own, other);
}

std::string in_validation(const Cohort& cohort, const oc::Estimate& estimate,
                          const oc::MetricScale& metric) {
  const std::string start = concat("In ", words_for(cohort), " (", size_of(cohort), ") its ",
                                   metric_words(metric), " is ");
  if (!oc::is_defined(estimate.value)) return start + "undefined: no patients can be compared.";
  if (is_too_small(cohort)) {
    return concat(start, decimals(estimate.value), ", but the cohort is too small to tell.");
  }
  if (metric.chance > 0 && estimate.upper < metric.chance) {
    return concat(start, with_interval(estimate), ", so there it runs the wrong way round.");
  }
  return concat(start, with_interval(estimate),
                estimate.lower > metric.chance ? "." : ", which does not beat chance.");
}

/// The pairs' indicators, and then the model's other columns.
oc::PairColumns pair_step(const FinalModel& model) {
  oc::PairColumns step{
      .covariates = oc::index_range(2 * model.pairs, std::ssize(model.columns) - 2 * model.pairs)};
  for (oc::Index k = 0; k < model.pairs; ++k) step.pairs.push_back({2 * k, 2 * k + 1});
  return step;
}

}  // namespace

oc::Features FinalModel::terms(const oc::Features& training) const {
  const oc::Features own = training.select_columns(columns);
  return pairs > 0 ? pair_step(*this).transform(own) : own;
}

oc::Fitted<oc::AnyPredictorModel> FinalModel::predictor(const oc::Features& training) const {
  if (whole) return {*whole, training};
  const oc::Features own = training.select_columns(columns);
  if (bayes) return {{*bayes, own.cols()}, own};
  const oc::LinearModel linear{intercept, oc::index_range(0, coefficients.size()), coefficients};
  if (pairs == 0) return {{linear, own.cols()}, own};
  return {
      {oc::PipelineModel(pair_step(*this), linear, own.cols(), coefficients.size()), own.cols()},
      own};
}

bool is_by_order(const Study& study, const FinalModel& model) {
  return model.pairs > 0 && study.blocks.size() == 1;
}

std::optional<Scored> validate(const FinalModel& model, const Study& study, const Cohort& cohort) {
  const auto fitted = model.predictor(study.training.x);
  if (!cohort.x.features().missing(fitted.feature_names()).empty()) return {};
  // Aligning would change the order, unless gaps have to be filled on the training scale anyway.
  const bool as_given = is_by_order(study, model) &&
                        !cohort.as_given.select_named(fitted.feature_names()).to_matrix().hasNaN();
  return judge(cohort, fitted.predict(as_given ? cohort.as_given : cohort.x));
}

Scored judge(const Cohort& cohort, oc::Vector scores) {
  if (const auto* y = std::get_if<oc::Binary>(&cohort.y)) {
    return {scores, oc::roc_curve(*y, scores).area};
  }
  const auto* survival = std::get_if<oc::Survival>(&cohort.y);
  const oc::Estimate estimate = survival != nullptr
                                    ? oc::concordance(*survival, scores)
                                    : oc::r2(std::get<oc::Continuous>(cohort.y), scores);
  return {std::move(scores), estimate};
}

oc::Names signature_of(const Study& study, const MethodResult& method) {
  const oc::Features used = study.training.x.select_columns(method.model.columns);
  return used.features().select(used.omics_columns()).names();
}

oc::Vector selection_frequency(const Study& study, const MethodResult& method) {
  const oc::Names names = study.training.x.features().select(method.model.columns).names();
  oc::Vector shares =
      oc::detail::pick(method.nested.selection_frequency, study.given.features().find(names));
  const oc::Index pairs = method.model.pairs;
  shares.segment(pairs, pairs) = method.pair_frequency;
  return shares.tail(shares.size() - pairs);
}

std::string size_of(const Cohort& cohort) {
  const std::string samples = counted(cohort.x.rows(), "sample");
  if (const auto* y = std::get_if<oc::Binary>(&cohort.y)) {
    return concat(samples, " with ", y->positives(), " positive");
  }
  const auto* y = std::get_if<oc::Survival>(&cohort.y);
  return samples + (y != nullptr ? " with " + counted(y->events(), "event") : "");
}

std::string label_of(const Cohort& validation) {
  return validation.is_split_off ? "Held out" : "Independent: " + validation.name;
}

std::string words_for(const Cohort& validation) {
  return validation.is_split_off ? "the held-out patients"
                                 : "the independent cohort " + validation.name;
}

std::string block_name(const Study& study, int block) {
  return block == oc::Features::covariate_block ? "covariate" : study.blocks[block].name;
}

double cutoff_of(const Study& study, const MethodResult& method) {
  return std::holds_alternative<oc::Binary>(study.training.y) ? 0
                                                              : oc::median(method.apparent.scores);
}

std::string cutoff_words(const Study& study) {
  return std::holds_alternative<oc::Binary>(study.training.y) ? "even odds" : "the training median";
}

std::string other_metric(const Study& study) {
  if (study.validation.empty() || study.validation.front().y.index() == study.training.y.index()) {
    return {};
  }
  return "In the independent cohorts the measure is the " +
         metric_words(metric_of(study.validation.front())) + " with survival.";
}

std::string meaning_of_scores(const Study& study) {
  if (std::holds_alternative<oc::Survival>(study.training.y)) {
    return "A higher score means a higher risk. Scores rank patients; they are not probabilities.";
  }
  if (std::holds_alternative<oc::Binary>(study.training.y)) {
    return "The score is the log odds of the class '" + study.class_names[1] +
           "', where it is as common as in the fit.";
  }
  return "The score is the predicted " + study.outcome_name + ".";
}

std::string time_label(const Study& study) {
  return study.outcome_name == "time" ? "Time" : "Time (" + study.outcome_name + ")";
}

oc::Estimate hazard_ratio_of(const oc::Estimate& log_ratio) {
  return {.value = std::exp(log_ratio.value),
          .lower = std::exp(log_ratio.lower),
          .upper = std::exp(log_ratio.upper)};
}

oc::MetricScale metric_of(const Cohort& cohort) {
  return std::visit([](const auto& y) { return oc::default_metric(y).scale; }, cohort.y);
}

std::string metric_words(const oc::MetricScale& metric) {
  if (metric.name == "auc") return "AUC";
  return metric.name == "c_index" ? "concordance" : metric.name;
}

Headline headline(const Study& study, const Results& results) {
  const MethodResult& method = results.methods.front();
  const MethodResult* covariates = covariates_alone(results);
  oc::Index judged = 0;
  oc::Index held = 0;
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    if (is_too_small(study.validation[k]) ||
        !oc::is_defined(method.validation[k].value_or(Scored{}).estimate.value)) {
      continue;
    }
    ++judged;
    const bool beats_chance =
        method.validation[k].value_or(Scored{}).estimate.lower > method.nested.metric.chance;
    held +=
        beats_chance && (covariates == nullptr || lead_in(study, k, method, *covariates).lower > 0)
            ? 1
            : 0;
  }
  const bool inside =
      method.nested.beats_chance() &&
      (covariates == nullptr || oc::paired_difference(method.nested, covariates->nested).lower > 0);
  const std::string claim = covariates != nullptr ? "signature adds to the clinical covariates"
                                                  : "signature predicts the outcome";
  if (!inside && held == 0) return {"These data do not show that the " + claim + "."};
  const bool is_split = judged > 0 && study.validation.front().is_split_off;
  std::string elsewhere =
      judged == 1 ? "the independent cohort" : concat(held, " of ", judged, " independent cohorts");
  if (is_split) elsewhere = "the held-out patients";
  if (!inside) {
    return {concat("The evidence is mixed: the ", claim, " in ", elsewhere,
                   ", but cross-validation does not show it.")};
  }
  const std::string start = "The " + claim + " in cross-validation";
  const std::string unconfirmed = ". It has yet to be confirmed in an independent cohort.";
  if (judged == 0) return {start + unconfirmed, true};
  if (held == 0) {
    return {start + (is_split ? ", but the held-out patients do not confirm it."
                              : ", but no independent cohort confirms it.")};
  }
  return {concat(start, " and in ", elsewhere, is_split ? unconfirmed : "."), held == judged};
}

oc::Names verdict(const Study& study, const Results& results) {
  const MethodResult& method = results.methods.front();
  const oc::CrossValidation& nested = method.nested;
  oc::Names sentences{against_chance(method, !study.training.x.covariate_columns().empty())};
  for (const MethodResult& other : results.methods) {
    if (!other.is_baseline) continue;
    sentences.push_back(
        against(other, "on the same folds", oc::paired_difference(nested, other.nested)));
  }
  if (const auto* y = std::get_if<oc::Continuous>(&study.training.y)) {
    sentences.push_back(concat("Its held-out scores correlate with the trait at r = ",
                               decimals(oc::correlation(y->values(), nested.held_out_scores())),
                               "; r2 also asks that they be on the right scale."));
  }
  if (nested.undefined_folds > 0) {
    sentences.push_back(concat(nested.undefined_folds, " of ", nested.folds.size(),
                               " folds had no pair of patients to compare and do not count."));
  }
  if (!study.panel.empty()) {
    sentences.emplace_back(
        "The panel was given, so these figures hold only if it was chosen on other patients.");
  }
  sentences.insert(sentences.end(), results.findings.begin(), results.findings.end());
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    if (const std::optional<Scored>& scored = method.validation[k]) {
      sentences.push_back(
          in_validation(study.validation[k], scored->estimate, metric_of(study.validation[k])));
      if (std::ranges::count(study.off_scale, study.validation[k].name) > 0 &&
          !is_by_order(study, method.model)) {
        sentences.back() +=
            " It is not on the training scale and was not aligned, so its scores rank its "
            "patients, but its groups mean little.";
      }
      const MethodResult* covariates = covariates_alone(results);
      if (covariates == nullptr || is_too_small(study.validation[k])) continue;
      sentences.back() +=
          " " + against(*covariates, "there", lead_in(study, k, method, *covariates));
    }
  }
  sentences.push_back(
      concat("The apparent ", metric_words(nested.metric), " of ",
             decimals(method.apparent.estimate.value),
             " is optimistic: it is measured on the patients that the model learned from."));
  return sentences;
}

void print_results(std::ostream& out, const Study& study, const Results& results) {
  out << headline(study, results).text << "\n\n";
  for (const std::string& sentence : verdict(study, results)) out << sentence << '\n';
  int widest = 20;
  for (const MethodResult& method : results.methods) {
    widest = std::max(widest, static_cast<int>(method.title.size()));
  }
  const auto row = [&](const oc::Names& cells) {
    out << std::left << std::setw(widest) << cells[0] << std::right << std::setw(8) << cells[1]
        << "  " << std::setw(26) << cells[2] << "  " << std::setw(21) << cells[3];
    for (std::size_t k = 0; k < study.validation.size(); ++k) {
      out << "  " << std::setw(std::max(9, static_cast<int>(study.validation[k].name.size())))
          << cells[4 + k];
    }
    out << '\n';
  };
  oc::Names header{metric_words(results.methods.front().nested.metric), "features",
                   "cross-validated (95%)", "apparent (optimistic)"};
  for (const Cohort& cohort : study.validation) header.push_back(cohort.name);
  out << '\n';
  row(header);
  for (const MethodResult& method : results.methods) {
    oc::Names cells{method.title, std::to_string(signature_of(study, method).size()),
                    with_interval(method.nested.estimate),
                    decimals(method.apparent.estimate.value)};
    for (const auto& scored : method.validation) {
      cells.push_back(scored ? decimals(scored->estimate.value) : "-");
    }
    row(cells);
  }
  if (const std::string other = other_metric(study); !other.empty()) out << other << '\n';
  out << "\nTraining cohort: " << size_of(study.training) << ", " << study.candidates
      << " features.\n";
  for (const std::string& note : study.notes) out << note << '\n';
}

}  // namespace support
