#include "study/fit/grid_prediction.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.hpp"
#include "data/moments.hpp"
#include "gpclab/numerics/special.hpp"
#include "model/prediction_parts.hpp"
#include "study/fit/map_prediction.hpp"
#include "study/fit/model_views.hpp"

namespace gpclab {
namespace {

Matrix axes_for(const MatrixView& train, const Matrix& range) {
  Matrix axes(train.cols() == 1 ? kLinePoints : kMapSide, train.cols());
  for (Index j = 0; j < axes.cols(); ++j) {
    const double low = train.col(j).minCoeff<Eigen::PropagateNumbers>();
    const double high = train.col(j).maxCoeff<Eigen::PropagateNumbers>();
    const double margin = high > low && !equal_up_to_rounding(low, high) ? (high - low) / 12 : 1;
    axes.col(j) = j < range.rows() ? Vector::LinSpaced(axes.rows(), range(j, 0), range(j, 1))
                                   : Vector::LinSpaced(axes.rows(), low - margin, high + margin);
  }
  return axes;
}

Inputs inputs_like(const Inputs& train, Matrix features) {
  std::vector<Index> ids(features.rows());
  std::iota(ids.begin(), ids.end(), -features.rows());  // No row of a file has these.
  return Inputs({std::move(features), train.feature_names(), {}, std::move(ids)});
}

Inputs grid_on(const Matrix& axes, const Inputs& train) {
  const Index side = axes.rows();
  const Index count = axes.cols() == 1 ? side : side * side;
  return inputs_like(train, Matrix::NullaryExpr(count, axes.cols(), [&](Index i, Index j) {
                       return axes(j == 0 ? i % side : i / side, j);
                     }));
}

/// Whether the interval says no more than the mean and the variance do.
bool has_gaussian_interval(const Prediction& prediction) {
  if (prediction.lower.size() == 0 || prediction.variance.size() == 0) {
    return false;
  }
  double z = std::log((1 - kGridInterval) / 2);
  vectorized::normal_quantile_of_log({&z, 1});
  const Matrix below = z * prediction.variance.cwiseSqrt();
  const auto is_near = [&](const Matrix& end, const Matrix& gaussian) {
    return ((end - gaussian).array().abs() <=
            1e-4 * below.array().abs() + 1e-10 * gaussian.array().abs())
        .all();
  };
  return is_near(prediction.lower, prediction.mean + below) &&
         is_near(prediction.upper, prediction.mean - below);
}

GridPrediction empty_grid(const Dataset& train, const GridRequest& request) {
  GridPrediction result{train.inputs.feature_names(),
                        train.inputs.select(stored_rows(train.size())).features(),
                        axes_for(train.inputs.features(), request.range)};
  result.names.push_back(train.target_names.empty() ? "y" : train.target_names[0]);
  return result;
}

GridPrediction predictions_on_grid(const Model& model, const Dataset& train,
                                   const GridRequest& request, const Context& context) {
  GridPrediction result = empty_grid(train, request);
  const Inputs grid = grid_on(result.axes, train.inputs);
  const Targets cases = unit_cases(train.targets, grid.size());
  const bool has_band = grid.dimension() == 1 && cases.classes.empty();
  const Prediction whole =
      model.predict_cases({grid, &cases, has_band ? kGridInterval : 0}, context);
  result.prediction = {.log_probabilities = whole.log_probabilities,
                       .labels = whole.labels,
                       .mean = whole.mean,
                       .variance = whole.variance,
                       .latent_mean = whole.latent_mean,
                       .latent_variance = whole.latent_variance};
  if (!has_gaussian_interval(whole)) {
    result.prediction.lower = whole.lower;
    result.prediction.upper = whole.upper;
  }
  if (const Index draws = grid.dimension() == 1 ? request.draws : 0;
      draws + request.prior_draws > 0) {
    const JointLatents joint = model.joint(grid, {draws, request.prior_draws}, context);
    const auto columns = [&](const Matrix& stacked) {
      return stacked.size() > 0
                 ? Matrix(stacked.col(0).reshaped(grid.size(), stacked.rows() / grid.size()))
                 : Matrix();
    };
    result.draws = columns(joint.draws);
    result.prior_draws = columns(joint.prior_draws);
    if (request.responses && joint.prior_draws.size() > 0) {
      result.view =
          view_responses(model, grid, train.targets, joint.prior_draws, request.targets, context);
    }
  }
  return result;
}

GridPrediction covariances_on_line(const Model& model, const Dataset& train,
                                   const GridRequest& request, const Context& context) {
  GridPrediction result = empty_grid(train, request);
  const Matrix others =
      request.inputs.size() > 0 ? request.inputs : Matrix(result.axes.row(kLinePoints / 2));
  Matrix features(kLinePoints + others.rows(), 1);
  features << result.axes, others;
  const Matrix covariance =
      model.joint(inputs_like(train.inputs, features), {.covariance = true}, context).covariance;
  if (covariance.size() == 0) {
    throw std::runtime_error("it gives no joint covariance");
  }
  result.view["covariance"] = covariance.block(0, kLinePoints, kLinePoints, others.rows());
  return result;
}

/// The inputs that the request gives, or else the first training rows.
Inputs viewed_inputs(const Inputs& train, const GridRequest& request, Index count) {
  if (request.inputs.size() == 0 && train.size() < count) {
    throw std::runtime_error("it has too few training rows, so the figure needs 'inputs'");
  }
  return request.inputs.size() > 0 ? inputs_like(train, request.inputs) : train.slice(0, count);
}

}  // namespace

std::string GridRequest::key() const {
  constexpr std::array kViews{"prediction", "training rows", "covariance",
                              "likelihood", "density",       "joint"};
  const auto listed = [](const Matrix& rows) {
    const Vector entries = rows.transpose().reshaped();
    return fmt::format("[{}]", fmt::join(entries.begin(), entries.end(), ", "));
  };
  if (view == View::map) {
    return fmt::format("map, range {}, columns [{}]", listed(range), fmt::join(columns, ", "));
  }
  return fmt::format(
      "range {}, draws {}, prior draws {}{}{}", listed(range), draws, prior_draws,
      responses ? fmt::format(", responses, targets {}", targets) : "",
      view == View::prediction
          ? ""
          : fmt::format(", {} {}", kViews.at(static_cast<std::size_t>(view)), listed(inputs)));
}

std::optional<std::string> GridRequest::unmet_need(const FeatureCount& features) const {
  if (const Index count = view == View::covariance || responses ? 1 : inputs.cols();
      count > 0 && (features.text > 0 || features.numeric != count)) {
    return counted(count, "numeric feature");
  }
  if (view == View::prediction && !can_predict_grid(features)) {
    return "one or two numeric features";
  }
  if (view == View::map && features.numeric < 2) {
    return "two or more numeric features";
  }
  return std::nullopt;
}

std::vector<Index> stored_rows(Index rows) {
  constexpr Index kMostRows = 20'000;
  // Evenly spaced rows of a gridded file would lie on a few lines.
  std::vector<Index> kept = RandomStream().permutation(rows);
  kept.resize(std::min(rows, kMostRows));
  std::ranges::sort(kept);
  return kept;
}

FeatureCount count_features(const Inputs& inputs) {
  return {inputs.dimension(), std::ssize(inputs.text_names())};
}

bool can_predict_grid(const FeatureCount& features) {
  return features.text == 0 && (features.numeric == 1 || features.numeric == 2);
}

Targets unit_cases(const Targets& train, Index count) {
  return {.values = Matrix(count, 0),
          .classes = train.classes,
          .stated_kind = train.stated_kind,
          .offsets = Vector::Zero(train.has(TargetColumn::offsets) ? count : 0),
          .trials = Vector::Ones(train.has(TargetColumn::trials) ? count : 0)};
}

GridPrediction predict_grid(const Model& model, const Dataset& train, const GridRequest& request,
                            const Context& context) {
  using enum GridRequest::View;
  try {
    switch (request.view) {
      case prediction:
        return predictions_on_grid(model, train, request, context);
      case training_rows:
        return {.view = {{"latent_mean", predict_in_parts(model, train.inputs,
                                                          {train.inputs, &train.targets}, context)
                                             .latent_mean}}};
      case covariance:
        return covariances_on_line(model, train, request, context);
      case map:
        return predict_map(model, train, request, context);
      case likelihood:
        return {.view = view_likelihood(model, train, request.range, context)};
      case density:
        return {.view = view_density(model, viewed_inputs(train.inputs, request, 1), train.targets,
                                     request.range, context)};
      case joint:
        return {.view = view_joint(model, viewed_inputs(train.inputs, request, 2), train.targets,
                                   context)};
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {  // A precomputed kernel knows no new inputs.
    return {.why_empty = error.what()};
  }
  return {};
}

}  // namespace gpclab
