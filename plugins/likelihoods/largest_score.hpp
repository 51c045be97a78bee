// The chance that each of many Gaussian scores is the largest, for all of them at once.
#pragma once

#include "many_classes.hpp"

namespace gpclab::likelihoods {

/// The logarithm of an unbiased estimate of each chance, from each point. A point costs C values of
/// Φ, where drawing every class's margins in turn costs C². The covariance is positive definite.
Matrix log_estimates_by_largest_score(const Vector& mean, const Matrix& covariance,
                                      const Points& points);

}  // namespace gpclab::likelihoods
