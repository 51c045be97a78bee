// Reasons to distrust a fit that converged. The posterior is null if the method made none.
#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab::gp {

/// Tuning can end, with a perfectly level evidence, at a model that has learnt nothing.
void warn_if_uninformative(const Prior& prior, const Posterior* posterior, const Dataset& data,
                           const Context& context);

/// A Gaussian approximation to softmax, Laplace's above all, can have latent variances that dwarf
/// its means. Averaging over them gives probabilities that are far too even.
void warn_if_too_even(const Posterior& posterior, const Likelihood& likelihood,
                      const Dataset& train, const Context& context);

/// The data can only be heard where they stand out from the rounding errors of the kernel matrix.
void warn_of_rounding(const Prior& prior, const Posterior* posterior, const Dataset& train,
                      const Context& context);

}  // namespace gpclab::gp
