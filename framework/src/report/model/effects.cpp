// The section that shows how the prediction changes with one column.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpclab/base/messages.hpp"
#include "report/model/grid.hpp"
#include "report/model/response.hpp"
#include "report/model/sections.hpp"
#include "study/fit/typical_input.hpp"

namespace gpclab::explanation {
namespace {

using Mark = Layer::Mark;

constexpr std::size_t kMostEffects = 6;
constexpr std::size_t kMostLevels = 10;
constexpr std::size_t kMostClasses = 6;
constexpr std::size_t kMostBands = 3;

/// The response to one feature, at a grid of its values or at some of its levels.
struct Effect {
  Feature feature;
  /// Where each value lies on its axis, and its name.
  Vector positions{};
  std::vector<std::string> names{};
  /// Where the training rows lie on the axis of a grid.
  Vector row_positions{};
  Axis axis{};
  Response response{};

  [[nodiscard]] bool has_levels() const { return !axis.ticks.empty(); }
  [[nodiscard]] bool has_band() const { return response.lower.size() > 0; }
  [[nodiscard]] Vector lower(Index c) const {
    return (has_band() ? response.lower : response.value).col(c);
  }
  [[nodiscard]] Vector upper(Index c) const {
    return (has_band() ? response.upper : response.value).col(c);
  }

