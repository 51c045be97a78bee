#include "approximation.hpp"

#include <Eigen/LU>

namespace gpclab::vecchia {

Approximation::Approximation(Prior given, Terms parts, const Inputs& train,
                             std::shared_ptr<const Pattern> pattern, double share,
                             const Context& context)
    : prior(std::move(given)),
      terms(std::move(parts)),
      nugget(share),
      inputs(train.select(pattern->ordering()->rows())),
      root(terms.low_rank.features(inputs)) {
  local.conditionals = neighbourhoods(*pattern).conditionals(context);
  local.pattern = std::move(pattern);
}

Vector Approximation::ordered(const VectorView& x) const {
  const std::vector<Index>& rows = pattern().ordering()->rows();
  return Vector::NullaryExpr(x.size(), [&](Index i) { return x[rows[i]]; });
}

Vector Approximation::by_row(const Vector& x) const {
  Vector result(x.size());
  for (Index i = 0; const Index row : pattern().ordering()->rows()) {
    result[row] = x[i++];
  }
  return result;
}

Vector Approximation::operator*(const Vector& a) const {
  return local * a + root.transpose() * (root * a);
}

FactoredSystem::FactoredSystem(const Approximation& prior, const SparsePrior& local,
                               Vector precision)
    : prior_(prior),
      factor_(local, std::move(precision)),
      y_(prior.root.cols(), prior.root.rows()),
      absorbed_(y_.rows(), y_.cols()) {
  if (y_.cols() == 0) {
    return;
  }
  for (Index k = 0; k < y_.cols(); ++k) {
    const Latent found =
        vecchia::solve(factor_, factor_.precision().cwiseProduct(prior.root.row(k).transpose()));
    y_.col(k) = found.weights;
    absorbed_.col(k) = found.values;
  }
  const Matrix a =
      Matrix::Identity(y_.cols(), y_.cols()) + product(prior.root, Use::plain, y_, Use::plain);
  const auto cholesky = Cholesky::of({a});
  if (!cholesky) {
    throw NumericalError("the sites make the posterior improper");
  }
  log_determinant_of_a_ = cholesky->log_determinant();
  // The solves leave A a little asymmetric. Only its own inverse cancels the large parts of Φ w.
  weight_covariance_ = a.inverse();
}

double FactoredSystem::log_determinant() const {
  return factor_.log_determinant() + log_determinant_of_a_;
}

Latent FactoredSystem::solve(Vector v) const {
  Latent found = vecchia::solve(factor_, std::move(v));
  const Vector coefficients = weight_covariance_ * (prior_.root * found.weights);
  found.weights -= y_ * coefficients;
  found.values += prior_.root.transpose() * coefficients - absorbed_ * coefficients;
  return found;
}

Vector FactoredSystem::variances(const SelectedInverse& inverse) const {
  const Matrix left = prior_.root.transpose() - absorbed_;
  return inverse.diagonal() + Matrix(left * weight_covariance_).cwiseProduct(left).rowwise().sum();
}

std::vector<Vector> FactoredSystem::gradient(Conditionals of_determinant, const Vector& a,
                                             const Vector& b) const {
  const SparsePrior& local = factor_.prior();
  const Pattern& pattern = *local.pattern;
  Conditionals& adjoint = of_determinant;
  // With p = B⁻ᵀ u and q = B⁻ᵀ v, uᵀ K₀ v has the derivatives p_i q_i in d_i, and
  // p_i (K₀ v)_N + q_i (K₀ u)_N in b_i.
  const auto add_form = [&](const Vector& u, const Vector& v) {
    const Vector p = local.solve_transposed(u);
    const Vector q = local.solve_transposed(v);
    const Vector of_u = local.latent(p);
    const Vector of_v = local.latent(q);
    adjoint.variances += p.cwiseProduct(q);
    pattern.for_each_row(Direction::coarse_to_fine, [&](Position i, Index /*worker*/) {
      for (Index k = 0; const Position j : pattern.neighbours_of(i)) {
        adjoint.coefficients(k++, i) += p[i] * of_v[j] + q[i] * of_u[j];
      }
    });
  };
  add_form(a, b);
  const Matrix scaled = y_ * weight_covariance_;
  for (Index k = 0; k < y_.cols(); ++k) {
    add_form(y_.col(k), scaled.col(k) / 2);
  }
  std::vector<Vector> gradient = prior_.prior.gradient(prior_.inputs, {});
  prior_.neighbourhoods(pattern).backpropagate(adjoint, gradient);

  // The adjoint of Φ is twice Φ times that of K, and Φ R = A⁻¹ Yᵀ.
  const Matrix& root = prior_.root;
  const Matrix of_root =
      Vector(root * a) * b.transpose() + Vector(root * b) * a.transpose() - scaled.transpose();
  prior_.terms.low_rank.backpropagate(prior_.inputs, root, of_root, gradient);
  return gradient;
}

}  // namespace gpclab::vecchia
