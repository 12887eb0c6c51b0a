#pragma once

#include <omicast/io/tsv.hpp>
#include <omicast/network/stable_modules.hpp>
#include <omicast/survival/clinical_variables.hpp>
#include <omicast/survival/risk_groups.hpp>
#include <string>
#include <vector>

#include "support/plots.hpp"
#include "support/report.hpp"
#include "support/words.hpp"

/// The parts of the report that only `module-signature` has.
namespace module_report {

namespace oc = omicast;
using oc::Index;
using oc::detail::concat;
using support::decimals;

inline constexpr std::array<std::string_view, 2> directions{"up", "down"};

/// What the selector did on all training patients.
struct Search {
  const oc::StableModules& recipe;
  const oc::StableModuleSelection& found;
  const oc::Axis& genes;
  const oc::Names& references;
};

inline std::string small_p(const oc::Overlap& overlap) {
  return overlap.log10_p > -300 ? support::significant(overlap.p_value(), 2)
                                : concat("1e", std::lround(overlap.log10_p));
}

inline support::Figure power_figure(const Search& search) {
  std::vector<support::Series> series;
  for (const int side : {0, 1}) {
    for (std::size_t r = 0; r < std::min<std::size_t>(search.references.size(), 3); ++r) {
      const oc::SoftPower& chosen = search.found.sides.at(side).modules[r].powers.front();
      support::Series& own = series.emplace_back(
          concat(directions.at(side), ", ", search.references[r], ": ", chosen.power),
          oc::Vector(chosen.trials.size()), oc::Vector(chosen.trials.size()),
          support::Series::Style::line_and_points);
      std::ranges::transform(chosen.trials, own.x.data(), &oc::SoftPower::Trial::power);
      std::ranges::transform(chosen.trials, own.y.data(), &oc::SoftPower::Trial::r2);
    }
  }
  return support::series_plot(
      {.name = "soft-power",
       .title = "The choice of the soft power",
       .caption = "Each network takes the lowest power whose fit is above 0.85 while genes still "
                  "have a link on average, or else the one "
                  "advised for its number of samples. The key names it."},
      series, {.x_label = "Power", .y_label = "Scale-free fit (signed r2)"});
}

/// The modules of the first reference cohort against those of the second.
inline support::Table overlap_table(const Search& search, int side) {
  const std::vector<oc::Modules>& modules = search.found.sides.at(side).modules;
  support::Table table{
      .header = {concat(support::capitalized(std::string(directions.at(side))), ": ",
                        search.references[0], " by ", search.references[1])},
      .shown = 12,
      .footnote = "The genes that two modules share, with Fisher's p-value where they are stable."};
  for (Index m = 1; m <= modules[1].count(); ++m) table.header.push_back(concat(m));
  for (Index m = 1; m <= modules[0].count(); ++m) {
    table.rows.emplace_back(table.header.size(), "0").front() = concat("Module ", m);
  }
  for (const auto& [first, second, overlap] :
       oc::module_overlaps(modules[0].labels, modules[1].labels)) {
    table.rows[first - 1][second] =
        concat(overlap.shared,
               overlap.p_value() < search.recipe.overlap_p ? " (" + small_p(overlap) + ")" : "");
  }
  return table;
}

inline support::Section networks_section(const Search& search) {
  const auto& [up, down] = search.found.sides;
  support::Section section{
      "The modules",
      concat("At a false discovery rate of ", search.recipe.fdr, ", ", up.significant,
             " genes are up in the positive class and ", down.significant,
             " down. The reference cohorts have ", up.candidates.size(), " and ",
             down.candidates.size(), " of them, which form ", up.stable.size(), " and ",
             down.stable.size(), " stable modules.")};
  if (!search.recipe.modules.power) section.figures.push_back(power_figure(search));
  for (const int side : {0, 1}) {
    const auto& own = search.found.sides.at(side);
    const oc::Modules& modules = own.modules.front();
    const oc::Features x =
        search.recipe.references.front().select_named(search.genes.select(own.candidates).names());
    section.figures.push_back(support::network_plot(
        {.name = concat("network-", directions.at(side)),
         .title =
             concat("The genes that are ", directions.at(side), ", in ", search.references.front()),
         .caption = "The tree, its modules as colours, which repeat after six, and the overlap of "
                    "each two genes."},
        modules.tree, modules.labels,
        oc::topological_overlap(
            oc::adjacency(x, modules.powers.front().power, search.recipe.modules.links()))));
    section.tables.push_back(overlap_table(search, side));
  }
  return section;
}

inline support::Section cores_section(const Search& search, support::Results& results) {
  support::Table table{
      .header = {"Most enriched gene set", "Module", "Genes", "Core", "p", "Representative"},
      .footnote = "The background is all training features."};
  oc::io::Tsv members({"feature", "direction", "module", "in_core"});
  for (const int side : {0, 1}) {
    Index number = 0;
    for (const oc::StableModule& module : search.found.sides.at(side).stable) {
      const oc::Enrichment function = module.function.value_or(oc::Enrichment{.name = "none"});
      const oc::Names core = search.genes.select(module.core).names();
      const std::string gene = module.representative != oc::Axis::absent
                                   ? search.genes.name(module.representative)
                                   : "none";
      table.rows.push_back({function.name, concat(directions.at(side), " ", ++number),
                            concat(module.genes.size()), concat(module.core.size()),
                            module.function ? small_p(function.overlap) : "–", gene});
      results.details["modules"].push_back({{"direction", directions.at(side)},
                                            {"genes", module.genes.size()},
                                            {"overlap_log10_p", module.overlap.log10_p},
                                            {"gene_set", function.name},
                                            {"core", core},
                                            {"representative", gene}});
      for (const std::string& name : search.genes.select(module.genes).names()) {
        members.add(name)
            .add(directions.at(side))
            .add(static_cast<double>(number))
            .add(static_cast<double>(std::ranges::count(core, name)))
            .end_row();
      }
    }
    results.details["candidates"][directions.at(side)] =
        search.found.sides.at(side).candidates.size();
  }
  results.files["modules.tsv"] = std::move(members).text();
  const oc::Vector& brier = search.found.brier;
  support::Figure curve = support::series_plot(
      {.name = "leave-one-out",
       .title = "The number of genes",
       .caption = "The lowest point is chosen. The genes were picked with these patients, so the "
                  "errors are too low."},
      {{"", oc::Vector::LinSpaced(brier.size(), 2, 2 * static_cast<double>(brier.size())), brier,
        support::Series::Style::points}},
      {.x_label = "Genes, in pairs of one up and one down",
       .y_label = "Leave-one-out Brier score"});
  curve.script.insert(
      0, concat("set xrange [0:", 2 * brier.size() + 2, "]\nset xtics 2\nset yrange [0:",
                support::real(1.2 * brier.maxCoeff() + 1e-3), "]\n"));
  return {"From modules to genes",
          "A module is represented by the most significant gene of its core that is expressed "
          "above the median gene.",
          {curve},
          {table}};
}

/// A row for a score, on the patients that have it. A rival's also has the signature's lead.
inline oc::Names score_row(const oc::Variable& variable, const oc::Survival& all,
                           const oc::Vector& signature, bool is_rival, support::Json& summary) {
  const oc::Indices rows = oc::rising_order(variable.values);
  const oc::Survival y = all.select_rows(rows);
  if (!variable.levels.empty()) {
    oc::detail::fail("--rivals", "'", variable.name, "' must hold numbers");
  }
  if (y.events() == 0 || y.size() < 3) {
    return {variable.name, concat(y.size()), "–", "–", "–", "–", "–"};
  }
  const oc::Vector scores = oc::detail::pick(variable.values, rows);
  const oc::Estimate concordance = oc::concordance(y, scores);
  const double likelihood_ratio = oc::cox_ph(scores, y).likelihood_ratio.p_value;
  // A rival in which higher clearly means safer is given its due.
  const double direction = concordance.upper < 0.5 ? -1 : 1;
  const oc::Difference lead =
      is_rival ? oc::compare_concordance(y, oc::detail::pick(signature, rows), direction * scores)
               : oc::Difference{};
  summary["scores"].push_back({{"name", variable.name},
                               {"samples", y.size()},
                               {"c_index", concordance.value},
                               {"likelihood_ratio_p_value", likelihood_ratio},
                               {"lead", lead.value},
                               {"lead_p_value", lead.p_value}});
  return {
      variable.name,
      concat(y.size()),
      support::with_interval(support::hazard_ratio_of(oc::risk_effect(y, scores).coefficient), 2),
      decimals(concordance.value, 2),
      support::p_value(likelihood_ratio),
      support::p_value(oc::risk_groups(y, scores, oc::median(scores)).log_rank.p_value),
      is_rival ? support::with_interval(lead, 2) : "–"};
}

/// The score alone, against each rival, and in one Cox model with the other variables.
inline support::Section cox_section(const support::Cohort& cohort, const oc::Vector& scores,
                                    const oc::Names& rivals, const oc::Names& adjusted,
                                    support::Json& summary) {
  const auto& y = std::get<oc::Survival>(cohort.y);
  const double sd = oc::standard_deviation(scores);
  std::vector<oc::Variable> together{{"Signature", scores / (sd > 0 ? sd : 1)}};
  support::Table alone{
      .header = {"Score", "n", "Hazard ratio", "C", "LR p", "Log-rank p", "Signature's lead"},
      .footnote =
          "Hazard ratios are for one standard deviation. C is the concordance, with a higher score "
          "as a higher risk, and the lead is in C, with a rival turned round if it clearly runs "
          "the other way. LR is the likelihood-ratio test, and the "
          "log-rank test splits at the median."};
  alone.rows.push_back(score_row(together.front(), y, scores, false, summary));
  for (const oc::Variable& variable : cohort.variables) {
    if (std::ranges::count(rivals, variable.name) > 0) {
      alone.rows.push_back(score_row(variable, y, scores, true, summary));
    }
    if (std::ranges::count(rivals, variable.name) == 0 ||
        std::ranges::count(adjusted, variable.name) > 0) {
      together.push_back(variable);
    }
  }
  support::Section section{.title = "Survival in " + support::words_for(cohort), .tables = {alone}};
  const std::vector<oc::Variable> usable = oc::usable_together(together, y);
  if (usable.size() < 2) return section;
  const oc::JointModel joint = oc::joint_model(usable, y);
  support::Table& table = section.tables.emplace_back(support::Table{
      .header = {"In one Cox model", "Hazard ratio", "p"},
      .footnote =
          concat("On ", support::counted(std::ssize(joint.rows), "patient"),
                 ", for one standard deviation of the signature and one unit of the others. Levels "
                 "of under five patients, and variables with many gaps, are left out.")});
  for (const oc::Variable& variable : together) {
    if (std::ranges::count(usable, variable.name, &oc::Variable::name) == 0) {
      table.footnote += " So is " + variable.name + ".";
    }
  }
  for (const oc::Term& term : joint.fit.terms) {
    const oc::Estimate ratio = support::hazard_ratio_of(term.coefficient);
    table.rows.push_back(
        {term.name, support::with_interval(ratio, 2), support::p_value(term.p_value)});
    summary["multivariate"].push_back({{"name", term.name},
                                       {"hazard_ratio", ratio.value},
                                       {"interval", {ratio.lower, ratio.upper}},
                                       {"p_value", term.p_value}});
  }
  return section;
}

}  // namespace module_report
