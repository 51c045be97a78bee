#pragma once

#include "space.hpp"

namespace gpclab::gp {

struct TuningSettings {
  std::shared_ptr<const Inference> inference;
  Index restarts;
  double tolerance;
  Index max_evaluations;
  bool warm_start;
};

struct Tuned {
  Vector point{};
  bool converged = true;
  Index evaluations = 0;
  /// Why the search stopped.
  std::string reason{};
  /// See Summary::trace. Of several starts, it is that of the best.
  std::vector<double> trace{};
};

/// Maximises the log evidence plus the log priors, and warns of all that casts doubt on the result.
Tuned tune(const Process& process, const Dataset& train, const Space& space,
           const TuningSettings& settings, const Context& context);

}  // namespace gpclab::gp
