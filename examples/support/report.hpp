#pragma once

#include <string>
#include <vector>

#include "support/figure.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace support {

Figure performance_figure(const Study& study, const Results& results);

/// How each cohort's outcomes differ with the score.
std::vector<Figure> outcome_figures(const Study& study, const MethodResult& method);

/// ROC and precision-recall curves, and the calls at even odds.
Section classes_section(const Study& study, const MethodResult& method);

/// The names that any program's figures may have.
oc::Names figure_names();

/// Further validation cohorts get no figures of their own.
inline constexpr std::size_t most_cohorts_drawn = 50;

/// The sections that every signature gets, then the program's own.
std::vector<Section> report_sections(const Study& study, const Results& results);

std::string report_html(const Study& study, const Results& results,
                        const std::vector<Section>& sections, const Invocation& invocation);

}  // namespace support
