// Figures of a model's predictions on a grid over one or two features.
#include <fmt/format.h>

#include <algorithm>

#include "report/figures/contours.hpp"
#include "report/figures/plots.hpp"

namespace gpclab {
namespace {

/// Makes the figures of one model's predictions on a grid.
class GridPlotter {
 public:
  explicit GridPlotter(const StoredGrid& stored)
      : subject_(stored.subject), grid_(stored.grid), train_(stored.train) {}

  [[nodiscard]] Figures predictive() const {
    const bool is_numeric = train_.classes.empty();
    const bool is_map = grid_.axes.cols() == 2;
    Figures figures{is_map       ? (is_numeric ? mean_map() : class_map())
                    : is_numeric ? regression()
                                 : probability_curves()};
    figures[0].caption += note_on_units();
    const Index latents = grid_.prediction.latent_variance.cols();
    if (!is_map && (is_numeric ? has_quantiles() && latents > 0 : latents == 1)) {
      figures.push_back(latent());
    }
    return figures;
  }

  [[nodiscard]] Figures prior() const {
    if (grid_.axes.cols() == 2) {
      return {prior_maps()};
    }
    Figures figures{curves("Functions drawn from the prior.", "latent value", grid_.prior_draws)};
    if (grid_.view.contains("responses")) {
      figures.push_back(prior_responses());
    }
    return figures;
  }

 private:
  [[nodiscard]] Vector first_axis() const { return grid_.axes.col(0); }
  [[nodiscard]] Axis feature_axis(Index j) const {
    return {grid_.names.at(j), false, {grid_.axes(0, j), grid_.axes.col(j).maxCoeff()}};
  }
  [[nodiscard]] Figure empty_figure(std::string caption, std::string y) const {
    return {subject_, std::move(caption), feature_axis(0), {std::move(y)}};
  }

  [[nodiscard]] Figure curves(std::string caption, std::string y, const Matrix& columns) const {
    Figure figure = empty_figure(std::move(caption), std::move(y));
    for (Index k = 0; k < columns.cols(); ++k) {
      figure.add(Layer::Mark::line, {first_axis(), columns.col(k)}, static_cast<int>(k % 7));
    }
    return figure;
  }

  [[nodiscard]] Figure prior_responses() const {
    const Matrix& responses = grid_.view.at("responses");
    Figure figure =
        curves("Functions drawn from the prior, and taken through the likelihood.",
               train_.classes.empty()
                   ? "mean of " + target_label()
                   : "probability of " + train_.classes[train_.class_count() == 2 ? 1 : 0],
               responses);
    figure.subject += ", response";
    if (const auto targets = grid_.view.find("targets"); targets != grid_.view.end()) {
      std::vector<Index> positions;
      for (const double position : targets->second.col(0)) {
        positions.push_back(std::clamp<Index>(std::lround(position), 0, responses.rows() - 1));
      }
      const Vector x = grid_.axes(positions, 0);
      figure.add(Layer::Mark::points, {x, responses(positions, 0)}, 1, "the first function");
      figure.add(Layer::Mark::points, {x, targets->second.col(1)}, 2, "targets drawn from it");
    }
    return figure;
  }

  [[nodiscard]] Figure prior_maps() const {
    const double low = grid_.prior_draws.minCoeff();
    Figure figure{subject_, "Functions drawn from the prior.", {}, {}};
    figure.shade = {
        "latent value",
        false,
        {low, std::max(grid_.prior_draws.maxCoeff(), low + 1e-6 * (1 + std::abs(low)))}};
    for (Index k = 0; k < grid_.prior_draws.cols(); ++k) {
      Figure& panel = figure.panels.emplace_back(empty_map());
      panel.subject = fmt::format("draw {}", k + 1);
      panel.layers.push_back(
          {Layer::Mark::shading, contour_layer(surface(grid_.prior_draws.col(k)), {}, 0).data});
    }
    return figure;
  }

  [[nodiscard]] bool has_quantiles() const { return grid_.prediction.lower.size() > 0; }
  [[nodiscard]] bool has_trials() const { return train_.has(TargetColumn::trials); }
  /// Only for counts without trials is an offset known to be the logarithm of an exposure.
  [[nodiscard]] bool has_exposures() const {
    return train_.has(TargetColumn::offsets) && train_.kind() == TargetKind::counts &&
           !has_trials();
  }

  /// The first target of the training rows, in the units of the grid where that is possible.
  [[nodiscard]] Vector observed() const {
    const Array y = train_.values.col(0);
    return has_trials()      ? Array(y / train_.trials.array())
           : has_exposures() ? Array(y / train_.offsets.array().exp())
                             : y;
  }

