#include "study/fit/typical_input.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace gpclab {
namespace {

/// Returns the first row's value if no row with weight has one.
double weighted_median(const VectorView& column, const Targets& targets) {
  std::vector<std::pair<double, double>> rows;
  double excess = 0;
  for (Index i = 0; i < column.size(); ++i) {
    if (targets.weight(i) > 0 && !std::isnan(column[i])) {
      rows.emplace_back(column[i], targets.weight(i));
      excess -= targets.weight(i) / 2;
    }
  }
  std::sort(rows.begin(), rows.end());
  const auto middle =
      std::ranges::find_if(rows, [&](const auto& row) { return (excess += row.second) >= 0; });
  return middle != rows.end() ? middle->first : column[0];
}

}  // namespace

std::vector<std::pair<std::string, double>> weighted_levels(const Dataset& train, Index column) {
  std::map<std::string, double> weights;
  for (Index i = 0; const std::string& cell : train.inputs.text(column)) {
    if (const double weight = train.targets.weight(i++); weight > 0 && !cell.empty()) {
      weights[cell] += weight;
    }
  }
  std::vector<std::pair<std::string, double>> levels(weights.begin(), weights.end());
  std::ranges::stable_sort(levels, std::greater(), &std::pair<std::string, double>::second);
  return levels;
}

Inputs typical_input(const Dataset& train) {
  Inputs::Columns typical = copies_of(train.inputs.slice(0, 1), 1);
  for (Index j = 0; j < train.inputs.dimension(); ++j) {
    typical.features(0, j) = weighted_median(train.inputs.features().col(j), train.targets);
  }
  for (Index column = 0; column < std::ssize(typical.texts); ++column) {
    if (const auto levels = weighted_levels(train, column); !levels.empty()) {
      typical.texts[column].values = {levels[0].first};
    }
  }
  return Inputs(std::move(typical));
}

Inputs::Columns copies_of(const Inputs& input, Index count) {
  Inputs::Columns columns{
      input.features().replicate(count, 1), input.feature_names(), {}, std::vector<Index>(count)};
  std::iota(columns.ids.begin(), columns.ids.end(), -count);
  for (const std::string& name : input.text_names()) {
    const std::string& cell = input.text(std::ssize(columns.texts))[0];
    columns.texts.push_back({name, std::vector(count, cell)});
  }
  return columns;
}

}  // namespace gpclab
