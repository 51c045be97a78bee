#include "numerics/blas.hpp"

#include <cblas.h>

#include <algorithm>
#include <stdexcept>

#include "numerics/blas_buffers.hpp"

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

// These are LAPACK's Fortran entry points. The trailing arguments give the lengths of the strings.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dpotrf_(const char* uplo, const blasint* n, double* a, const blasint* lda, blasint* info,
             std::size_t);
void spotrf_(const char* uplo, const blasint* n, float* a, const blasint* lda, blasint* info,
             std::size_t);
void dpstrf_(const char* uplo, const blasint* n, double* a, const blasint* lda, blasint* pivots,
             blasint* rank, const double* tolerance, double* work, blasint* info, std::size_t);
void dlauum_(const char* uplo, const blasint* n, double* a, const blasint* lda, blasint* info,
             std::size_t);
void slauum_(const char* uplo, const blasint* n, float* a, const blasint* lda, blasint* info,
             std::size_t);
void strtri_(const char* uplo, const char* diag, const blasint* n, float* a, const blasint* lda,
             blasint* info, std::size_t, std::size_t);
void dtrtri_(const char* uplo, const char* diag, const blasint* n, double* a, const blasint* lda,
             blasint* info, std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

// As it loads, OpenBLAS starts a thread with a buffer of its own for each core, unless
// OPENBLAS_NUM_THREADS is 1. The linker sends its reading of that variable here.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] int __wrap_openblas_num_threads_env() { return 1; }

namespace gpclab::blas {
namespace {

// Called from several threads, the serial flavour gives wrong products and the OpenMP flavour
// varying ones. The pthread flavour is right, once it is kept from starting threads of its own.
void ensure_single_threaded() {
  [[maybe_unused]] static const bool checked = [] {
    if (openblas_get_parallel() != OPENBLAS_THREAD) {
      throw std::runtime_error(
          "the OpenBLAS in use is not the pthread flavour, the only one that is safe here; install "
          "libopenblas0-pthread (found: " +
          std::string(openblas_get_config()) + ")");
    }
    return true;
  }();
  // Where the build had to take a shared OpenBLAS, its other users may have raised the number.
  if (openblas_get_num_threads() != 1) {
    openblas_set_num_threads(1);
  }
}

/// Sets up the state that a BLAS call needs, and flushes subnormal numbers to zero during the call.
/// Short length scales fill a factorisation with them, and each costs a hundred cycles or more.
class Call {
 public:
  Call() {
    ensure_single_threaded();
#ifdef __SSE2__
    _mm_setcsr(control_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
#ifdef __SSE2__
  ~Call() { _mm_setcsr(control_); }
#endif

 private:
  BufferClaim buffer_;
#ifdef __SSE2__
  unsigned control_ = _mm_getcsr();
#endif
};

blasint size(Index count) { return static_cast<blasint>(count); }

blasint stride(const auto& matrix) { return size(std::max<Index>(matrix.outerStride(), 1)); }

CBLAS_TRANSPOSE flag(Use use) { return use == Use::plain ? CblasNoTrans : CblasTrans; }

CBLAS_SIDE flag(Side side) { return side == Side::left ? CblasLeft : CblasRight; }

blasint inner_size(const auto& a, Use use) { return size(use == Use::plain ? a.cols() : a.rows()); }

/// Of a routine's two forms, returns the one for this precision.
template <class Scalar>
auto routine(auto for_float, auto for_double) {
  if constexpr (std::is_same_v<Scalar, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

thread_local double operations_done = 0;

/// Counts that many operations for each entry of a result with several columns.
void count(const auto& result, Index each) {
  constexpr double kWeight = static_cast<double>(sizeof(*result.data())) / sizeof(double);
  operations_done += result.cols() > 1 ? kWeight * static_cast<double>(result.size() * each) : 0;
}

}  // namespace

std::string description() {
  ensure_single_threaded();
  return openblas_get_config();
}

std::string kernels() {
  ensure_single_threaded();
  return openblas_get_corename();
}

double operations() { return operations_done; }

template <class Scalar>
void Routines<Scalar>::gemm(Scalar alpha, const View& a, Use use_a, const View& b, Use use_b,
                            Scalar beta, Span c) {
  const Call call;
  count(c, 2 * Index{inner_size(a, use_a)});
  // For one column, dgemm would spend most of its time repacking A.
  if (c.cols() == 1 && a.size() > 0) {
    routine<Scalar>(cblas_sgemv, cblas_dgemv)(
        CblasColMajor, flag(use_a), size(a.rows()), size(a.cols()), alpha, a.data(), stride(a),
        b.data(), use_b == Use::plain ? 1 : stride(b), beta, c.data(), 1);
    return;
  }
  routine<Scalar>(cblas_sgemm, cblas_dgemm)(
      CblasColMajor, flag(use_a), flag(use_b), size(c.rows()), size(c.cols()), inner_size(a, use_a),
      alpha, a.data(), stride(a), b.data(), stride(b), beta, c.data(), stride(c));
}

template <class Scalar>
void Routines<Scalar>::symm(const View& lower, const View& b, Span c) {
  const Call call;
  count(c, 2 * lower.rows());
  routine<Scalar>(cblas_ssymm, cblas_dsymm)(CblasColMajor, CblasLeft, CblasLower, size(c.rows()),
                                            size(c.cols()), 1, lower.data(), stride(lower),
                                            b.data(), stride(b), 0, c.data(), stride(c));
}

template <class Scalar>
void Routines<Scalar>::syrk(Scalar alpha, const View& a, Use use, Span c) {
  const Call call;
  count(c, inner_size(a, use));
  routine<Scalar>(cblas_ssyrk, cblas_dsyrk)(CblasColMajor, CblasLower, flag(use), size(c.rows()),
                                            inner_size(a, use), alpha, a.data(), stride(a), 1,
                                            c.data(), stride(c));
}

template <class Scalar>
void Routines<Scalar>::trmm(Scalar alpha, Side side, const View& lower, Use use, Span b) {
  const Call call;
  count(b, lower.rows());
  routine<Scalar>(cblas_strmm, cblas_dtrmm)(CblasColMajor, flag(side), CblasLower, flag(use),
                                            CblasNonUnit, size(b.rows()), size(b.cols()), alpha,
                                            lower.data(), stride(lower), b.data(), stride(b));
}

template <class Scalar>
void Routines<Scalar>::trsm(Side side, const View& lower, Use use, Span b) {
  const Call call;
  count(b, lower.rows());
  if (side == Side::left && b.cols() == 1) {
    routine<Scalar>(cblas_strsv, cblas_dtrsv)(CblasColMajor, CblasLower, flag(use), CblasNonUnit,
                                              size(b.rows()), lower.data(), stride(lower), b.data(),
                                              1);
  } else {
    routine<Scalar>(cblas_strsm, cblas_dtrsm)(CblasColMajor, flag(side), CblasLower, flag(use),
                                              CblasNonUnit, size(b.rows()), size(b.cols()), 1,
                                              lower.data(), stride(lower), b.data(), stride(b));
  }
}

template <class Scalar>
bool Routines<Scalar>::potrf(Span a) {
  const Call call;
  const blasint n = size(a.rows());
  const blasint lda = stride(a);
  blasint info = 0;
  routine<Scalar>(spotrf_, dpotrf_)("L", &n, a.data(), &lda, &info, 1);
  return info == 0 && a.diagonal().allFinite();  // A NaN passes LAPACK's test of the pivot.
}

template <class Scalar>
void Routines<Scalar>::trtri(Span lower) {
  const Call call;
  const blasint n = size(lower.rows());
  const blasint lda = stride(lower);
  blasint info = 0;
  routine<Scalar>(strtri_, dtrtri_)("L", "N", &n, lower.data(), &lda, &info, 1, 1);
  if (info != 0) {
    throw std::invalid_argument("a triangular matrix with a zero on its diagonal has no inverse");
  }
}

template <class Scalar>
void Routines<Scalar>::lauum(Span lower) {
  const Call call;
  const blasint n = size(lower.rows());
  const blasint lda = stride(lower);
  blasint info = 0;
  routine<Scalar>(slauum_, dlauum_)("L", &n, lower.data(), &lda, &info, 1);
}

template struct Routines<float>;
template struct Routines<double>;

Index pstrf(MatrixSpan a, double tolerance, std::vector<Index>& order) {
  const Call call;
  const blasint n = size(a.rows());
  const blasint lda = stride(a);
  std::vector<blasint> pivots(n);
  Vector work(2 * a.rows());
  blasint rank = 0;
  blasint info = 0;
  dpstrf_("L", &n, a.data(), &lda, pivots.data(), &rank, &tolerance, work.data(), &info, 1);
  order.resize(pivots.size());
  std::ranges::transform(pivots, order.begin(), [](blasint from_one) { return from_one - 1; });
  return rank;
}

}  // namespace gpclab::blas
