#pragma once

#include "moves.hpp"

namespace gpclab::mcmc {

struct AnnealingSettings {
  Index runs;
  double target_error;
  Index first_temperatures;
  Index max_temperatures;
};

struct Annealed {
  Evidence evidence;
  Index temperatures;
  double spread;
  /// Whether the standard error meets the target.
  bool precise;
  bool uneven;
};

/// The evidence by annealed importance sampling (Neal 2001) from the target's mixture to the
/// posterior. The ladder is made finer, and all runs are made afresh, until their weights are even
/// enough for the target. `step_size` is the one that suits the posterior itself.
Annealed anneal(const Target& target, const Move& move, double step_size,
                const AnnealingSettings& settings, const Context& context);

}  // namespace gpclab::mcmc
