// What else can be said of the evidence, beside the maximised bound.
#pragma once

#include "ascent.hpp"

namespace gpclab::variational {

/// The bound at q = prior (Chai's theorem 10). For a zero mean it does not depend on the labels.
double prior_bound(const Problem& problem, const SiteBound& sites);

/// The bound at q = N(m, v I), for the best v (his theorem 9). Throws NumericalError if the kernel
/// matrix is singular, where it is minus infinity.
double isotropic_bound(const Problem& problem, const SiteBound& sites);

struct ImportanceEstimate {
  Evidence evidence;
  double effective_size;
};

/// The true evidence, by importance sampling from a multivariate t with twice the covariance of q,
/// which must be a fit of the full model.
ImportanceEstimate sample_evidence(const Problem& problem, const SiteBound& sites,
                                   const State& state, Index samples, const Context& context);

}  // namespace gpclab::variational
