// Single-threaded calls into OpenBLAS. No other file names a BLAS or LAPACK routine.
#pragma once

#include <string>

#include "gpclab/numerics/linalg.hpp"

namespace gpclab {

template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
template <class Scalar>
using VectorOf = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

namespace blas {

/// Returns the library's version, its build options and the kernels that it chose for this
/// processor. Like every function here, it throws unless the library is the pthread flavour.
std::string description();
/// Returns the name of the kernels that the library chose for this processor.
std::string kernels();

/// The operations that this thread has done in products and solves with several columns. One in
/// single precision counts as a half.
double operations();

/// `Scalar` is float or double.
template <class Scalar>
struct Routines {
  using View = Eigen::Ref<const MatrixOf<Scalar>>;
  using Span = Eigen::Ref<MatrixOf<Scalar>>;

  static void gemm(Scalar alpha, const View& a, Use use_a, const View& b, Use use_b, Scalar beta,
                   Span c);
  static void symm(const View& lower, const View& b, Span c);
  static void syrk(Scalar alpha, const View& a, Use use, Span c);
  static void trmm(Scalar alpha, Side side, const View& lower, Use use, Span b);
  static void trsm(Side side, const View& lower, Use use, Span b);
  [[nodiscard]] static bool potrf(Span a);
  static void trtri(Span lower);
  static void lauum(Span lower);
};

extern template struct Routines<float>;
extern template struct Routines<double>;

/// Returns the rank, and fills `order` with the rows in pivot order.
Index pstrf(MatrixSpan a, double tolerance, std::vector<Index>& order);

}  // namespace blas
}  // namespace gpclab
