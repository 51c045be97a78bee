// What the factor only approximates, conjugate gradients make exact.
#pragma once

#include "factor.hpp"
#include "gpclab/model/summary.hpp"

namespace gpclab::vecchia {

/// Latent values x, with their weights K⁻¹ x.
struct Latent {
  Vector values;
  Vector weights;
};

/// Solves (K⁻¹ + T) x = v to about nine digits. Throws NumericalError if that fails.
Latent solve(const Factor& factor, Vector v);

/// Estimates what the factor's log determinant lacks, with a standard error.
Evidence missing_log_determinant(const Factor& factor, RandomStream random);

}  // namespace gpclab::vecchia
