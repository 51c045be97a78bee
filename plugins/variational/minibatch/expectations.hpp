// The expected log likelihood of a batch of rows, with its derivatives.
#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab::variational {

/// Returns C x D orthonormal columns. The likelihood depends on no other combination of the latent
/// functions.
Matrix relevant_directions(const Problem& problem);

/// Holds Σ E[log p(y_i | f_i)] where, in those directions, f_i is N(m_i, v_i I).
struct Expectations {
  double value = 0;
  /// The Monte Carlo variance of the value. It is 0 for one latent function.
  double sampling_variance = 0;
  /// The derivatives in the m_i are n x D.
  Matrix slope{};
  /// The derivative in v_i is -D w_i / 2, where w_i is the precision of row i's site.
  Vector precision{};
  /// The gradient in the likelihood's hyperparameters, if the problem wants a gradient.
  std::vector<Vector> likelihood_gradient{};
};

/// A scalar likelihood is integrated by quadrature. Softmax is averaged over that many antithetic
/// pairs of draws for each row, in time that is linear in the classes.
Expectations expectations(const Problem& problem, const Matrix& mean, const Vector& variance,
                          Index pairs, const RandomStream& random);

}  // namespace gpclab::variational
