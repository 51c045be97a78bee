// Inference at a search's trial points in single precision, for as long as that serves.
#pragma once

#include "gpclab/model/tuner.hpp"

namespace gpclab::tuners {

/// Whether the method factorises a dense matrix that is large enough for its time to matter.
bool is_large_and_dense(const Process& process, const Inference& inference, Index rows);

inline bool is_large_and_dense(const TuningProblem& problem) {
  return is_large_and_dense(problem.process, *problem.inference, problem.train.size());
}

class MixedPrecision {
 public:
  /// If the problem is not large and dense, all is in double precision.
  explicit MixedPrecision(const TuningProblem& problem);

  /// Does what Process::evaluate does. Once single precision has failed, it is not tried again.
  [[nodiscard]] Evaluation evaluate(const Process& process, const Inference& inference,
                                    const ParameterValues& values, const EvaluationRequest& request,
                                    const Context& context);

  /// The error that single precision may have left in the log evidence, or 0.
  static double rounding(const Summary& summary);

 private:
  const Dataset& train_;
  bool may_round_;
};

}  // namespace gpclab::tuners
