// Predictions of training rows by models that have not seen their targets.
#pragma once

#include "report/model/work.hpp"

namespace gpclab::explanation {

struct HeldOut {
  /// The training rows that are predicted, in the order of the predictions.
  Dataset rows;
  Prediction prediction;
  /// Predicts in the same way at other inputs, of which there is one for each of `rows`.
  std::function<Prediction(const Inputs&)> predict_at;
  /// The work of one such call.
  double operations;
  /// What the predictions are called, as in "leave-one-out", and sentences on how they were made.
  std::string name;
  std::string method;
};

/// Leaves one row out at a time if the model can and the rows are not very many and have no groups.
/// Otherwise it fits again without each of a few folds. Throws InputError or NumericalError if that
/// fails too. The result refers to `fit`.
HeldOut hold_out(const FittedModel::State& fit, const Work& work, const Context& context);

/// Each row's loss. It is the log loss wherever the model gives a distribution.
struct Losses {
  /// A target that was given the probability 0 gets this loss, which is that of 2e-16.
  static constexpr double kImpossible = 36;

  Losses(const Targets& truth, const Prediction& prediction);

  std::string name;
  Vector values;
  /// The number of rows with weight that got kImpossible.
  Index impossible = 0;
};

}  // namespace gpclab::explanation
