// The dense types that cross every interface. All are column-major and dynamically sized.
#pragma once

#include <Eigen/Core>

namespace gpclab {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Array = Eigen::ArrayXd;
using Matrix = Eigen::MatrixXd;

// A view reads a matrix or a block of one without copying; a span may also write to it.
using VectorView = Eigen::Ref<const Vector>;
using MatrixView = Eigen::Ref<const Matrix>;
using VectorSpan = Eigen::Ref<Vector>;
using MatrixSpan = Eigen::Ref<Matrix>;

/// An uninitialised matrix, on huge pages if it is large: first touching an n x n matrix through
/// ordinary pages can cost more than filling it with kernel values.
Matrix allocate(Index rows, Index columns);

}  // namespace gpclab
