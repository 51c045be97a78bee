// Columns that are constant, exactly or up to rounding.
#pragma once

#include "gpclab/data/dataset.hpp"

namespace gpclab {

/// Whether the two are equal, or differ by no more than the last of 15 digits. Whole numbers below
/// 2^53 are never rounded, so any difference between them is real.
bool equal_up_to_rounding(double a, double b);

/// Whether the column's numbers differ, but only by rounding. NaN is passed over.
bool varies_only_by_rounding(const VectorView& column);

/// The names of the features and real targets that do.
std::vector<std::string> columns_of_rounding_noise(const Dataset& data);

/// Like column_moments, but rounding counts as spread.
ColumnMoments exact_moments(const MatrixView& columns);

}  // namespace gpclab
