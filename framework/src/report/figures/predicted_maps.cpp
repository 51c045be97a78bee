#include "report/figures/predicted_maps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "report/figures/gnuplot.hpp"
#include "report/figures/plots.hpp"

namespace gpclab {
namespace {

/// The shading goes under any other marks.
void add_shading(Figure& map, const Surface& heights) {
  map.layers.insert(map.layers.begin(), {Layer::Mark::shading, contour_layer(heights, {}, 0).data});
}

std::vector<double> range_of_shades(const Matrix& values) {
  const double low = values.minCoeff();
  return {low, std::max(values.maxCoeff(), low + 1e-6 * std::abs(low) + 1e-300)};
}

Figures maps_of(const StoredGrid& stored) {
  const GridPrediction& grid = stored.grid;
  const Targets& train = stored.train;
  const Vector x = grid.axes.col(0);
  const Vector y = grid.axes.col(1);
  const std::string label =
      response_label(train, grid.names.at(2), grid.prediction.log_probabilities.size() > 0);
  Figure map{
      .subject = stored.subject,
      .caption = fmt::format(
          "The {}, from the training rows of the first split.{}{}",
          train.class_count() > 2 ? "likeliest class" : "predicted " + label,
          grid.view.at("held_columns")(0) > 0
              ? " Every other column is held at its median or its commonest value."
              : "",
          train.has(TargetColumn::offsets) && !label.ends_with("exposure") ? " The offset is 0."
                                                                           : ""),
      .x = {grid.names[0], false, {x[0], x.maxCoeff()}},
      .y = {grid.names[1], false, {y[0], y.maxCoeff()}},
      .has_grid = false,
      .shade = {label}};
  if (grid.view.at("on_sphere")(0) > 0) {
    keep_ground_shape(map);
  }
  shade_by_response(map,
                    train.classes.empty() ? Matrix(grid.prediction.mean.col(0))
                                          : class_shares(grid.prediction, train.class_count()),
                    x, y);
  // One mark within each class's region gives the legend its entry.
  const Matrix cells = map.layers[0].data;
  for (int c = 0; train.class_count() > 2 && c < train.class_count(); ++c) {
    std::vector<Index> own;
    for (Index i = 0; i < cells.rows(); ++i) {
      if (cells(i, 2) == c) {
        own.push_back(i);
      }
    }
    if (!own.empty()) {
      map.layers.push_back(
          {Layer::Mark::points, cells.row(own[own.size() / 2]).head(2), c, train.classes[c]});
    }
  }
  Figures figures{map};
  if (const Matrix& deviations = grid.view.at("latent_sd"); deviations.size() > 0) {
    figures.push_back(uncertainty_map(map, {x, y, deviations.reshaped(x.size(), y.size())}));
  } else {
    figures[0].caption += " This method gives no uncertainty.";
  }
  return figures;
}

}  // namespace

std::string response_label(const Targets& targets, const std::string& target,
                           bool gives_probabilities) {
  constexpr std::size_t kLongestName = 40;
  if (!targets.classes.empty()) {
    return (gives_probabilities ? "probability" : "choice") +
           (targets.class_count() == 2 ? " of " + shortened(targets.classes[1], kLongestName) : "");
  }
  const bool has_exposures =
      targets.has(TargetColumn::offsets) && targets.kind() == TargetKind::counts;
  return "mean " + shortened(target, kLongestName) +
         (targets.has(TargetColumn::trials) ? " per trial"
          : has_exposures                   ? " per exposure"
                                            : "");
}

Surface shade_by_response(Figure& map, const Matrix& response, const Vector& x, const Vector& y) {
  Surface shaded{x, y, response.rightCols(1).reshaped(x.size(), y.size())};
  if (response.cols() > 2) {
    for (Index i = 0; i < response.rows(); ++i) {
      Index likeliest = 0;
      response.row(i).maxCoeff(&likeliest);
      shaded.z(i) = static_cast<double>(likeliest);
    }
    map.shades = Figure::Shades::classes;
    map.shade.range = {0, static_cast<double>(response.cols() - 1)};
  } else if (response.cols() == 2) {
    // Tints leave room for marks and contours. A map without them takes stronger colours.
    map.shades = map.layers.empty() ? Figure::Shades::signed_amount : Figure::Shades::probability;
    map.shade.range = {0, 1};
  } else {
    map.shade.range = range_of_shades(response);
  }
  add_shading(map, shaded);
  return shaded;
}

Figure uncertainty_map(const Figure& map, const Surface& deviations) {
  Figure figure{.subject = map.subject + ", uncertainty",
                .caption =
                    "The posterior standard deviation of the latent function. It is large where "
                    "the training rows say little.",
                .x = map.x,
                .y = map.y,
                .has_grid = false,
                .shade = {"latent sd", false, range_of_shades(deviations.z)},
                .unit_ratio = map.unit_ratio};
  add_shading(figure, deviations);
  return figure;
}

// A degree of longitude spans cos(latitude) times the distance that a degree of latitude does.
void keep_ground_shape(Figure& map) {
  const double latitude = (map.y.range.at(0) + map.y.range.at(1)) / 2;
  map.unit_ratio = 1 / std::max(std::cos(latitude * std::numbers::pi / 180), 0.1);
}

Figures plot_map(const PlotInput& input) {
  Figures figures;
  for (const StoredGrid& stored : input.stored_grids(input.shown_series())) {
    std::ranges::move(maps_of(stored), std::back_inserter(figures));
  }
  return figures;
}

}  // namespace gpclab
