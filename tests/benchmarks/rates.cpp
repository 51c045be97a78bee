// How much of the matrix-product rate the other methods reach, on one thread. Their operations are
// counted by standing between the library and BLAS, so work outside BLAS adds only to the time.
//
//   benchmark_rates [softmax] [logit] [variational] [sparse] [hmc]
#include <cblas.h>
#include <dlfcn.h>

#include "workload.hpp"

namespace {

double operations = 0;

/// Counts, and passes the call on to the real routine.
template <auto Routine>
void forward(const char* name, double count, auto... arguments) {
  static const auto real = reinterpret_cast<decltype(Routine)>(dlsym(RTLD_NEXT, name));
  operations += count;
  real(arguments...);
}

double triangular(CBLAS_SIDE side, double m, double n) {
  return m * n * (side == CblasLeft ? m : n);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

void cblas_dgemm(CBLAS_ORDER order, CBLAS_TRANSPOSE use_a, CBLAS_TRANSPOSE use_b, blasint m,
                 blasint n, blasint k, double alpha, const double* a, blasint lda, const double* b,
                 blasint ldb, double beta, double* c, blasint ldc) {
  forward<cblas_dgemm>(__func__, 2.0 * m * n * k, order, use_a, use_b, m, n, k, alpha, a, lda, b,
                       ldb, beta, c, ldc);
}

void cblas_dsyrk(CBLAS_ORDER order, CBLAS_UPLO half, CBLAS_TRANSPOSE use, blasint n, blasint k,
                 double alpha, const double* a, blasint lda, double beta, double* c, blasint ldc) {
  forward<cblas_dsyrk>(__func__, 1.0 * n * n * k, order, half, use, n, k, alpha, a, lda, beta, c,
                       ldc);
}

void cblas_dtrmm(CBLAS_ORDER order, CBLAS_SIDE side, CBLAS_UPLO half, CBLAS_TRANSPOSE use,
                 CBLAS_DIAG unit, blasint m, blasint n, double alpha, const double* a, blasint lda,
                 double* b, blasint ldb) {
  forward<cblas_dtrmm>(__func__, triangular(side, m, n), order, side, half, use, unit, m, n, alpha,
                       a, lda, b, ldb);
}

void cblas_dtrsm(CBLAS_ORDER order, CBLAS_SIDE side, CBLAS_UPLO half, CBLAS_TRANSPOSE use,
                 CBLAS_DIAG unit, blasint m, blasint n, double alpha, const double* a, blasint lda,
                 double* b, blasint ldb) {
  forward<cblas_dtrsm>(__func__, triangular(side, m, n), order, side, half, use, unit, m, n, alpha,
                       a, lda, b, ldb);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace gpclab::benchmarks {
namespace {

/// Each class is shifted along a feature of its own.
Dataset four_classes(Index rows) {
  Matrix features = RandomStream(1).normals(rows, 16);
  Vector labels(rows);
  for (Index row = 0; row < rows; ++row) {
    features(row, row % 4) += 2;
    labels[row] = static_cast<double>(row % 4);
  }
  return {Inputs(features), {labels, {"a", "b", "c", "d"}}, {"label"}};
}

void measure(const Recipe& recipe, const Dataset& data) {
  std::vector<double> products;
  std::vector<double> fits;
  for (int round = 0; round < 3; ++round) {
    products.push_back(product_rate(1000));
    operations = 0;
    fits.push_back(seconds([&] { std::ignore = recipe.fit({data, true}); }));
  }
  fmt::print("{:<46}{:<9}{:>7}{:>9.3g}{:>7.2f}\n", recipe.inference, recipe.likelihood, data.size(),
             median(fits), operations / median(fits) / median(products));
}

}  // namespace
}  // namespace gpclab::benchmarks

int main(int count, char** words) {
  using namespace gpclab::benchmarks;
  const auto softmax = [](Scorecard& /*card*/) {
    measure({"laplace", "softmax"}, four_classes(2000));
  };
  const auto logit = [](Scorecard& /*card*/) {
    measure({"variational_logit", "softmax"}, four_classes(500));
  };
  const auto variational = [](Scorecard& /*card*/) {
    measure({"variational"}, overlapping_classes(2000));
  };
  const auto sparse = [](Scorecard& /*card*/) {
    measure({"{type: variational_logit, inducing: 200}", "softmax"}, four_classes(5000));
    measure({"{type: variational, inducing: 300}"}, overlapping_classes(20'000));
  };
  const auto hmc = [](Scorecard& /*card*/) { measure({"hmc"}, overlapping_classes(500)); };
  fmt::print("{:<55}{:>7}{:>9}{:>7}\n", "evidence and gradient", "rows", "seconds", "share");
  return run_sections({words + 1, words + count}, {{"softmax", softmax},
                                                   {"logit", logit},
                                                   {"variational", variational},
                                                   {"sparse", sparse},
                                                   {"hmc", hmc}});
}
