// The unit of work, and the work of the steps that methods share. The constants here and in the
// methods come from timed fits, and benchmark_expected_time checks them.
#include "gpclab/model/operations.hpp"

#include "gpclab/model/estimator.hpp"
#include "gpclab/model/solver.hpp"

namespace gpclab {
namespace {

// Each entry of a matrix that is factorised is also allocated, scaled and read from memory.
constexpr double kOperationsPerEntry = 200;

// A kernel takes an exponential for each pair of rows, and a product for each of their features.
constexpr double kOperationsPerPair = 250;
constexpr double kOperationsPerFeature = 4;

// Finding a root, and the gradient through it, each take this many passes over it.
constexpr double kPassesForRoot = 6;

}  // namespace

double operations_per_second() { return 6e10; }

double cholesky_operations(double order) {
  return order * order * (order / 3 + kOperationsPerEntry);
}

double feature_operations(double rows, double width) {
  return rows * width * (width + kOperationsPerEntry);
}

double kernel_operations(const ProblemSize& size, double pairs) {
  return (size.wants_gradient ? 2 : 1) * size.priors * pairs *
         (kOperationsPerPair + kOperationsPerFeature * size.features);
}

ProblemSize for_guide(ProblemSize size) {
  size.wants_gradient = size.is_warm = false;
  return size;
}

double solver_operations(const ProblemSize& size, bool may_use_root, double factorizations) {
  const Solver& solver = Solver::chosen(size.solver, may_use_root);
  if (const auto own = solver.operations(size, factorizations)) {
    return *own;
  }
  double width = solver.bytes({size.rows, 1, 1, false}) / (sizeof(double) * size.rows);
  if (&solver == Solver::low_rank().get() && size.likely_rank) {
    const std::optional<Index> rank = size.likely_rank();
    width = rank ? static_cast<double>(*rank) : size.rows;
  }
  const double kernel = kernel_operations(size, size.rows * width);
  if (width >= size.rows) {
    return kernel + factorizations * cholesky_operations(size.rows);
  }
  return kernel + (factorizations + (size.wants_gradient ? 2 : 1) * kPassesForRoot) *
                      feature_operations(size.rows, width);
}

double Inference::operations(const ProblemSize& size) const {
  constexpr FactorizationCount kUsual{.cold = 12, .warm = 8};
  return solver_operations(size, false, size.latents * kUsual.on(size));
}

}  // namespace gpclab
