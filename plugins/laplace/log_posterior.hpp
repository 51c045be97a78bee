// The function that Laplace's method maximises, for each form of likelihood that it takes.
#pragma once

#include "gpclab/model/inference.hpp"
#include "gpclab/model/newton.hpp"

namespace gpclab::laplace {

/// A point f = m + K a, and the likelihood there. Each matrix is n x C.
struct Point {
  Matrix weights{};
  Matrix latent{};
  /// Ψ = log p(y | f) - ½ aᵀ (f - m), the log posterior up to a constant.
  double objective = 0;
  /// The gradient of log p(y | f).
  Matrix slope{};
  /// What the log posterior needs to form W, which is minus the second derivative.
  Matrix curvature{};
};

/// It serves one search for the mode, and keeps its last factor.
class LogPosterior {
 public:
  explicit LogPosterior(const Problem& problem);
  virtual ~LogPosterior() = default;

  [[nodiscard]] const Matrix& prior_mean() const { return mean_; }
  /// K x.
  [[nodiscard]] virtual Matrix covariance_times(const Matrix& x) const = 0;

  /// Sets the slope and curvature at a point's latent values, and returns log p(y | f).
  virtual double evaluate_likelihood(Point& point) const = 0;
  /// W x.
  [[nodiscard]] virtual Matrix curvature_times(const Point& point, const Matrix& x) const = 0;

  /// How many products with K take as long as `factorize`.
  [[nodiscard]] virtual Index factorization_cost() const = 0;
  /// Returns false if the log posterior is not concave at the point. The factor then has a W whose
  /// negative part is left out, which still gives a direction of ascent.
  virtual bool factorize(const Point& point) = 0;
  /// (I + W K)⁻¹ b, for the W of the last factor.
  [[nodiscard]] virtual Matrix weights(const Matrix& b) const = 0;

  /// Newton's step for a residual, after `factorize` at the same point.
  [[nodiscard]] virtual NewtonStep step(const Point& point, const Matrix& residual) const;

  [[nodiscard]] bool is_concave() const { return problem_.likelihood.log_concave(); }
  /// The weights from which a search should start, given a warm start.
  [[nodiscard]] virtual Matrix starting_weights(const NamedArrays& start) const {
    return start.at("weights");
  }
  [[nodiscard]] virtual NamedArrays warm_start(const Point& mode) const {
    return {{"weights", mode.weights}};
  }

  /// See CovarianceOperator::resolution.
  [[nodiscard]] virtual double resolution() const { return 0; }
  /// See CovarianceOperator::is_accurate.
  [[nodiscard]] virtual bool is_accurate(const Point& /*mode*/, Summary& /*summary*/,
                                         const Context& /*context*/) const {
    return true;
  }

  /// The evidence Ψ - ½ log |I + K W|, its adjoint and the posterior, from the factor at the mode.
  /// The weights predict, not the slope: they are equal at the mode, but K magnifies what is left
  /// of their difference.
  [[nodiscard]] virtual Solution solution_at(const Point& mode, Summary summary) = 0;

 protected:
  const Problem& problem_;

 private:
  Matrix mean_;
};

std::unique_ptr<LogPosterior> scalar_log_posterior(const Problem& problem, const Solver& solver,
                                                   const Context& context);
std::unique_ptr<LogPosterior> softmax_log_posterior(const Problem& problem);
std::unique_ptr<LogPosterior> factorized_log_posterior(const Problem& problem);

}  // namespace gpclab::laplace
