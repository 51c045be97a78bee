// The mean of softmax under one Gaussian, by importance sampling.
#pragma once

#include "gpclab/base/matrix.hpp"

namespace gpclab::likelihoods {

/// The logarithm of an unbiased estimate of each class's probability from each row of `normals`,
/// for logits with this mean and the covariance root rootᵀ. Each class has the points moved to the
/// mode of its own integrand. That is log-concave, so the weights are bounded, and a tiny
/// probability keeps its relative accuracy.
Matrix log_estimates_at_modes(const Vector& mean, const Matrix& root, const Matrix& normals);

}  // namespace gpclab::likelihoods
