#include "data/moments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace gpclab {

bool equal_up_to_rounding(double a, double b) {
  // Spreadsheets keep 15 digits, and one step in the last of them is up to 45 epsilons.
  constexpr double kRounding = 64 * std::numeric_limits<double>::epsilon();
  const double size = std::max(std::abs(a), std::abs(b));
  const bool exact = a == std::trunc(a) && b == std::trunc(b) && size < 0x1p53;
  return std::abs(a - b) <= (exact ? 0 : kRounding * size);
}

bool varies_only_by_rounding(const VectorView& column) {
  if (column.size() == 0) {
    return false;
  }
  const double low = column.minCoeff<Eigen::PropagateNumbers>();
  const double high = column.maxCoeff<Eigen::PropagateNumbers>();
  return low < high && equal_up_to_rounding(low, high);
}

std::vector<std::string> columns_of_rounding_noise(const Dataset& data) {
  std::vector<std::string> found;
  const auto search = [&](const MatrixView& columns, const std::vector<std::string>& names) {
    for (Index j = 0; j < columns.cols(); ++j) {
      if (varies_only_by_rounding(columns.col(j))) {
        found.push_back(j < std::ssize(names) ? names[j] : fmt::format("y{}", j + 1));
      }
    }
  };
  search(data.inputs.features(), data.inputs.feature_names());
  search(data.targets.values, data.target_names);
  return found;
}

ColumnMoments exact_moments(const MatrixView& columns) {
  // A few columns are centred at a time, so that a large table is not copied.
  constexpr Index kWidth = 2;
  ColumnMoments moments{columns.row(0), Eigen::RowVectorXd(columns.cols())};
  Matrix centred;
  for (Index first = 0; first < columns.cols(); first += kWidth) {
    const auto part = columns.middleCols(first, std::min(kWidth, columns.cols() - first));
    // Subtracting the first row makes a constant column exactly zero, and removes a large offset.
    centred = part.rowwise() - part.row(0);
    const Eigen::RowVectorXd shift = centred.colwise().mean();
    centred.rowwise() -= shift;
    moments.mean.segment(first, part.cols()) += shift;
    moments.sd.segment(first, part.cols()) =
        centred.colwise().blueNorm() / std::sqrt(columns.rows());
  }
  return moments;
}

ColumnMoments column_moments(const MatrixView& features) {
  ColumnMoments moments = exact_moments(features);
  for (Index j = 0; j < features.cols(); ++j) {
    if (varies_only_by_rounding(features.col(j))) {
      moments.sd[j] = 0;
    }
  }
  return moments;
}

ColumnMoments column_moments(const MatrixView& features, const Vector& weights) {
  std::vector<Index> rows;
  for (Index row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) {
      rows.push_back(row);
    }
  }
  if (rows.empty()) {
    return column_moments(features);
  }
  const Vector shares = weights(rows) / weights.sum();
  const Vector roots = shares.cwiseSqrt();
  ColumnMoments moments{features.row(rows[0]), Eigen::RowVectorXd::Zero(features.cols())};
  for (Index j = 0; j < features.cols(); ++j) {
    Vector column = features.col(j)(rows);
    if (!varies_only_by_rounding(column)) {
      column.array() -= moments.mean[j];
      const double shift = column.dot(shares);
      moments.mean[j] += shift;
      moments.sd[j] = Vector(roots.array() * (column.array() - shift)).blueNorm();
    }
  }
  return moments;
}

ColumnMoments robust_moments(const MatrixView& columns, const Vector& weights) {
  const auto median = [&](const Vector& values) {
    std::vector<Index> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index row) { return values[row]; });
    double left = (weights.size() > 0 ? weights.sum() : static_cast<double>(values.size())) / 2;
    const auto middle = std::ranges::find_if(
        order, [&](Index row) { return (left -= weights.size() > 0 ? weights[row] : 1) <= 0; });
    return values[*middle];
  };
  ColumnMoments moments = column_moments(columns, weights);
  for (Index j = 0; j < columns.cols(); ++j) {
    moments.mean[j] = median(columns.col(j));
    const double distance = median((columns.col(j).array() - moments.mean[j]).abs());
    moments.sd[j] = distance > 0 && moments.sd[j] > 0 ? 1.4826 * distance : moments.sd[j];
  }
  return moments;
}

Standardizer::Standardizer(const Inputs& train) {
  const ColumnMoments moments = column_moments(train.features());
  mean_ = moments.mean;
  scale_ = (moments.sd.array() > 0).select(moments.sd, 1);
}

Inputs Standardizer::operator()(const Inputs& inputs) const {
  return inputs.with_features((inputs.features().rowwise() - mean_).array().rowwise() /
                              scale_.array());
}

}  // namespace gpclab
