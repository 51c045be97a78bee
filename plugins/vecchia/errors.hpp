// How far the approximations may have moved the log evidence.
#pragma once

#include "approximation.hpp"

namespace gpclab::vecchia {

/// The evidence is compared with that under this many neighbours.
constexpr Index more_neighbours(Index neighbours) { return neighbours + (neighbours + 3) / 4; }

/// Adds the estimates to the diagnostics, and warns of any that is large.
void report_errors(const Approximation& prior, const Sites& sites, Summary& summary,
                   const Context& context);

}  // namespace gpclab::vecchia
