// Markov transitions that leave N(x; 0, I) exp(excess.at(beta)) invariant.
#pragma once

#include "target.hpp"

namespace gpclab::mcmc {

/// A few chains that move in step, so that their products with A are one matrix product.
struct Walkers {
  /// Starts them at independent draws: the last `wide` from the wide Gaussian, and the rest from q.
  Walkers(const Target& target, Index count, RandomStream stream, Index wide = 0);

  RandomStream random;
  /// A column for each chain.
  Matrix x;
  Matrix d;
  std::vector<Excess> excess;
};

struct MoveResult {
  /// The share of proposals that were, or would on average be, accepted.
  double acceptance = 0;
  Index divergences = 0;
};

struct Move {
  MoveResult (*apply)(const Target& target, Walkers& walkers, double beta, double step_size);
  /// Steps are angles: the Gaussian part of the target turns x round once in 2π.
  double largest_step;
};

/// Hamiltonian Monte Carlo (Neal 2011), split so that the Gaussian part is integrated exactly.
Move hamiltonian_move();

/// Elliptical slice sampling (Murray, Adams and MacKay 2010). The step is the first bracket's
/// width.
Move elliptical_move();

}  // namespace gpclab::mcmc
