// What a cell stores of its model for the figures that draw it. That is usually its predictions on
// a grid over its one or two features.
#pragma once

#include <map>

#include "gpclab/model/estimator.hpp"
#include "gpclab/study/results.hpp"

namespace gpclab {

/// The probability within the band of a prediction that is not Gaussian.
inline constexpr double kGridInterval = 0.95;

/// The number of points along a curve, and along each side of a map.
inline constexpr Index kLinePoints = 201;
inline constexpr Index kMapSide = 49;

struct GridRequest {
  /// A map is described in map_prediction.hpp, and the three before it in model_views.hpp. The
  /// covariance is that of the latent values on a line with those at `inputs`.
  enum class View { prediction, training_rows, covariance, likelihood, density, joint, map };

  /// Each row has the ends of one axis. By default they lie a little beyond the training rows.
  Matrix range{};
  /// The numbers of functions to draw from the posterior and the prior. The former needs a line.
  Index draws = 0;
  Index prior_draws = 0;
  /// Whether to take the prior's draws through the likelihood, and how many targets to draw then.
  bool responses = false;
  Index targets = 0;
  View view = View::prediction;
  /// Each row has the features of an input that the view is about. There are defaults.
  Matrix inputs{};
  /// The two features that a map spans, if the user names them.
  std::vector<std::string> columns{};
  /// The longitude and latitude of the method's kernel, if it has them. They follow from the cell,
  /// so they are not part of the key.
  std::vector<std::string> sphere{};

  /// The name under which a record stores the answer to this request.
  [[nodiscard]] std::string key() const;
  /// Names the features that it needs, if these are not such.
  [[nodiscard]] std::optional<std::string> unmet_need(const FeatureCount& features) const;
};

struct GridPrediction {
  /// The names of the features, and then that of the target.
  std::vector<std::string> names{};
  /// The features of the training rows that `stored_rows` gives.
  Matrix train{};
  /// Each feature has a column of positions. The grid runs through the first fastest.
  Matrix axes{};
  /// It is for an offset of 0 and one trial. Along one feature it has an interval, unless it is
  /// Gaussian.
  Prediction prediction{};
  /// These have a column for each draw of the first latent function.
  Matrix draws{};
  Matrix prior_draws{};
  /// Why the model could not predict on the grid, if it could not.
  std::string why_empty{};
  /// What the request asks for besides, such as "covariance", "latent_mean" or "responses".
  NamedArrays view{};
};

using GridPredictions = std::map<std::string, GridPrediction>;

/// The training rows that a grid prediction keeps: all of them, or some thousands of very many.
std::vector<Index> stored_rows(Index rows);

FeatureCount count_features(const Inputs& inputs);
bool can_predict_grid(const FeatureCount& features);

GridPrediction predict_grid(const Model& model, const Dataset& train, const GridRequest& request,
                            const Context& context);

/// Cases with unknown targets, at an exposure of 1 and with one trial.
Targets unit_cases(const Targets& train, Index count);

}  // namespace gpclab
