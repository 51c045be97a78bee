#pragma once

#include "gpclab/model/inference.hpp"
#include "gpclab/model/sites.hpp"

namespace gpclab::laplace {

/// A point f = m + K a, and the likelihood there.
struct Point {
  Vector weights{};
  Vector latent{};
  /// Ψ = log p(y | f) - ½ aᵀ (f - m), the log posterior up to a constant.
  double objective = 0;
  /// The derivatives of log p(y | f): the first, minus the second (W) and the third.
  Vector slope{};
  Vector curvature{};
  Vector third{};
};

struct Mode {
  Point point;
  /// Of W at the mode.
  SiteFactor factor;
  Summary summary;
};

struct Stopping {
  /// On the largest change that a Newton step would make to a latent value.
  double tolerance;
  Index max_iterations;
};

/// Maximises Ψ by Newton's method. The likelihood must be smooth and log-concave.
Mode find_mode(const Problem& problem, const Symmetric& gram, const Stopping& stopping,
               const Context& context);

}  // namespace gpclab::laplace
