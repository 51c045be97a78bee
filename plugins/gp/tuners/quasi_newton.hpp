// Maximisation from a start near the peak, with a guess of the curvature there.
#pragma once

#include "gpclab/numerics/optimize.hpp"

namespace gpclab::tuners {

/// Minus the Hessian at the start, from differences of the gradient, and made positive definite.
/// It is empty if the objective is undefined nearby.
Matrix curvature_at_start(const Search& search);

/// Takes BFGS steps, which update `curvature`, until the next would gain less than `gain`. It
/// stalls if that takes many steps.
Maximum maximize_nearby(const Search& search, Matrix& curvature, double gain);

}  // namespace gpclab::tuners
