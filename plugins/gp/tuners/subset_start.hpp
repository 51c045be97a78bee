// The start of a dense search, from a third of the rows.
#pragma once

#include "bfgs.hpp"
#include "gpclab/model/tuner.hpp"

namespace gpclab::tuners {

/// A point, and a guess of the curvature there.
struct InformedStart {
  Vector point;
  std::vector<Secant> secants{};
};

/// So few rows cannot tell which features matter, so the entries of each list move together. The
/// space's own start stays if the subset is too small, finds no clear pattern, or nearly agrees.
InformedStart start_from_subset(const TuningProblem& problem, Index max_evaluations,
                                const Context& context);

}  // namespace gpclab::tuners
