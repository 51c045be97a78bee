// Newton's method for the variational parameters of Chai's (2012) bound at one row. The equations
// are in docs/variational.md.
#include "logit_site.hpp"

#include "gpclab/base/error.hpp"
#include "gpclab/numerics/special.hpp"

namespace gpclab::variational {

double LogitSite::evaluate(const Vector& mean, const Matrix& root, const Vector& t) {
  p_ = (t.array() - t.maxCoeff()).exp();
  p_ /= p_.sum();
  centred_ = root;
  for (auto column : centred_.colwise()) {
    column.array() -= p_.dot(column);
  }
  weighted_ = p_.asDiagonal() * centred_;
  gram_ = centred_.transpose().lazyProduct(weighted_);
  eigen_.compute(gram_);
  z_ = centred_.lazyProduct(eigen_.eigenvectors());
  const auto lambda = eigen_.eigenvalues().array().max(0);
  excess_ = lambda / (0.5 + (0.25 + lambda).sqrt());  // s (s - 1) = λ
  inflated_ = mean;
  for (Index k = 0; k < z_.cols(); ++k) {
    inflated_ += z_.col(k).cwiseAbs2() / (2 + 2 * excess_[k]);
  }
  residual_ = inflated_ - t;
  // Subtracting its mean under p keeps the far larger rounding of unlikely classes out of the
  // residual.
  residual_.array() -= p_.dot(residual_);
  return std::sqrt((residual_.array() - residual_.mean()).square().sum());
}

// N = Y Yᵀ, where Y has a column z_k / √s_k for each k, and a multiple of z_k z_l for each pair.
void LogitSite::linearize() {
  const Index d = z_.cols();
  const auto s = excess_ + 1;
  products_.resize(z_.rows(), d * (d + 3) / 2);
  for (Index k = 0, column = 0; k < d; ++k) {
    products_.col(column++) = z_.col(k) / std::sqrt(s[k]);
    for (Index l = 0; l <= k; ++l) {
      const double weight = (k == l ? 0.5 : 1) / (s[k] * s[l] * (s[k] + s[l] - 1));
      products_.col(column++) = std::sqrt(weight) * z_.col(k).cwiseProduct(z_.col(l));
    }
  }
  jacobian_.noalias() = products_ * products_.transpose();
  // This multiplies N by A = diag(p) - p pᵀ.
  for (auto row : jacobian_.rowwise()) {
    row = (row.array() - row.dot(p_)) * p_.transpose().array();
  }
  jacobian_.diagonal().array() += 1;
  lu_.compute(jacobian_);
}

bool LogitSite::search(const Vector& mean, const Matrix& root, Vector& t, int steps) {
  double norm = evaluate(mean, root, t);
  const auto within = [&](double tolerance) {
    return (residual_.array().abs() <=
            tolerance * (1 + mean.cwiseAbs().maxCoeff() + (inflated_ - mean).array()))
        .all();
  };
  Vector step;
  Vector trial;
  for (; steps > 0 && !within(1e-13); --steps) {
    const bool nearly = within(1e-7);
    linearize();
    step = lu_.solve(residual_);
    for (double length = 1;; length /= 2) {
      trial = t + length * step;
      const double next = evaluate(mean, root, trial);
      if (nearly || next <= (1 - 1e-4 * length) * norm) {
        norm = next;
        break;
      }
      if (length < 1e-9) {
        return false;
      }
    }
    t = trial.array() - trial.maxCoeff();
    if (nearly) {
      // A full step from so close leaves only rounding error.
      return true;
    }
  }
  return steps > 0;
}

void LogitSite::solve(const Vector& mean, const Matrix& root, Vector& t) {
  if (!t.hasNaN() && search(mean, root, t, 12)) {
    return;
  }
  // Newton's method is slow at large variances, so it reaches them by continuation from smaller
  // ones.
  const double size = std::sqrt(1 + root.squaredNorm() / static_cast<double>(root.cols()));
  t = mean / size;
  for (double scale = 10 / size; scale < 0.5; scale *= 4) {
    std::ignore = search(scale * mean, scale * root, t, 30);
  }
  if (!search(mean, root, t, 300)) {
    throw NumericalError("the bound on one row's likelihood cannot be found; lower the variance");
  }
}

double LogitSite::bound() const {
  return (excess_ - excess_.log1p()).sum() / 2 + log_sum_exp(inflated_);
}

Matrix LogitSite::precision() const {
  const Matrix y = p_.asDiagonal() * z_ * (excess_ + 1).inverse().matrix().asDiagonal();
  Matrix w = -p_ * p_.transpose() - y * y.transpose();
  w.diagonal() += p_;
  return w;
}

Matrix LogitSite::curvature() {
  linearize();
  const Matrix inverse = lu_.inverse();
  return p_.asDiagonal() * (inverse.rowwise() - p_.transpose() * inverse);
}

}  // namespace gpclab::variational
