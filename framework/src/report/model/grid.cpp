#include "report/model/grid.hpp"

#include <fmt/format.h>

#include "report/model/calendar.hpp"

namespace gpclab::explanation {

Grid::Grid(const Dataset& train, Feature feature, Index points, double tail)
    : feature_(std::move(feature)) {
  const std::vector<double> all = sorted_values(train, feature_);
  const auto cut = static_cast<std::ptrdiff_t>(tail * static_cast<double>(all.size()));
  const bool can_cut = all.begin()[cut] < all.rbegin()[cut];
  const double low = all.begin()[can_cut ? cut : 0];
  const double high = all.rbegin()[can_cut ? cut : 0];
  is_logarithmic_ = feature_.kind == Feature::Kind::number && low > 0 && high >= 20 * low &&
                    all[all.size() / 2] - low < (high - low) / 10;
  positions_ = Vector::LinSpaced(points, position(low), position(high));
  // Rounding must not carry a value beyond the range that a kernel accepts.
  values_ = (is_logarithmic_ ? Vector(positions_.array().exp()) : positions_)
                .cwiseMax(low)
                .cwiseMin(high);
}

Grid Grid::even(const Dataset& train, Feature feature, Index points) {
  Grid grid(train, std::move(feature), points, 0);
  grid.is_logarithmic_ = false;
  grid.values_ = Vector::LinSpaced(points, grid.values_[0], grid.values_[points - 1]).eval();
  grid.positions_ = grid.values_;
  return grid;
}

Vector Grid::positions_of(const Dataset& train) const {
  return train.inputs.features().col(feature_.position).unaryExpr([&](double value) {
    return position(value);
  });
}

std::string Grid::name(Index point) const {
  const double span = values_.maxCoeff() - values_[0];
  if (feature_.kind == Feature::Kind::date) {
    return date_text(span > 30 ? std::round(values_[point]) : values_[point]);
  }
  return std::abs(values_[0]) > 20 * span ? fmt::format("{:.12g}", values_[point])
                                          : number_text(values_[point]);
}

Axis Grid::axis() const {
  Axis axis{feature_.name, false, {positions_[0], positions_.maxCoeff()}};
  if (feature_.kind == Feature::Kind::date) {
    axis.named_values = date_ticks(axis.range[0], axis.range[1]);
  } else if (is_logarithmic_) {
    const double low = std::log10(values_[0]);
    const double high = std::log10(values_.maxCoeff());
    const double step = std::ceil((high - low) / 4);
    for (double power = std::floor(low); power <= high; power += step) {
      for (const double factor : high - low < 2.3 ? std::vector{1.0, 3.0} : std::vector{1.0}) {
        const double value = factor * std::pow(10, power);
        axis.named_values.emplace_back(position(value), fmt::format("{:g}", value));
      }
    }
  }
  return axis;
}

}  // namespace gpclab::explanation