  [[nodiscard]] std::string target_label() const {
    return grid_.names.back() + (has_trials()      ? " per trial"
                                 : has_exposures() ? " per unit of exposure"
                                                   : "");
  }

  [[nodiscard]] std::string note_on_units() const {
    if (has_exposures()) {
      return " The prediction is for an exposure of 1, and each row's count is divided by its "
             "exposure.";
    }
    return fmt::format(
        "{}{}",
        has_trials()
            ? " The prediction is for one trial, and each row's count is divided by its trials."
            : "",
        train_.has(TargetColumn::offsets)
            ? " The prediction is for an offset of 0, while the rows have offsets of their own."
            : "");
  }

  /// Chooses the training rows that pass the test and can be placed. It thins them to about 1500.
  [[nodiscard]] std::vector<Index> shown_rows(const std::function<bool(Index)>& test) const {
    std::vector<Index> rows;
    for (Index i = 0; i < train_.size(); i += 1 + train_.size() / 1500) {
      if (test(i) && train_.weight(i) > 0 && grid_.train.row(i).allFinite()) {
        rows.push_back(i);
      }
    }
    return rows;
  }

  /// Marks the training rows that pass the test, at these heights.
  void add_rows(Figure& figure, const Vector& heights, const std::function<bool(Index)>& test,
                int colour, const std::string& title) const {
    const std::vector<Index> rows = shown_rows(test);
    figure.add(train_.size() > 300 ? Layer::Mark::dots : Layer::Mark::points,
               {grid_.train(rows, 0), heights(rows)}, colour, title);
  }

  void add_classes(Figure& figure, const Vector& heights) const {
    for (int c = 0; c < train_.class_count(); ++c) {
      add_rows(
          figure, heights, [&](Index i) { return train_.label(i) == c; }, c, train_.classes[c]);
    }
  }

  void add_band(Figure& figure, const Matrix& mean, const Matrix& variance) const {
    if (variance.size() > 0) {
      const Vector half_width = 2 * variance.col(0).cwiseSqrt();
      figure.add(Layer::Mark::band,
                 {first_axis(), mean.col(0) - half_width, mean.col(0) + half_width}, 0, "± 2 sd");
    }
    for (Index k = 0; k < grid_.draws.cols(); ++k) {
      figure.add(Layer::Mark::thin_line, {first_axis(), grid_.draws.col(k)}, Layer::kGrey,
                 k == 0 ? "draws" : "");
    }
    figure.add(Layer::Mark::line, {first_axis(), mean.col(0)}, 0, "mean");
  }

  /// The draws are latent values, so they go elsewhere. One trial gives 0 or 1, and has no band.
  void add_quantile_band(Figure& figure) const {
    const Prediction& prediction = grid_.prediction;
    if (!has_trials()) {
      figure.add(Layer::Mark::band,
                 {first_axis(), prediction.lower.col(0), prediction.upper.col(0)}, 0,
                 fmt::format("central {:g}%", 100 * kGridInterval));
    }
    figure.add(Layer::Mark::line, {first_axis(), prediction.mean.col(0)}, 0, "mean");
  }

  [[nodiscard]] Figure regression() const {
    Figure figure =
        empty_figure(fmt::format("The predicted {}, over the training rows of the first split.",
                                 grid_.names.back()),
                     target_label());
    if (has_quantiles()) {
      add_quantile_band(figure);
    } else {
      add_band(figure, grid_.prediction.mean, grid_.prediction.variance);
    }
    add_rows(
        figure, observed(), [](Index) { return true; }, Layer::kBlack, "training rows");
    return figure;
  }

  [[nodiscard]] Figure latent() const {
    Figure figure =
        empty_figure("The posterior of the latent function, on the first split.", "latent value");
    figure.subject += ", latent";
    add_band(figure, grid_.prediction.latent_mean, grid_.prediction.latent_variance);
    return figure;
  }

  [[nodiscard]] Figure probability_curves() const {
    const bool two = train_.class_count() == 2;
    const bool decides = grid_.prediction.log_probabilities.size() == 0;
    Figure figure = empty_figure(
        fmt::format("{}, with the training rows of the first split.",
                    decides ? "The class that is chosen, as 1" : "Predicted probabilities"),
        (decides ? "choice" : "probability") + (two ? " of " + train_.classes[1] : ""));
    const Matrix p = class_shares(grid_.prediction, train_.class_count());
    for (int c = two ? 1 : 0; c < p.cols(); ++c) {
      figure.add(Layer::Mark::line, {first_axis(), p.col(c)}, two ? Layer::kBlack : c);
    }
    add_classes(figure, two ? Vector(1.08 * train_.values.array() - 0.04)
                            : Vector(-0.02 - 0.1 * train_.values.array() / train_.class_count()));
    return figure;
  }