  /// The columns of the response to show: the second of two classes, or those that change most.
  [[nodiscard]] std::vector<int> shown(std::size_t most = kMostClasses) const {
    const Matrix& value = response.value;
    std::vector<int> columns(value.cols());
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::stable_sort(
        columns, {}, [&](int c) { return value.col(c).minCoeff() - value.col(c).maxCoeff(); });
    columns.resize(std::min(columns.size(), most));
    std::ranges::sort(columns);
    return value.cols() == 2 ? std::vector{1} : columns;
  }
};

/// The bands of many classes take sampling, so they get fewer points.
Inputs::Columns vary_smoothly(Effect& effect, const Dataset& train, const TypicalRow& typical) {
  const Index points = train.targets.class_count() > 2 ? 41
                       : train.inputs.dimension() == 1 ? 401
                                                       : 121;
  const Grid grid(train, effect.feature, points, 0);
  effect.axis = grid.axis();
  effect.positions = grid.positions();
  effect.row_positions = grid.positions_of(train);
  for (Index i = 0; i < points; ++i) {
    effect.names.push_back(grid.name(i));
  }
  Inputs::Columns varied = typical.copies(points);
  varied.features.col(effect.feature.position) = grid.values();
  return varied;
}

/// The levels are a feature's commonest categories, or its only two numbers.
Inputs::Columns vary_by_level(Effect& effect, const Dataset& train, const TypicalRow& typical) {
  const Feature& feature = effect.feature;
  Inputs::Columns varied;
  if (feature.is_numeric()) {
    const std::vector<double> values = sorted_values(train, feature);
    varied = typical.copies(2);
    varied.features.col(feature.position) << values.front(), values.back();
    effect.names = {feature.value_text(values.front()), feature.value_text(values.back())};
  } else {
    auto levels = weighted_levels(train, feature.position);
    levels.resize(std::min(levels.size(), kMostLevels));
    std::ranges::transform(levels, std::back_inserter(effect.names),
                           [](const auto& level) { return level.first; });
    varied = typical.copies(std::ssize(levels));
    varied.texts[feature.position].values = effect.names;
  }
  const Index count = std::ssize(effect.names);
  effect.positions = Vector::LinSpaced(count, static_cast<double>(count - 1), 0);
  effect.axis.ticks = {effect.names.rbegin(), effect.names.rend()};
  return varied;
}

/// The targets themselves can be set against a curve only if nothing else tells their rows apart.
bool shows_targets(const Effect& effect, const Dataset& train) {
  return !effect.has_levels() && train.inputs.dimension() == 1 &&
         train.inputs.text_names().empty() && train.targets.kind() == TargetKind::reals &&
         !train.targets.has(TargetColumn::offsets);
}

/// One scale for all the effects, so that their sizes can be compared.
Axis response_axis(const std::vector<Effect>& effects, const Dataset& train, std::string label) {
  const Targets& targets = train.targets;
  if (!targets.classes.empty()) {
    return {std::move(label), false, {-0.05, 1.05}};
  }
  if (shows_targets(effects[0], train)) {
    return {std::move(label)};
  }
  double low = effects[0].response.value(0);
  double high = low;
  for (const Effect& effect : effects) {
    low = std::min({low, effect.lower(0).minCoeff(), effect.response.value.minCoeff()});
    high = std::max({high, effect.upper(0).maxCoeff(), effect.response.value.maxCoeff()});
  }
  if (targets.kind() == TargetKind::counts && !targets.has(TargetColumn::trials) && low > 0 &&
      high > 30 * low) {
    return {std::move(label), true, {low / 1.5, high}};
  }
  const double margin = std::max((high - low) / 16, 1e-6 * std::abs(high) + 1e-300);
  return {std::move(label), false, {low - margin, high + margin}};
}

/// With two classes, the rows of the second are marked at the top.
void add_rug(Figure& figure, const Effect& effect, const Dataset& train) {
  const Vector& x = effect.row_positions;
  const std::vector<Index> rows = marked_rows(train, [&](Index i) { return !std::isnan(x[i]); });
  const Vector sides = train.targets.class_count() == 2 ? Vector(train.targets.values(rows, 0))
                                                        : Vector::Zero(std::ssize(rows));
  figure.add(Mark::rug, {x(rows), sides}, Layer::kBlack);
  if (shows_targets(effect, train)) {
    figure.add(Mark::dots, {x(rows), train.targets.values(rows, 0)}, Layer::kGrey, "training rows");
  }
}

Figure effect_figure(const Effect& effect, const Dataset& train, const Axis& scale) {
  const std::vector<int> shown = effect.shown();
  const bool has_key = train.targets.class_count() > 2;
  Figure figure{brief(effect.feature.name), "", effect.axis, scale};
  for (double place = 0; const int c : shown) {
    const std::string title = has_key ? train.targets.classes[c] : "";
    const int colour = has_key ? c : 0;
    const Vector value = effect.response.value.col(c);
    if (effect.has_levels()) {
      const double shift = 0.7 * (0.5 - (place++ + 0.5) / static_cast<double>(shown.size()));
      figure.add(Mark::x_intervals,
                 {value, effect.positions.array() + shift, effect.lower(c), effect.upper(c)},
                 colour, title);
    } else {
      if (std::ranges::count(effect.shown(kMostBands), c) > 0) {
        figure.add(Mark::band, {effect.positions, effect.lower(c), effect.upper(c)}, colour);
      }
      figure.add(Mark::line, {effect.positions, value}, colour, title);
    }
  }
  if (effect.has_levels()) {
    std::swap(figure.x, figure.y);
  } else {
    add_rug(figure, effect, train);
  }
  return figure;
}

/// Lists every level, or nine evenly spread points of a grid.
ReportTable effect_numbers(const Effect& effect, const Targets& targets, const std::string& label) {
  const bool has_key = targets.class_count() > 2;
  ReportTable table{"effect", "", {brief(effect.feature.name)}, 1};
  for (const int c : effect.shown()) {
    table.header.push_back(has_key ? brief(targets.classes[c]) : label);
  }
  table.header.emplace_back("90% band");
  const auto text = [&](double value) {
    return targets.classes.empty() ? number_text(value) : fmt::format("{:.3f}", value);
  };
  const Index count = effect.positions.size();
  for (Index i = 0; i < count; i += effect.has_levels() ? 1 : count / 8) {
    auto& row = table.rows.emplace_back(1, ReportTable::Entry{brief(effect.names[i])});
    std::string band;
    for (const int c : effect.shown()) {
      row.push_back({text(effect.response.value(i, c))});
      band = fmt::format("{} to {}", text(effect.lower(c)[i]), text(effect.upper(c)[i]));
    }
    row.push_back({effect.has_band() && !has_key ? band : ""});
  }
  return table.trim();
}

std::string effect_caption(const Effect& effect, const Dataset& train, const TypicalRow& typical,
                           bool is_alone) {
  std::string caption = is_alone ? ""
                                 : fmt::format("In the other figures it is held at {}.",
                                               typical.cell_text(effect.feature));
  if (!effect.feature.is_numeric()) {
    if (const std::size_t levels = weighted_levels(train, effect.feature.position).size();
        levels > kMostLevels) {
      caption += fmt::format(" These are the {} commonest of its {} values.", kMostLevels, levels);
    }
  }
  if (train.targets.classes.size() > kMostClasses) {
    caption += fmt::format(" Only the {} classes that change most are shown.", kMostClasses);
  }
  if (train.targets.classes.size() > kMostBands && effect.has_band() && !effect.has_levels()) {
    caption += fmt::format(" The {} classes that change most have bands.", kMostBands);
  }
  return caption;
}

std::string effect_introduction(const Effect& first, const Targets& targets,
                                const TypicalRow& typical) {
  const char* const band =
      !first.has_band() ? "This model gives no bands."
      : targets.classes.empty()
          ? "Bands and bars hold 90% of the model's belief about that mean; single rows scatter "
            "more widely."
          : "Bands and bars hold 90% of the model's belief about that probability.";
  return fmt::format(
      "Each figure shows the {}{} as one column changes.{} {} The strokes along the edge mark "
      "training rows{}.",
      typical.label(), targets.class_count() > 2 ? " of each class" : "", typical.conditions(1),
      band,
      targets.class_count() == 2
          ? fmt::format(", with those of '{}' at the top", brief(targets.classes[1]))
          : "");
}

}  // namespace

Section effect_section(const TypicalRow& typical, const std::vector<Feature>& features,
                       const Context& context) {
  const Dataset& train = typical.train();
  std::vector<Effect> effects;
  for (const Feature& feature : leading(
           features, kMostEffects, [&](const Feature& each) { return variety(train, each) > 1; })) {
    context.progress(fmt::format("report: drawing effect {}", effects.size() + 1));
    Effect& effect = effects.emplace_back(Effect{feature});
    const auto vary =
        feature.is_numeric() && variety(train, feature) > 2 ? vary_smoothly : vary_by_level;
    effect.response = typical.response(vary(effect, train, typical), kLevel, context);
  }
  Section section{"How the main columns act"};
  if (effects.empty()) {
    section.paragraphs = {
        "No column varies as a number, a date or a category, so there is no effect to draw."};
    return section;
  }
  section.paragraphs = {effect_introduction(effects[0], train.targets, typical)};
  const Axis scale = response_axis(effects, train, typical.label());
  for (const Effect& effect : effects) {
    section.exhibits.push_back({effect_figure(effect, train, scale),
                                effect_numbers(effect, train.targets, typical.label())});
    section.exhibits.back().figure.caption =
        effect_caption(effect, train, typical, features.size() == 1);
  }
  return section;
}

}  // namespace gpclab::explanation
