// How `auto` fits sparse models on minibatches, where a kernel matrix of all the rows is too much.
#pragma once

#include "fits.hpp"

namespace gpclab::automatic {

[[nodiscard]] bool has_many_classes(const Targets& targets);

/// The candidate as a sparse model. Without a batch, each of its steps takes all the rows.
Candidate as_sparse(Candidate candidate, const Targets& targets, Index inducing,
                    std::optional<Index> batch);

/// The candidates as sparse models that are small enough to compare. The Matern kernel becomes
/// rougher, and a still rougher one joins them.
std::vector<Candidate> small_sparse_models(std::vector<Candidate> all, const Targets& targets);

struct SparseChoice {
  const Fit* fit;
  /// The factor on the variance of its kernel.
  double variance_factor;
};

/// The sparse bound favours kernels that are too smooth, and variances that are too small. So the
/// first of the small fits to `sample` and the rough one are fitted again, with more inducing
/// inputs and with larger variances. This returns whichever predicts `held_out` best.
SparseChoice choose_by_held_out_rows(const std::vector<Fit>& fits, const Dataset& sample,
                                     const Dataset& held_out, const Registry& registry,
                                     const Context& context);

/// The hyperparameters of a classifier, with the variance of its first term times that factor.
std::vector<NamedValue> with_variance_times(std::vector<NamedValue> hyperparameters, double factor);

}  // namespace gpclab::automatic
