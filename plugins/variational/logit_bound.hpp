#pragma once

#include "site_bound.hpp"

namespace gpclab::variational {

/// Chai's bound for softmax, h = g_y - ψ at the mean logits g.
std::unique_ptr<SiteBound> logit_bound(const Problem& problem);

/// The same posterior, whose marginals also give h for each class.
std::shared_ptr<const Posterior> with_probability_bounds(std::shared_ptr<const Posterior> posterior,
                                                         const Problem& problem);

}  // namespace gpclab::variational
