#include "report/model/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "data/identifiers.hpp"
#include "report/figures/gnuplot.hpp"
#include "report/model/calendar.hpp"
#include "study/fit/typical_input.hpp"

namespace gpclab::explanation {

std::string Feature::value_text(double value) const {
  if (std::isnan(value)) {
    return "missing";
  }
  return kind == Kind::date ? date_text(value) : fmt::format("{:.7g}", value);
}

std::string Feature::cell_text(const Inputs& inputs, Index row) const {
  if (is_numeric()) {
    return value_text(inputs.features()(row, position));
  }
  const std::string& cell = inputs.text(position)[row];
  return cell.empty() ? "missing" : brief(cell);
}

std::vector<Feature> features_of(const Dataset& train) {
  std::vector<Feature> features;
  for (const std::string& name : train.inputs.feature_names()) {
    const bool is_date = train.origin && std::ranges::count(train.origin->dates, name) > 0;
    features.push_back(
        {name, is_date ? Feature::Kind::date : Feature::Kind::number, std::ssize(features)});
  }
  for (Index position = 0; const std::string& name : train.inputs.text_names()) {
    Feature& feature = features.emplace_back(Feature{name, Feature::Kind::category, position++});
    if (identifies_rows(std::ssize(weighted_levels(train, feature.position)), train.size())) {
      feature.kind = Feature::Kind::text;
    }
  }
  return features;
}

std::vector<double> sorted_values(const Dataset& train, const Feature& feature) {
  std::vector<double> values;
  for (Index i = 0; const double value : Vector(train.inputs.features().col(feature.position))) {
    if (train.targets.weight(i++) > 0 && !std::isnan(value)) {
      values.push_back(value);
    }
  }
  std::sort(values.begin(), values.end());
  return values;
}

Index variety(const Dataset& train, const Feature& feature) {
  if (!feature.is_numeric()) {
    return feature.kind == Feature::Kind::text
               ? 0
               : std::min<Index>(std::ssize(weighted_levels(train, feature.position)), 3);
  }
  const MatrixView features = train.inputs.features();
  std::set<double> values;
  for (Index i = 0; i < train.size() && values.size() < 3; ++i) {
    if (train.targets.weight(i) > 0 && !std::isnan(features(i, feature.position))) {
      values.insert(features(i, feature.position));
    }
  }
  return std::ssize(values);
}

std::vector<Feature> leading(const std::vector<Feature>& features, std::size_t most,
                             const std::function<bool(const Feature&)>& test) {
  std::vector<Feature> chosen;
  std::ranges::copy_if(features, std::back_inserter(chosen), [&](const Feature& feature) {
    return chosen.size() < most && test(feature);
  });
  return chosen;
}

std::vector<Index> marked_rows(const Dataset& train, const std::function<bool(Index)>& test) {
  std::vector<Index> rows;
  for (Index i = 0; i < train.size(); i += 1 + train.size() / 600) {
    if (train.targets.weight(i) > 0 && test(i)) {
      rows.push_back(i);
    }
  }
  return rows;
}

Inputs::Columns columns_of(const Inputs& inputs) {
  Inputs::Columns columns{
      inputs.features(), inputs.feature_names(), {}, {inputs.ids().begin(), inputs.ids().end()}};
  for (const std::string& name : inputs.text_names()) {
    const auto cells = inputs.text(std::ssize(columns.texts));
    columns.texts.push_back({name, {cells.begin(), cells.end()}});
  }
  return columns;
}

std::string number_text(double value) {
  return std::abs(value) >= 1e3 && std::abs(value) < 1e10 ? fmt::format("{:.0f}", value)
                                                          : fmt::format("{:.4g}", value);
}

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string brief(const std::string& text) { return shortened(text, 40); }

}  // namespace gpclab::explanation