  [[nodiscard]] Figure empty_map() const {
    return {subject_, "", feature_axis(0), feature_axis(1), {}, false};
  }

  [[nodiscard]] Surface surface(const Vector& values) const {
    const Index side = grid_.axes.rows();
    return {first_axis(), grid_.axes.col(1), values.reshaped(side, side)};
  }

  [[nodiscard]] Figure mean_map() const {
    Figure figure = empty_map();
    const Surface mean = surface(grid_.prediction.mean.col(0));
    const bool is_shaded = train_.kind() == TargetKind::counts && mean.z.allFinite();
    if (is_shaded) {
      figure.caption = fmt::format(
          "The predicted mean of {}. The training rows of the first split are coloured by their "
          "own values, as far as the scale reaches.",
          grid_.names.back());
      add_shaded_rows(figure, mean);
    } else {
      figure.caption =
          fmt::format("Contours of the predicted {}, over the training rows of the first split.",
                      grid_.names.back());
      add_rows(
          figure, grid_.train.col(1), [](Index) { return true; }, Layer::kGrey, "training rows");
    }
    std::vector<double> levels = round_levels(mean, true);
    if (is_shaded && !levels.empty()) {
      // Most of a map may lie near the prior's level, where the colours say enough.
      const double least_gap = (levels.back() - levels.front()) / 10;
      const auto end = std::unique(levels.begin(), levels.end(), [&](double a, double b) {
        return std::abs(b - a) < std::min(least_gap, std::abs(a) / 5);
      });
      levels.erase(end, levels.end());
    }
    add_contours(figure, mean, levels, is_shaded ? Layer::kBlack : 0);
    if (is_shaded) {  // It comes last, since the contours' labels avoid all earlier marks.
      figure.layers.insert(figure.layers.begin(),
                           {Layer::Mark::shading, contour_layer(mean, {}, 0).data});
    }
    return figure;
  }

  /// Sets the scale of the colours by the predicted means, and marks the rows on it.
  void add_shaded_rows(Figure& figure, const Surface& mean) const {
    constexpr double kWidestLinearScale = 100;
    const double low = mean.z.minCoeff();
    const double high = std::max(mean.z.maxCoeff(), low + 1e-3 * std::abs(low) + 1e-12);
    figure.shade = {target_label(), low > 0 && high > kWidestLinearScale * low, {low, high}};
    const Vector values = observed();
    const std::vector<Index> rows = shown_rows([&](Index i) { return std::isfinite(values[i]); });
    figure.add(
        Layer::Mark::shaded_points,
        {grid_.train(rows, 0), grid_.train(rows, 1), values(rows).cwiseMax(low).cwiseMin(high)},
        Layer::kBlack, "training rows");
  }

  [[nodiscard]] Figure class_map() const {
    Figure figure = empty_map();
    add_classes(figure, grid_.train.col(1));
    const Matrix p = class_shares(grid_.prediction, train_.class_count());
    if (p.cols() == 2 && grid_.prediction.log_probabilities.size() > 0) {
      figure.caption = fmt::format(
          "Contours of the probability of {}, over the training rows of the first split.",
          train_.classes[1]);
      add_contours(figure, surface(p.col(1)), {0.5, 0.25, 0.75, 0.1, 0.9}, Layer::kBlack);
      return figure;
    }
    figure.caption =
        "The borders within which each class has a probability above one half, or is chosen, over "
        "the training rows of the first split.";
    for (int c = 0; c < p.cols(); ++c) {
      figure.layers.push_back(contour_layer(surface(p.col(c)), {0.5}, c));
    }
    return figure;
  }

  std::string subject_;
  GridPrediction grid_;
  Targets train_;
};

}  // namespace

Matrix class_shares(const Prediction& prediction, Index classes) {
  if (prediction.log_probabilities.size() > 0) {
    return prediction.probabilities();
  }
  return Matrix::NullaryExpr(prediction.labels.rows(), classes, [&](Index i, Index c) {
    return prediction.label(i) == c ? 1.0 : 0.0;
  });
}

Figures plot_predictive(const PlotInput& input) {
  Figures figures;
  for (const StoredGrid& stored : input.stored_grids(input.shown_series())) {
    std::ranges::move(GridPlotter(stored).predictive(), std::back_inserter(figures));
  }
  return figures;
}

Figures plot_prior_draws(const PlotInput& input) {
  Figures figures;
  for (const StoredGrid& stored : input.stored_grids(input.shown_series())) {
    if (stored.grid.prior_draws.size() > 0) {
      std::ranges::move(GridPlotter(stored).prior(), std::back_inserter(figures));
    } else {
      input.report_missing(fmt::format("{} has no draws from a prior", stored.name));
    }
  }
  return figures;
}

}  // namespace gpclab
