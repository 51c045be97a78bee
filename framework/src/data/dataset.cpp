#include "gpclab/data/dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/text.hpp"

namespace gpclab {

Vector Targets::counts() const {
  Vector counts = Vector::Zero(class_count());
  for (Index row = 0; row < size(); ++row) {
    ++counts[label(row)];
  }
  return counts;
}

std::string Dataset::target_text() const {
  if (targets.classes.empty()) {
    return fmt::format("'{}' {} real values", fmt::join(target_names, "', '"),
                       target_names.size() > 1 ? "hold" : "holds");
  }
  return fmt::format("'{}' has {} classes: {}", list_names(target_names), targets.class_count(),
                     list_names(targets.classes, 12));
}

Dataset Dataset::select(std::span<const Index> rows) const {
  return {inputs.select(rows),
          {targets.values(rows, Eigen::seqN(0, targets.values.cols())), targets.classes},
          target_names,
          origin};
}

ColumnMoments column_moments(const MatrixView& features) {
  // Measured from the first row, a constant column is exactly zero and a large offset is gone.
  Matrix centred = features.rowwise() - features.row(0);
  const Eigen::RowVectorXd shift = centred.colwise().mean();
  centred.rowwise() -= shift;
  return {features.row(0) + shift, centred.colwise().blueNorm() / std::sqrt(features.rows())};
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
