// Predictions on a fine grid over two coordinates, with every other column held at a typical value.
#pragma once

#include "study/fit/grid_prediction.hpp"

namespace gpclab {

/// The columns of longitude and latitude that an estimator's kernel reads. It is empty if there are
/// none.
std::vector<std::string> sphere_columns(const Config& estimator, const Registry& registry,
                                        const Inputs& train);

/// Finds the two features that a map spans: those that are named, or else the only two. Throws
/// InputError if it cannot.
std::array<Index, 2> map_features(const Inputs& train, const std::vector<std::string>& columns);

/// The number of points along each side of a map. There are about as many points as training rows,
/// within limits, so a map shows what the rows can resolve, and costs less than the fit.
Index map_side(Index rows);

/// The posterior standard deviation of the latent value at each case. With a function for each
/// class, it is their root mean square. It is empty if the model gives none.
Vector latent_deviations(const Prediction& prediction);

/// The result has no training rows. Its `view` has "latent_sd" if the model gives that, and
/// "on_sphere" and "held_columns", which are one number each.
GridPrediction predict_map(const Model& model, const Dataset& train, const GridRequest& request,
                           const Context& context);

}  // namespace gpclab
