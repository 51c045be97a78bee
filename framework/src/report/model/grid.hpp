// The values of a feature at which a figure shows predictions.
#pragma once

#include <cmath>

#include "report/figures/figure.hpp"
#include "report/model/features.hpp"

namespace gpclab::explanation {

/// Evenly spread values of a numeric feature. They are even in their logarithms if most of the rows
/// would otherwise crowd the low end. Positions on the axis are then those logarithms, since
/// gnuplot cannot shade a map on a logarithmic axis.
class Grid {
 public:
  /// It spans all of the feature's values but this share at each end.
  Grid(const Dataset& train, Feature feature, Index points, double tail);
  /// Spans all the values, and is never logarithmic, as suits a coordinate.
  static Grid even(const Dataset& train, Feature feature, Index points);

  [[nodiscard]] const Feature& feature() const { return feature_; }
  [[nodiscard]] const Vector& values() const { return values_; }
  [[nodiscard]] const Vector& positions() const { return positions_; }
  /// The position of each training row, which is NaN if its cell is missing.
  [[nodiscard]] Vector positions_of(const Dataset& train) const;

  /// Writes one of the values for a reader.
  [[nodiscard]] std::string name(Index point) const;

  [[nodiscard]] Axis axis() const;

 private:
  [[nodiscard]] double position(double value) const {
    return is_logarithmic_ ? std::log(value) : value;
  }

  Feature feature_;
  bool is_logarithmic_;
  Vector positions_;
  Vector values_;
};

}  // namespace gpclab::explanation
