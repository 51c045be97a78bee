// Candidates with their fits to the same rows, and their weights.
#pragma once

#include "candidates.hpp"
#include "members.hpp"

namespace gpclab::automatic {

struct Fit {
  Candidate candidate;
  Member member{};
  /// It is absent for a model of other rows than the rest.
  std::optional<double> log_evidence{};
  /// The log probability of each row's targets given all the other rows, and their sum. They are
  /// absent if the model has no such estimate, or if the rows come in groups, which it would part.
  Vector held_out{};
  std::optional<double> leave_one_out{};
  double weight = 0;

  [[nodiscard]] const Summary& summary() const { return member.model->summary(); }
};

/// Fits each candidate within its budget, and leaves out with a warning any that fails. Once the
/// user settles for the best so far, it starts no more than `least` of them.
std::vector<Fit> fit_all(const std::vector<Candidate>& candidates, const Vector& budgets,
                         Index least, const FitRequest& request, const Registry& registry,
                         const Context& context);

/// Gives weights that sum to 1, and puts the heaviest first.
void weigh(std::vector<Fit>& fits, const Targets& train);

/// Whether its weight would hardly change a prediction.
[[nodiscard]] bool is_negligible(const Fit& fit);
/// Leaves out such fits.
void drop_negligible(std::vector<Fit>& fits);

}  // namespace gpclab::automatic
