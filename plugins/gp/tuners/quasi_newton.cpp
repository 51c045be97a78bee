#include "quasi_newton.hpp"

#include <Eigen/Eigenvalues>

#include "gpclab/numerics/linalg.hpp"

namespace gpclab::tuners {
namespace {

/// Newton's step in the coordinates that no bound holds. `gradient` loses the others.
Vector free_step(const Search& search, const Vector& x, Vector& gradient, Matrix curvature) {
  for (Index j = 0; j < x.size(); ++j) {
    if (gradient[j] > 0 ? x[j] >= search.upper[j] : x[j] <= search.lower[j]) {
      curvature.row(j).setZero();
      curvature.col(j) = Vector::Unit(x.size(), j);
      gradient[j] = 0;
    }
  }
  const auto factor = Cholesky::of({std::move(curvature)});
  return factor ? Vector(factor->solve(gradient)) : gradient;
}

}  // namespace

Matrix curvature_at_start(const Search& search) {
  constexpr double kStep = 0.02;
  constexpr double kLeastCurvature = 0.05;
  const Index d = search.start.size();
  Vector first(d);
  if (!search.objective(search.start, &first)) {
    return {};
  }
  Matrix differences(d, d);
  for (Index j = 0; j < d; ++j) {
    const double step = search.start[j] + kStep <= search.upper[j] ? kStep : -kStep;
    Vector gradient(d);
    if (!search.objective(search.start + step * Vector::Unit(d, j), &gradient)) {
      return {};
    }
    differences.col(j) = (first - gradient) / step;
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> axes(
      Matrix((differences + differences.transpose()) / 2));
  const Matrix root =
      axes.eigenvectors() * axes.eigenvalues().cwiseMax(kLeastCurvature).cwiseSqrt().asDiagonal();
  return product(root, Use::plain, root, Use::transposed);
}

Maximum maximize_nearby(const Search& search, Matrix& curvature, double gain) {
  const Index most = std::min(search.max_evaluations, 12 + 2 * search.start.size());
  Maximum best{.position = search.start, .evaluations = 1};
  Vector gradient(search.start.size());
  const auto first = search.objective(search.start, &gradient);
  if (!first) {
    return best;
  }
  best.value = first->value;
  for (;; ++best.evaluations) {
    Vector free = gradient;
    Vector step = free_step(search, best.position, free, curvature);
    best.slope = free.lpNorm<Eigen::Infinity>();
    best.stop = free.dot(step) / 2 < gain ? Maximum::Stop::converged : Maximum::Stop::stalled;
    if (best.stop == Maximum::Stop::converged || best.evaluations >= most) {
      return best;
    }
    step /= std::max(step.lpNorm<Eigen::Infinity>(), 1.0);
    const Vector x = (best.position + step).cwiseMax(search.lower).cwiseMin(search.upper);
    step = x - best.position;
    Vector next(x.size());
    const auto found = search.objective(x, &next);
    const bool is_better = found && found->value > best.value;
    if (const Vector fall = gradient - next; found && fall.dot(step) > 0) {
      const Vector expected = product(curvature, Use::plain, step, Use::plain);
      curvature += fall * fall.transpose() / fall.dot(step) -
                   expected * expected.transpose() / expected.dot(step);
    } else {
      curvature *= is_better ? 0.25 : 4;
    }
    if (is_better) {
      best.position = x;
      best.value = found->value;
      gradient = next;
    }
  }
}

}  // namespace gpclab::tuners
