#pragma once

#include "gpclab/numerics/quadrature.hpp"

namespace gpclab::likelihoods {

/// ∫ σ(f) N(f; base) df and the derivatives of its logarithm, to 14 digits or so at any mean and
/// variance, far tails included.
Tilted sigmoid_integral(const Gaussian& base);

}  // namespace gpclab::likelihoods
