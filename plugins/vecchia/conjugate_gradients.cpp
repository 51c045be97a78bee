// The iteration runs on y, where x = C⁻¹ E y. Its matrix A = C⁻ᵀ (K⁻¹ + T) C⁻¹ E is close to the
// identity, and symmetric in the inner product of E. A step takes one pass down the rows and one
// up.
#include "conjugate_gradients.hpp"

#include <Eigen/Eigenvalues>

namespace gpclab::vecchia {
namespace {

struct Iteration {
  /// Solves A y = residual, until the residual has fallen by that factor.
  Iteration(const Factor& factor, Vector residual, double tolerance) {
    constexpr std::size_t kMostSteps = 200;
    const auto inner = [&](const Vector& a, const Vector& b) {
      return (factor.variances().array() * a.array() * b.array()).sum();
    };
    solution.setZero(residual.size());
    Vector direction = residual;
    Vector x;
    Vector z;
    first_norm = inner(residual, residual);
    for (double norm = first_norm; norm > tolerance * tolerance * first_norm;) {
      factor.to_latent(direction, x, z);
      const Vector image = factor.from_weights(factor.precision().cwiseProduct(x), z);
      const double length = lengths.emplace_back(norm / inner(direction, image));
      if (!(length > 0) || lengths.size() > kMostSteps) {
        throw NumericalError(
            "conjugate gradients failed, so the posterior is improper or the kernel is too smooth "
            "for Vecchia's approximation; try a matern kernel, or a larger nugget");
      }
      solution += length * direction;
      residual -= length * image;
      norm *= ratios.emplace_back(inner(residual, residual) / norm);
      direction = residual + ratios.back() * direction;
    }
    // A is the identity on what E does not see, as it does not see the repeats of an input.
    solution += residual;
  }

  /// The first residual's quadratic form with log A, by Lanczos quadrature (Ubaru, Chen and Saad
  /// 2017). The steps' lengths and ratios give the tridiagonal matrix.
  [[nodiscard]] double log_form() const {
    const Index steps = std::ssize(lengths);
    if (steps == 0) {
      return 0;
    }
    Matrix tridiagonal = Matrix::Zero(steps, steps);
    for (Index k = 0; k < steps; ++k) {
      tridiagonal(k, k) += 1 / lengths[k];
      if (k + 1 < steps) {
        tridiagonal(k + 1, k) = std::sqrt(ratios[k]) / lengths[k];
        tridiagonal(k + 1, k + 1) = ratios[k] / lengths[k];
      }
    }
    const Eigen::SelfAdjointEigenSolver<Matrix> nodes(tridiagonal);
    const Array weights = nodes.eigenvectors().row(0).array().square();
    return first_norm * (weights * nodes.eigenvalues().array().log()).sum();
  }

  Vector solution;
  double first_norm = 0;
  std::vector<double> lengths;
  std::vector<double> ratios;
};

}  // namespace

Latent solve(const Factor& factor, Vector v) {
  Vector z = Vector::Zero(v.size());
  const Iteration iteration(factor, factor.from_weights(std::move(v), z), 1e-9);
  Latent found;
  factor.to_latent(iteration.solution, found.values, z);
  found.weights = factor.prior().weights(z);
  return found;
}

// It is the trace of log A, which is the mean of the quadratic form under random signs.
Evidence missing_log_determinant(const Factor& factor, RandomStream random) {
  constexpr Index kProbes = 8;
  const Array e = factor.variances();
  const Array scale = (e > 0).select(e.rsqrt(), 0);
  Array forms(kProbes);
  for (double& form : forms) {
    const std::vector<std::uint64_t> bits = random.bits(e.size());
    const Vector probe = Vector::NullaryExpr(
        e.size(), [&](Index i) { return (bits[i] & 1U) != 0 ? scale[i] : -scale[i]; });
    form = Iteration(factor, probe, 0.1 / std::sqrt(e.size())).log_form();
  }
  return {forms.mean(), Evidence::Kind::estimate,
          std::sqrt((forms - forms.mean()).square().sum() / (kProbes * (kProbes - 1)))};
}

}  // namespace gpclab::vecchia
