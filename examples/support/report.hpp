#pragma once

#include <string>
#include <vector>

#include "support/figure.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace support {

/// The performance figure, then how each cohort's outcomes differ with the score.
std::vector<Figure> standard_figures(const Study& study, const Results& results);

/// The names that `standard_figures` may use.
oc::Names standard_figure_names();

/// `figures` are the standard ones and then the method's own, all drawn.
std::string report_html(const Study& study, const Results& results,
                        const std::vector<Figure>& figures, const Invocation& invocation);

}  // namespace support
