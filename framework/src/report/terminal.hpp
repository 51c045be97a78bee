// What a study prints when it ends.
#pragma once

#include "study/expectation.hpp"

namespace gpclab {

/// A row for each setting, with each metric's mean ± standard error over the splits. Of a long
/// sweep it shows the numbers that are best by the first metric.
std::string summary_table(const Results& results);

/// The same settings' distances from the reference method; empty if there are none.
std::string distance_table(const Results& results);

/// Each expectation beside what was measured.
std::string expectation_table(const std::vector<Expectation>& expectations, const Results& results);

/// For each data set and method, a line for its failed cells and one for those with warnings.
std::vector<std::string> trouble_lines(const Results& results);

}  // namespace gpclab
