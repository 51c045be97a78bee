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
  /// If they were asked for; see Posterior::draw. They are not stored.
  Matrix draws{};

  [[nodiscard]] bool failed() const { return trial.summary.status == Status::failed; }
};

struct TrialRequest {
  FitRequest fit;
  /// Null for no test.
  const Dataset* test = nullptr;
  bool wants_leave_one_out = false;
  /// Of the latent values at the test inputs.
  Index draws = 0;
};

/// Fits and predicts. Warnings and any exception but Cancelled end up in the record.
Record run_trial(const Estimator& estimator, const TrialRequest& request, Context context);

}  // namespace gpclab
