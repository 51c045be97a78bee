#include "study/fit/map_prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpclab/base/messages.hpp"
#include "gpclab/base/unicode.hpp"
#include "model/prediction_parts.hpp"
#include "study/fit/typical_input.hpp"
#include "study/plan/column_ranges.hpp"

namespace gpclab {

std::vector<std::string> sphere_columns(const Config& estimator, const Registry& registry,
                                        const Inputs& train) {
  const ColumnNeeds needs = column_needs_of(estimator, registry, train);
  std::vector<std::string> columns;
  for (const char* quantity : {"longitude", "latitude"}) {
    const auto found = std::ranges::find(needs.unscaled, quantity, &ColumnNeeds::Range::quantity);
    if (found == needs.unscaled.end()) {
      return {};
    }
    columns.push_back(found->column);
  }
  return columns;
}

std::array<Index, 2> map_features(const Inputs& train, const std::vector<std::string>& columns) {
  const std::vector<std::string>& names = train.feature_names();
  if (columns.empty() && names.size() != 2) {
    throw InputError(
        fmt::format("a map needs the 'columns' that hold its coordinates, since the data have {}",
                    counted(std::ssize(names), "numeric feature")));
  }
  std::array<Index, 2> found{0, 1};
  for (std::size_t k = 0; k < columns.size(); ++k) {
    found.at(k) = std::ranges::find(names, nfc(columns[k]), nfc) - names.begin();
    if (found.at(k) == train.dimension()) {
      throw InputError(unknown_name("numeric feature", columns[k], names));
    }
  }
  return found;
}

Index map_side(Index rows) {
  constexpr Index kFinest = 161;
  return std::clamp(1 + 4 * static_cast<Index>(std::sqrt(rows) / 4), kMapSide, kFinest);
}

Vector latent_deviations(const Prediction& prediction) {
  const Matrix& variance = prediction.latent_variance;
  if (variance.size() == 0) {
    return {};
  }
  return variance.leftCols(prediction.classifies() ? variance.cols() : 1)
      .rowwise()
      .mean()
      .cwiseSqrt();
}

GridPrediction predict_map(const Model& model, const Dataset& train, const GridRequest& request,
                           const Context& context) {
  const std::array<Index, 2> features =
      map_features(train.inputs, request.columns.empty() ? request.sphere : request.columns);
  const Index side = map_side(train.size());
  GridPrediction result{.axes = Matrix(side, 2)};
  for (Index k = 0; const Index j : features) {
    const Vector column = train.inputs.features().col(j);
    const bool is_given = k < request.range.rows();
    const double low = is_given ? request.range(k, 0) : column.minCoeff<Eigen::PropagateNumbers>();
    const double high = is_given ? request.range(k, 1) : column.maxCoeff<Eigen::PropagateNumbers>();
    result.names.push_back(train.inputs.feature_names()[j]);
    if (!(low < high)) {
      throw std::runtime_error(fmt::format("'{}' does not vary", result.names.back()));
    }
    result.axes.col(k++) = Vector::LinSpaced(side, low, high);
  }
  const bool on_sphere = result.names == request.sphere;
  result.names.push_back(train.target_names.empty() ? "y" : train.target_names[0]);

  Inputs::Columns grid = copies_of(typical_input(train), side * side);
  grid.features.col(features[0]) = result.axes.col(0).replicate(side, 1);
  grid.features.col(features[1]) =
      Matrix(result.axes.col(1).transpose().replicate(side, 1)).reshaped();
  const Index held = grid.features.cols() + std::ssize(grid.texts) - 2;
  const Targets cases = unit_cases(train.targets, side * side);
  const Prediction whole =
      predict_in_parts(model, train.inputs, {Inputs(std::move(grid)), &cases}, context);
  result.prediction = {
      .log_probabilities = whole.log_probabilities, .labels = whole.labels, .mean = whole.mean};
  result.view = {{"latent_sd", latent_deviations(whole)},
                 {"on_sphere", Matrix::Constant(1, 1, on_sphere ? 1 : 0)},
                 {"held_columns", Matrix::Constant(1, 1, static_cast<double>(held))}};
  return result;
}

}  // namespace gpclab
