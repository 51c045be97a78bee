// Scores of predicted class probabilities against the true labels.
#pragma once

#include <optional>

#include "gpclab/data/dataset.hpp"
#include "gpclab/model/prediction.hpp"

namespace gpclab::metrics {

std::optional<double> error_rate(const Targets& truth, const Prediction& prediction);

/// Minus the mean natural logarithm of the true label's probability.
double log_loss(const Targets& truth, const Prediction& prediction);

/// How much lower the log loss is, in bits, than that of always predicting the training set's class
/// frequencies. Nothing if a test label was never seen in training.
std::optional<double> information_bits(const Targets& train, const Targets& truth,
                                       const Prediction& prediction);

/// The mean squared error of the positive class's probability or, with more than two classes, the
/// sum of that over all classes.
double brier_score(const Targets& truth, const Prediction& prediction);

/// The area under the ROC curve, with ties counting half; with more than two classes, its mean over
/// each class against the rest. Nothing if a class has no test case.
std::optional<double> auc(const Targets& truth, const Prediction& prediction);

/// The mean gap between the predicted label's probability and its accuracy, within equal bins of
/// that probability.
double calibration_error(const Targets& truth, const Prediction& prediction, Index bins);

}  // namespace gpclab::metrics
