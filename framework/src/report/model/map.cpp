// The section that shows the prediction over two columns, and its uncertainty.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/figures/predicted_maps.hpp"
#include "report/model/grid.hpp"
#include "report/model/sections.hpp"
#include "study/fit/map_prediction.hpp"
#include "study/plan/method.hpp"

namespace gpclab::explanation {
namespace {

/// Marks the training rows that lie on the map, by their classes if they have any.
void add_map_rows(Figure& figure, const Dataset& train, const Vector& x, const Vector& y) {
  const Targets& targets = train.targets;
  const auto is_within = [](double value, const Axis& axis) {
    return value >= axis.range[0] && value <= axis.range[1];
  };
  for (int c = 0; c < std::max<Index>(targets.class_count(), 1); ++c) {
    const std::vector<Index> rows = marked_rows(train, [&](Index i) {
      return is_within(x[i], figure.x) && is_within(y[i], figure.y) &&
             (targets.classes.empty() || targets.label(i) == c);
    });
    if (targets.classes.empty()) {
      figure.add(Layer::Mark::dots, {x(rows), y(rows)}, 0);
    } else {
      figure.add(train.size() > 300 ? Layer::Mark::dots : Layer::Mark::points, {x(rows), y(rows)},
                 c, targets.classes[c]);
    }
  }
}

/// Lists the shaded heights at five values of each feature. Those are positions of classes if there
/// are more than two, probabilities if there are two, and otherwise plain numbers.
ReportTable map_numbers(const Surface& shaded, const Grid& x, const Grid& y,
                        const std::vector<std::string>& classes) {
  const Index step = shaded.x.size() / 4;
  ReportTable table{"map",
                    fmt::format("{} runs across, and {} upwards.", brief(x.feature().name),
                                brief(y.feature().name)),
                    {""},
                    1};
  for (Index i = 0; i < shaded.x.size(); i += step) {
    table.header.push_back(x.name(i));
  }
  for (Index j = shaded.y.size() - 1; j >= 0; j -= step) {
    auto& row = table.rows.emplace_back(1, ReportTable::Entry{y.name(j), {}, true});
    for (Index i = 0; i < shaded.x.size(); i += step) {
      const double z = shaded.z(i, j);
      row.push_back({classes.size() > 2 ? brief(classes[std::lround(z)])
                     : classes.empty()  ? number_text(z)
                                        : fmt::format("{:.2f}", z)});
    }
  }
  return table;
}

/// The longitude and latitude of the model's kernel, if it has them and they vary.
std::vector<Feature> sphere_features(const FittedModel::State& fit,
                                     const std::vector<Feature>& features) {
  const Dataset& train = fit.setup.train;
  const std::string& chosen = fit.model->summary().configuration;
  const Config estimator = chosen.empty() ? fit.setup.estimator
                                          : resolve_estimator(Config::parse(chosen), *fit.registry);
  std::vector<Feature> pair;
  for (const std::string& name : sphere_columns(estimator, *fit.registry, train.inputs)) {
    const auto found = std::ranges::find(features, name, &Feature::name);
    if (found == features.end() || variety(train, *found) < 3) {
      return {};
    }
    pair.push_back(*found);
  }
  return pair;
}

}  // namespace

Section map_section(const FittedModel::State& fit, const TypicalRow& typical,
                    const std::vector<Feature>& features, const Work& work,
                    const Context& context) {
  const Dataset& train = fit.setup.train;
  std::vector<Feature> pair = sphere_features(fit, features);
  const bool on_sphere = !pair.empty();
  if (!on_sphere) {
    pair = leading(features, 2, [&](const Feature& each) {
      return each.is_numeric() && variety(train, each) > 2;
    });
    std::ranges::sort(pair, {}, &Feature::position);
  }
  Section section{on_sphere ? "The map" : "Two columns together"};
  if (pair.size() < 2) {
    return section;
  }
  context.progress("report: drawing the map");
  constexpr Index kUsualSide = 81;
  const auto finest = static_cast<double>(std::max(map_side(train.size()), kUsualSide));
  const Index side =
      1 + 4 * static_cast<Index>(
                  std::clamp(std::sqrt(work.budget / 4 / work.prediction), 20.0, finest) / 4);
  // A map spans the middle 99% of each feature, so that a few outliers do not fill it.
  constexpr double kTail = 0.005;
  const Grid x = on_sphere ? Grid::even(train, pair[0], side) : Grid(train, pair[0], side, kTail);
  const Grid y = on_sphere ? Grid::even(train, pair[1], side) : Grid(train, pair[1], side, kTail);
  Inputs::Columns varied = typical.copies(side * side);
  varied.features.col(pair[0].position) = x.values().replicate(side, 1);
  varied.features.col(pair[1].position) =
      Matrix(y.values().transpose().replicate(side, 1)).reshaped();
  const Response response = typical.response(std::move(varied), 0, context);

  Figure figure{.subject = fmt::format("{} and {}", brief(pair[0].name), brief(pair[1].name)),
                .caption = "",
                .x = x.axis(),
                .y = y.axis(),
                .has_grid = false};
  if (on_sphere) {
    keep_ground_shape(figure);
  }
  // Many rows can resolve a fine pattern, which marks and contours would hide. With more than two
  // classes, the marks are the key to the colours.
  constexpr Index kMostMarkedRows = 5000;
  const bool has_marks = train.size() <= kMostMarkedRows || response.value.cols() > 2;
  if (has_marks) {
    figure.caption = "The points are training rows, whose other columns have values of their own.";
    add_map_rows(figure, train, x.positions_of(train), y.positions_of(train));
  } else {
    figure.shade.label = typical.label();
  }
  if (has_marks && response.value.cols() == 2) {
    add_contours(figure, {x.positions(), y.positions(), response.value.col(1).reshaped(side, side)},
                 {0.5, 0.1, 0.9}, Layer::kBlack);
  }
  const Surface shaded = shade_by_response(figure, response.value, x.positions(), y.positions());
  section.paragraphs = {
      fmt::format("The colours show the {} {}.{}",
                  train.targets.class_count() > 2 ? "likeliest class" : typical.label(),
                  on_sphere ? "at each place" : "as the two most important numeric columns change",
                  typical.conditions(2))};
  section.exhibits.push_back({figure, map_numbers(shaded, x, y, train.targets.classes)});
  if (response.latent_sd.size() > 0) {
    const Surface deviations{x.positions(), y.positions(), response.latent_sd.reshaped(side, side)};
    section.exhibits.push_back(
        {uncertainty_map(figure, deviations), map_numbers(deviations, x, y, {})});
  }
  return section;
}

}  // namespace gpclab::explanation
