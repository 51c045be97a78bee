// The operations of gpclab/numerics/linalg.hpp, in single or double precision.
#pragma once

#include "gpclab/base/parallel.hpp"
#include "numerics/blas.hpp"

namespace gpclab {

/// Each function does what its namesake does there. Those of Symmetric take its lower triangle.
template <class Scalar>
struct Tiled {
  using Blas = blas::Routines<Scalar>;
  using View = Eigen::Ref<const MatrixOf<Scalar>>;
  using Span = Eigen::Ref<MatrixOf<Scalar>>;

  static MatrixOf<Scalar> allocate(Index rows, Index columns);
  static MatrixOf<Scalar> copy_lower(const View& a);

  static void multiply(Scalar alpha, const View& a, Use use_a, const View& b, Use use_b,
                       Scalar beta, Span c);
  static void rank_update(Scalar alpha, const View& a, Use use, Span c);
  static void multiply_triangular(Side side, const View& lower, Use use, Span b);
  static void solve_triangular(Side side, const View& lower, Use use, Span b);
  [[nodiscard]] static bool factorize(Span a);
  static void invert_triangular(Span lower);
  static void square_triangular(Span lower);

  /// The sums are in double precision, whatever the entries are.
  static Vector times_vector(const View& lower, const VectorView& x);
  static MatrixOf<Scalar> times(const View& lower, const View& x);
  static void add_outer_products(Span lower, const View& a, const VectorOf<Scalar>& weights);
  static MatrixOf<Scalar> columns(const View& lower, Index begin, Index count);
};

extern template struct Tiled<float>;
extern template struct Tiled<double>;

/// Calls job(j, the part of column j on and below the diagonal) for every column, in parallel.
void for_each_lower_column(auto& lower, const auto& job) {
  const Index n = lower.rows();
  parallel_blocks(n, 256, [&](Index begin, Index count) {
    for (Index j = begin; j < begin + count; ++j) {
      job(j, lower.col(j).tail(n - j));
    }
  });
}

}  // namespace gpclab
