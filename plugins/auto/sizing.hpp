// How `auto` keeps to its budget: it compares models on a sample of the rows, and then fits the
// best of them to all the rows in the most exact way that it can afford.
#pragma once

#include "candidates.hpp"

namespace gpclab::automatic {

/// Vecchia's approximation needs a kernel that is not too smooth, so only this model gets it.
inline constexpr std::string_view kModelForVecchia = "matern";

/// Whether the data have only a few features, all numeric, and are not in many classes.
bool may_suit_vecchia(const Dataset& train);

/// Whether there are many classes, and too many rows for even one full fit within the budget. Such
/// data are compared by sparse models, since that is what they will get.
bool needs_minibatches(const Candidate& candidate, const Dataset& train, double budget,
                       const Registry& registry);

/// The candidates that a budget allows, and the rows that they are fitted to.
struct Comparison {
  /// It takes fewer rows until the work is within the budget, and then fewer candidates. At least
  /// `held_out` of the rows stay outside.
  Comparison(std::vector<Candidate> all, const Dataset& train, double planned,
             const Registry& registry, const RandomStream& random, Index held_out = 0);

  std::vector<Candidate> candidates;
  Dataset rows;
  double budget;
  /// The work that is expected of each candidate.
  Vector operations;
};

/// Some of the rows that a comparison with the same stream left out of its sample.
Dataset rows_outside(const Dataset& sample, const Dataset& train, Index most,
                     const RandomStream& random);

/// The candidate for `train`, starting at the hyperparameters that it found on `sample`.
Candidate starting_at(Candidate candidate, const std::vector<NamedValue>& hyperparameters,
                      const Dataset& sample, const Dataset& train);

struct Enlarged {
  Candidate candidate;
  /// It completes the sentence "The model is ...".
  std::string description;
  double operations = 0;
  /// Whether it has the exact kernel matrix of all the rows.
  bool is_full = false;
};

/// A candidate for all the rows, with the hyperparameters that it found on a sample of them.
Enlarged enlarge(const Candidate& candidate, const std::vector<NamedValue>& hyperparameters,
                 const Dataset& sample, const Dataset& train, double budget,
                 const Registry& registry, const RandomStream& random);

}  // namespace gpclab::automatic
