#pragma once

#include <omicast/io/tsv.hpp>
#include <omicast/survival/risk_groups.hpp>

#include "compare/options.hpp"
#include "support/plots.hpp"
#include "support/words.hpp"

namespace comparing {

/// The six traits of the prostate nomogram.
class NomogramTraits {
 public:
  explicit NomogramTraits(const Options& options)
      : nomogram_(oc::io::read_prostate_nomogram(options.nomogram)) {
    if (const oc::Names& given = options.nomogram_columns; !given.empty()) {
      columns_ = {given[0], given[1], given[2], given[3], given[4]};
    }
    const oc::io::NameIndex inputs({columns_.age, columns_.psa, columns_.gleason_primary,
                                    columns_.gleason_secondary, columns_.stage});
    for (const std::string& name : options.study.covariates) {
      if (inputs.find(name) == oc::Axis::absent) continue;
      fail("--covariates", "the nomogram's traits are computed from '", name,
           "', so it cannot also predict them");
    }
  }

  static oc::Names names() {
    return {oc::ProstateNomogram::trait_names.begin(), oc::ProstateNomogram::trait_names.end()};
  }

  [[nodiscard]] std::function<oc::Vector(const oc::io::ClinicalTable&)> source_of(
      const std::string& trait) const {
    const Index k = oc::io::NameIndex(names()).find(trait);
    if (k == oc::Axis::absent) {
      fail("--trait", "the nomogram gives ", oc::detail::list_names(names()), ", and no '", trait,
           "'");
    }
    return [*this, k](const oc::io::ClinicalTable& table) {
      return oc::Vector(oc::io::prostate_traits(nomogram_, table, columns_).col(k));
    };
  }

  /// Lists the traits of the study's patients, and checks them against relapse if that is known.
  void report(const Study& study, const oc::io::SurvivalColumns& relapse, Results& results) const {
    if (!study.clinical) return;
    const oc::io::ClinicalTable& clinical = *study.clinical;
    const oc::Names samples = study.training.x.samples().names();
    const oc::Matrix traits = oc::io::prostate_traits(nomogram_, clinical, columns_);
    oc::Names header = names();
    header.insert(header.begin(), "sample");
    oc::io::Tsv table(header);
    for (Index i = 0; i < traits.rows(); ++i) {
      table.add(samples[i]);
      for (const double value : traits.row(i)) table.add(value);
      table.end_row();
    }
    results.files["traits.tsv"] = std::move(table).text();
    if (relapse.time.empty()) return;

    const oc::io::FollowUp follow_up = oc::io::read_follow_up(clinical, relapse, samples);
    oc::Indices rows = std::get<oc::Continuous>(study.training.y).one_per_patient();
    std::erase_if(rows, [&](Index i) { return !oc::is_defined(follow_up.time[i]); });
    const oc::Survival y(oc::detail::pick(follow_up.time, rows),
                         oc::detail::pick(follow_up.event, rows));
    if (y.events() == 0) {
      fail(clinical.file(), "column '", relapse.event,
           "' has no events to check the nomogram against");
    }
    check(oc::detail::pick_block(traits, rows, oc::index_range(0, traits.cols())), y, relapse.time,
          results);
  }

 private:
  static void check(const oc::Matrix& traits, const oc::Survival& y, const std::string& time_label,
                    Results& results) {
    support::Section section{
        "The nomogram's traits against relapse",
        concat("In ", y.size(), " patients with ", support::counted(y.events(), "event"),
               ". A high PFR5YR, PFR10YR or OCD should lower the hazard, and the other three "
               "should raise it."),
        {},
        {{.header = {"Trait", "Hazard ratio per standard deviation", "Cox p",
                     "Log-rank p at the median"}}}};
    for (Index k = 0; k < traits.cols(); ++k) {
      const std::string name = names()[k];
      const oc::Term effect = oc::risk_effect(y, traits.col(k));
      const oc::RiskGroups groups = oc::risk_groups(y, traits.col(k), oc::median(traits.col(k)));
      const oc::Estimate ratio = support::hazard_ratio_of(effect.coefficient);
      section.tables.front().rows.push_back({name, support::with_interval(ratio, 2),
                                             support::p_value(effect.p_value),
                                             support::p_value(groups.log_rank.p_value)});
      section.figures.push_back(support::survival_plot(
          {.name = concat("relapse-", k + 1),
           .title = "Kaplan-Meier curves by " + name,
           .caption = "The groups are split at the median."},
          {{"Low " + name, 1, groups.low}, {"High " + name, 2, groups.high}}, time_label));
      results.details["nomogram"].push_back({{"trait", name},
                                             {"hazard_ratio", ratio.value},
                                             {"p_value", effect.p_value},
                                             {"log_rank_p_value", groups.log_rank.p_value}});
    }
    results.sections.push_back(std::move(section));
  }

  oc::ProstateNomogram nomogram_;
  oc::io::ProstateColumns columns_;
};

}  // namespace comparing
