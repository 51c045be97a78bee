#pragma once

#include "gpclab/model/estimator.hpp"
#include "gpclab/model/metric.hpp"

namespace gpclab {

/// One fit and its test, however they ended.
struct Record {
  Trial trial{};
  std::vector<std::string> warnings{};
  /// Why the status is `failed`.
  std::string error{};
  /// Whether the trial lacks leave-one-out estimates only if the model has none.
  bool tried_leave_one_out = false;
  double fit_seconds = 0;
  double predict_seconds = 0;
  /// What was asked for of it. It is not stored.
  JointLatents joint{};

  [[nodiscard]] bool failed() const { return trial.summary.status == Status::failed; }
};

struct TrialRequest {
  FitRequest fit;
  /// Null for no test.
  const Dataset* test = nullptr;
  bool wants_leave_one_out = false;
  /// At the test inputs.
  JointRequest joint{};
};

/// Fits and predicts. Warnings and any exception but Cancelled end up in the record.
Record run_trial(const Estimator& estimator, const TrialRequest& request, Context context);

}  // namespace gpclab
