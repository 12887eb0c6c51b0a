#include "support/results.hpp"

#include <iomanip>
#include <omicast/stats/r2.hpp>
#include <utility>

namespace support {
namespace {

using oc::detail::concat;

std::string with_interval(const oc::Estimate& estimate) {
  if (!oc::is_defined(estimate.lower)) return decimals(estimate.value);
  return concat(decimals(estimate.value), " (", decimals(estimate.lower), " to ",
                decimals(estimate.upper), ")");
}

std::string against_chance(const MethodResult& method, bool has_covariates) {
  const oc::CrossValidation& nested = method.nested;
  return concat(has_covariates ? "With the covariates, the signature " : "The signature ",
                nested.beats_chance() ? "beats chance" : "does not beat chance",
                ": its cross-validated ", nested.metric.name, " is ",
                with_interval(nested.estimate), ", where chance is ", nested.metric.chance, ".");
}

std::string against_baseline(const MethodResult& method, const MethodResult& baseline) {
  const oc::Estimate lead = oc::paired_difference(method.nested, baseline.nested);
  return concat(lead.lower > 0 ? "It beats " : "It does not beat ", baseline.title,
                lead.upper < 0 ? ", and is in fact worse" : "",
                ": on the same folds the difference is ", with_interval(lead), ".");
}

std::string in_validation(const Cohort& cohort, const oc::Estimate& estimate,
                          const oc::MetricScale& metric) {
  // The intervals are large-sample ones, and can shrink to a point on a handful of patients.
  constexpr oc::Index fewest_to_judge = 10;
  const auto* survival = std::get_if<oc::Survival>(&cohort.y);
  const std::string start =
      concat("In the independent cohort ", cohort.name, " (", cohort.x.rows(), " samples",
             survival != nullptr ? concat(", ", survival->events(), " events") : "", ") its ",
             metric.name, " is ");
  if ((survival != nullptr ? survival->events() : cohort.x.rows()) < fewest_to_judge) {
    return concat(start, decimals(estimate.value), ", but the cohort is too small to tell.");
  }
  return concat(start, with_interval(estimate),
                estimate.lower > metric.chance ? "." : ", which does not beat chance.");
}

}  // namespace

std::string decimals(double value, int digits) {
  return oc::is_defined(value) ? concat(std::fixed, std::setprecision(digits), value) : "undefined";
}

Scored judge(const Cohort& cohort, oc::Vector scores) {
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

oc::Names verdict(const Study& study, const Results& results) {
  const MethodResult& method = results.methods.front();
  const oc::CrossValidation& nested = method.nested;
  oc::Names sentences{against_chance(method, !study.training.x.covariate_columns().empty())};
  for (const MethodResult& other : results.methods) {
    if (other.is_baseline) sentences.push_back(against_baseline(method, other));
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
  sentences.insert(sentences.end(), results.findings.begin(), results.findings.end());
  for (std::size_t k = 0; k < study.validation.size(); ++k) {
    if (const std::optional<Scored>& scored = method.validation[k]) {
      sentences.push_back(in_validation(study.validation[k], scored->estimate, nested.metric));
    }
  }
  sentences.push_back(
      concat("The apparent ", nested.metric.name, " of ", decimals(method.apparent.estimate.value),
             " is optimistic: it is measured on the patients that the model learned from."));
  return sentences;
}

void print_results(std::ostream& out, const Study& study, const Results& results) {
  for (const std::string& sentence : verdict(study, results)) out << sentence << '\n';
  const auto row = [&](const oc::Names& cells) {
    out << std::left << std::setw(20) << cells[0] << std::right << std::setw(8) << cells[1] << "  "
        << std::setw(26) << cells[2] << "  " << std::setw(21) << cells[3];
    for (std::size_t k = 0; k < study.validation.size(); ++k) {
      out << "  " << std::setw(std::max(9, static_cast<int>(study.validation[k].name.size())))
          << cells[4 + k];
    }
    out << '\n';
  };
  oc::Names header{results.methods.front().nested.metric.name, "features", "cross-validated (95%)",
                   "apparent (optimistic)"};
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
  const oc::Features& x = study.training.x;
  out << "\nTraining cohort: " << x.rows() << " samples, " << x.omics_columns().size()
      << " features.\n";
  for (const std::string& note : study.notes) out << note << '\n';
}

}  // namespace support
