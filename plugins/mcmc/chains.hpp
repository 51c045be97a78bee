#pragma once

#include "diagnostics.hpp"
#include "moves.hpp"

namespace gpclab::mcmc {

struct ChainSettings {
  Index samples;
  Index chains;
  /// Of one chain, in its last round.
  Index max_iterations;
  double target_acceptance;
};

struct Chains {
  /// A column for each draw, chain after chain.
  Matrix draws{};
  Mixing mixing{};
  Index thinning = 1;
  /// Of one chain, warm-up and earlier rounds included.
  Index iterations = 0;
  double step_size = 0;
  // Over the last round's transitions.
  double acceptance = 0;
  Index divergences = 0;
  /// What is wrong with the chains; empty if nothing is.
  std::string complaint{};
};

/// Runs rounds of warm-up and sampling, each longer and more thinned than the last, until the
/// chains have mixed or max_iterations allows no longer one.
Chains run_chains(const Target& target, const Move& move, const ChainSettings& settings,
                  const Context& context);

}  // namespace gpclab::mcmc
