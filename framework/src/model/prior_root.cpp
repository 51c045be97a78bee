// One pivot at a time, the factor would be read from memory r times. So each round takes many: it
// factorises the remainder on a sample of the rows, and extends those columns to all rows by matrix
// products. As in threshold pivoting, a pivot within a fixed factor of the largest is good enough.
#include <algorithm>

#include "gpclab/model/prior.hpp"

namespace gpclab {
namespace {

constexpr double kPivotThreshold = 1.0 / 16;
constexpr Index kCandidates = 96;

/// The row with the largest variance left, and an even sample of those above `floor`.
std::vector<Index> pivot_candidates(const Vector& left, double floor) {
  std::vector<Index> rows(1);
  left.maxCoeff(rows.data());
  const Index stride = 1 + (left.array() > floor).count() / kCandidates;
  for (Index row = 0, seen = 0; row < left.size(); ++row) {
    if (left[row] > floor && seen++ % stride == 0 && row != rows[0]) {
      rows.push_back(row);
    }
  }
  return rows;
}

Matrix rows_at(const MatrixView& a, const std::vector<Index>& rows) {
  return Matrix::NullaryExpr(std::ssize(rows), a.cols(),
                             [&](Index i, Index j) { return a(rows[i], j); });
}

}  // namespace

std::optional<PivotedCholesky> Prior::root(const Inputs& inputs, Index most,
                                           Vector& left_out) const {
  left_out = variance(inputs);
  const double negligible = kNumericalRank * left_out.maxCoeff();
  PivotedCholesky factor{Matrix(inputs.size(), 0), {}};
  auto& [root, pivots] = factor;
  while (left_out.maxCoeff() > negligible) {
    const double floor = std::max(kPivotThreshold * left_out.maxCoeff(), negligible);
    const std::vector<Index> rows = pivot_candidates(left_out, floor);
    Symmetric remainder = gram(inputs.select(rows));
    rank_update(-1, rows_at(root, rows), Use::plain, remainder.lower);
    // Half, so that rounding cannot disqualify the best of them.
    const PivotedCholesky local = factorize_pivoted(std::move(remainder), floor / 2);
    const Index count = local.root.cols();
    if (count == 0 || root.cols() + count > most) {
      return std::nullopt;
    }

    std::vector<Index> chosen(count);
    std::ranges::transform(local.pivots, chosen.begin(), [&](Index k) { return rows[k]; });
    const Matrix lower = rows_at(local.root, local.pivots);
    Matrix columns = cross(inputs, inputs.select(chosen));
    multiply(-1, root, Use::plain, rows_at(root, chosen), Use::transposed, 1, columns);
    solve_triangular(Side::right, lower, Use::transposed, columns);
    for (const Index earlier : pivots) {
      columns.row(earlier).setZero();
    }
    for (Index k = 0; k < count; ++k) {
      columns.row(pivots.emplace_back(chosen[k])) = lower.row(k);
    }
    for (Index k = 0; k < count; ++k) {
      left_out -= columns.col(k).cwiseAbs2();
    }
    root.conservativeResize(Eigen::NoChange, root.cols() + count);
    root.rightCols(count) = columns;
  }
  // A remainder that is negative beyond rounding belongs to a matrix that is no covariance.
  if (pivots.empty() || left_out.minCoeff() < -100 * negligible) {
    return std::nullopt;
  }
  return factor;
}

}  // namespace gpclab
