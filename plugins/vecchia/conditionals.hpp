// The distribution of each latent value given its neighbours N: f = b·f_N plus noise of variance d,
// where b = K_NN⁻¹ k_N and d = k - b·k_N.
#pragma once

#include "lists.hpp"
#include "terms.hpp"

namespace gpclab::vecchia {

struct Conditionals {
  /// Each b is a column, which ends in zeros if there are fewer neighbours.
  Matrix coefficients;
  Vector variances;
};

/// The last of some inputs, each with a list of the inputs that it is conditioned on.
struct Neighbourhoods {
  [[nodiscard]] Conditionals conditionals(const Context& context) const;

  /// Given the derivatives of an objective in the conditionals, adds its gradient.
  void backpropagate(const Conditionals& adjoint, Gradients gradients) const;

  const LocalTerms& kernel;
  /// Each input's variance is raised by this share, so that repeats and smooth kernels leave K_NN
  /// positive definite.
  double nugget;
  const Inputs& inputs;
  const Lists& lists;
  /// Only this many entries of a list count.
  Index neighbours;
};

}  // namespace gpclab::vecchia
