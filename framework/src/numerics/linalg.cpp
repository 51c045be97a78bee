// The public linear algebra, which is that of tiled.cpp in double precision.
#include "gpclab/numerics/linalg.hpp"

#include "gpclab/base/parallel.hpp"
#include "numerics/tiled.hpp"

namespace gpclab {

void multiply(double alpha, const MatrixView& a, Use use_a, const MatrixView& b, Use use_b,
              double beta, MatrixSpan c) {
  Tiled<double>::multiply(alpha, a, use_a, b, use_b, beta, c);
}

Matrix product(const MatrixView& a, Use use_a, const MatrixView& b, Use use_b) {
  Matrix c = allocate(use_a == Use::plain ? a.rows() : a.cols(),
                      use_b == Use::plain ? b.cols() : b.rows());
  multiply(1, a, use_a, b, use_b, 0, c);
  return c;
}

void rank_update(double alpha, const MatrixView& a, Use use, MatrixSpan c) {
  Tiled<double>::rank_update(alpha, a, use, c);
}

void multiply_triangular(Side side, const MatrixView& lower, Use use, MatrixSpan b) {
  Tiled<double>::multiply_triangular(side, lower, use, b);
}

void solve_triangular(Side side, const MatrixView& lower, Use use, MatrixSpan b) {
  Tiled<double>::solve_triangular(side, lower, use, b);
}

bool factorize(MatrixSpan a) { return Tiled<double>::factorize(a); }

void invert_triangular(MatrixSpan lower) { Tiled<double>::invert_triangular(lower); }

void square_triangular(MatrixSpan lower) { Tiled<double>::square_triangular(lower); }

PivotedCholesky factorize_pivoted(Symmetric a, double negligible) {
  std::vector<Index> order;
  const Index rank = blas::pstrf(a.lower, negligible, order);
  Matrix root = Matrix::Zero(a.size(), rank);
  for (Index j = 0; j < rank; ++j) {
    for (Index i = j; i < a.size(); ++i) {
      root(order[i], j) = a.lower(i, j);
    }
  }
  order.resize(rank);
  return {std::move(root), std::move(order)};
}

Matrix copy_lower(const MatrixView& a) { return Tiled<double>::copy_lower(a); }

Vector Symmetric::operator*(const VectorView& x) const {
  return Tiled<double>::times_vector(lower, x);
}

Matrix Symmetric::times(const MatrixView& x) const {
  return x.cols() == 1 ? Matrix(*this * x.col(0)) : Tiled<double>::times(lower, x);
}

void Symmetric::add_outer_products(const MatrixView& a, const VectorView& weights) {
  Tiled<double>::add_outer_products(lower, a, weights);
}

Matrix Symmetric::dense() const {
  Matrix both = allocate(size(), size());
  parallel_blocks(size(), 64, [&](Index begin, Index count) {
    both.middleCols(begin, count) = columns(begin, count);
  });
  return both;
}

Matrix Symmetric::columns(Index begin, Index count) const {
  return Tiled<double>::columns(lower, begin, count);
}

std::optional<Cholesky> Cholesky::of(Symmetric a) {
  if (!factorize(a.lower)) {
    return std::nullopt;
  }
  return Cholesky(std::move(a.lower));
}

double Cholesky::log_determinant() const { return 2 * lower_.diagonal().array().log().sum(); }

Matrix Cholesky::solve(Matrix b) const {
  solve_triangular(Side::left, lower_, Use::plain, b);
  solve_triangular(Side::left, lower_, Use::transposed, b);
  return b;
}

Symmetric Cholesky::inverse() const {
  Symmetric inverse{copy_lower(lower_)};
  invert_triangular(inverse.lower);
  square_triangular(inverse.lower);
  return inverse;
}

}  // namespace gpclab
