// Prediction for many rows within a bounded memory.
#pragma once

#include "gpclab/model/estimator.hpp"

namespace gpclab {

/// Models predict in batches that divide this, so parts of this many rows give the same bits as one
/// call for all of them.
inline constexpr Index kRowsInPart = 4096;

/// The model's predictions. A model encodes all the rows that it is given at once, so it gets them
/// in parts if their features could take much memory.
Prediction predict_in_parts(const Model& model, const Inputs& train,
                            const PredictionRequest& request, const Context& context);

}  // namespace gpclab
