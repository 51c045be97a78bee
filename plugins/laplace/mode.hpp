#pragma once

#include "landscape.hpp"

namespace gpclab::laplace {

struct Mode {
  Point point;
  Summary summary;
};

struct Stopping {
  /// On the largest change that a Newton step would make to a latent value.
  double tolerance;
  Index max_iterations;
};

/// Maximises Ψ by Newton's method, and leaves the landscape with the factor at the mode. The search
/// starts along `hint`, which may be null or hold earlier weights.
Mode find_mode(Landscape& landscape, const Matrix* hint, const Stopping& stopping,
               const Context& context);

}  // namespace gpclab::laplace
