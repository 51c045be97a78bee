#include "study/comparison.hpp"

#include <algorithm>

namespace gpclab {

Distances compare(const Trial& trial, const Trial& reference) {
  Distances found;
  if (const auto& exact = reference.summary.log_evidence) {
    found[kReferenceEvidenceError] = exact->std_error;
    if (trial.summary.log_evidence) {
      found[kEvidenceError] = trial.summary.log_evidence->value - exact->value;
    }
  }

  const Prediction& ours = trial.prediction;
  const Prediction& theirs = reference.prediction;
  if (theirs.probability_std_error.size() > 0) {
    found[kReferenceProbabilityError] = theirs.probability_std_error.mean();
  }
  if (ours.log_probabilities.size() > 0 && theirs.log_probabilities.size() > 0) {
    const Eigen::ArrayXXd p = theirs.probabilities();
    const Eigen::ArrayXXd gaps = (ours.probabilities().array() - p).abs();
    const Eigen::ArrayXXd log_ratios = theirs.log_probabilities - ours.log_probabilities;
    found[kMeanProbabilityError] = gaps.mean();
    found[kMaxProbabilityError] = gaps.maxCoeff();
    found[kKlDivergence] = (p > 0).select(p * log_ratios, 0).rowwise().sum().mean();
  }

  const auto same = [](const NamedValue& a, const NamedValue& b) {
    return a.path == b.path &&
           std::equal(a.value.begin(), a.value.end(), b.value.begin(), b.value.end());
  };
  found[kSameHyperparameters] = trial.summary.form == reference.summary.form &&
                                        std::ranges::equal(trial.summary.hyperparameters,
                                                           reference.summary.hyperparameters, same)
                                    ? 1
                                    : 0;
  return found;
}

}  // namespace gpclab
