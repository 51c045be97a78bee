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
  double fit_seconds = 0;
  double predict_seconds = 0;

  [[nodiscard]] bool failed() const { return trial.summary.status == Status::failed; }
};

struct TrialRequest {
  FitRequest fit;
  /// Null for no test.
  const Dataset* test = nullptr;
  bool wants_leave_one_out = false;
};

/// Fits and predicts. Warnings and any exception but Cancelled end up in the record.
Record run_trial(const Estimator& estimator, const TrialRequest& request, Context context);

}  // namespace gpclab
