// Only the determinant in the evidence feels the mode move, by s = ∂(-½ log |I + K W|)/∂f. The mode
// moves by (I + K W)⁻¹ (dK a + dm + K d∇log p), so u = (I + W K)⁻¹ s carries that effect to all
// three.
#include "log_posterior.hpp"

#include "gpclab/model/coupled.hpp"
#include "gpclab/model/solver.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab::laplace {
namespace {

/// Its curvature is the diagonal of W.
class ScalarLogPosterior final : public LogPosterior {
 public:
  ScalarLogPosterior(const Problem& problem, const Solver& solver, const Context& context)
      : LogPosterior(problem),
        likelihood_(problem.likelihood.as_known<SmoothLikelihood>()),
        covariance_(solver.covariance(
            {problem.prior(), problem.inputs, problem.wants_gradient, problem.is_final}, context)) {
  }

  [[nodiscard]] Matrix covariance_times(const Matrix& x) const override { return *covariance_ * x; }

  double evaluate_likelihood(Point& point) const override {
    double total = 0;
    point.slope = point.curvature = point.latent;
    for (Index i = 0; i < problem_.size(); ++i) {
      const Derivatives term = likelihood_.derivatives(problem_.observations[i], point.latent(i));
      total += term.value;
      point.slope(i) = term.first;
      point.curvature(i) = -term.second;
    }
    return total;
  }

  [[nodiscard]] Matrix curvature_times(const Point& point, const Matrix& x) const override {
    return point.curvature.cwiseProduct(x);
  }

  /// Conjugate gradients need a log posterior that is concave.
  [[nodiscard]] Index factorization_cost() const override {
    return is_concave() ? covariance_->factorization_cost() : 0;
  }
  bool factorize(const Point& point) override {
    system_.reset();  // Two would not fit in the memory that was estimated.
    try {
      system_ = covariance_->with_sites(point.curvature);
      return true;
    } catch (const NumericalError&) {
      if (is_concave()) {
        throw;
      }
      system_ = covariance_->with_sites(point.curvature.cwiseMax(0));
      return false;
    }
  }
  [[nodiscard]] Matrix weights(const Matrix& b) const override { return system_->weights(b); }

  [[nodiscard]] Matrix starting_weights(const NamedArrays& start) const override {
    if (start.contains("weights")) {
      return start.at("weights");
    }
    const Vector precision = start.at("precision");
    return covariance_->with_sites(precision)->weights(start.at("shift") -
                                                       precision.cwiseProduct(prior_mean()));
  }
  /// Under another K, sites lead back to the same mode more surely than weights do.
  [[nodiscard]] NamedArrays warm_start(const Point& mode) const override {
    if (is_concave()) {
      return LogPosterior::warm_start(mode);
    }
    const Matrix precision = mode.curvature.cwiseMax(0);
    return {{"precision", precision},
            {"shift", mode.weights + precision.cwiseProduct(mode.latent)}};
  }

  [[nodiscard]] double resolution() const override { return covariance_->resolution(); }
  [[nodiscard]] bool is_accurate(const Point& mode, Summary& summary,
                                 const Context& context) const override {
    return covariance_->is_accurate({mode.curvature, mode.weights}, summary, context);
  }

  [[nodiscard]] Solution solution_at(const Point& mode, Summary summary) override {
    summary.log_evidence = {mode.objective - system_->log_determinant() / 2};
    Solution solution{.summary = std::move(summary)};
    if (problem_.wants_gradient) {
      solution.adjoint = adjoint(mode);
    }
    solution.posterior = std::move(*system_).posterior(mode.weights);
    return solution;
  }

 private:
  /// s_i = ½ Σ_ii ∂³log p/∂f³, where Σ = (K⁻¹ + W)⁻¹. Σ_ii is rough only where W, and so all that
  /// it is multiplied with, is tiny.
  [[nodiscard]] EvidenceAdjoint adjoint(const Point& mode) {
    const Observations& y = problem_.observations;
    const Vector a = mode.weights;
    const Vector variance = system_->variances();
    const Vector u = weights(Vector::NullaryExpr(y.size(), [&](Index i) {
      return variance[i] * likelihood_.derivatives(y[i], mode.latent(i)).third / 2;
    }));

    EvidenceAdjoint result{.likelihood = zeros_like(y.parameters)};
    result.priors.emplace_back(system_->adjoint(a, a / 2 + u)).mean = a + u;
    if (!result.likelihood.empty()) {
      const Vector moved = *covariance_ * u;
      for (Index i = 0; i < y.size(); ++i) {
        likelihood_.backpropagate_derivatives(
            y[i], mode.latent(i), {.value = 1, .first = moved[i], .second = variance[i] / 2},
            result.likelihood);
      }
    }
    return result;
  }

  const SmoothLikelihood& likelihood_;
  std::unique_ptr<const CovarianceOperator> covariance_;
  std::unique_ptr<SiteSystem> system_;
};

/// Its curvature is the class probabilities π times the row's weight w, which gives
/// W_i = w (diag(π_i) - π_i π_iᵀ).
class SoftmaxLogPosterior final : public LogPosterior {
 public:
  explicit SoftmaxLogPosterior(const Problem& problem)
      : LogPosterior(problem),
        grams_(grams_of(problem.priors, problem.inputs)),
        row_weights_(Array::NullaryExpr(
            problem.size(), [&](Index i) { return problem.observations.targets.weight(i); })) {}

  [[nodiscard]] Matrix covariance_times(const Matrix& x) const override {
    return multiply_grams(grams_, x);
  }

  double evaluate_likelihood(Point& point) const override {
    const Observations& y = problem_.observations;
    point.slope = problem_.likelihood.slopes(y, point.latent);
    point.curvature = -point.slope;
    for (Index i = 0; i < y.size(); ++i) {
      point.curvature(i, y.targets.label(i)) += row_weights_[i];
    }
    return problem_.likelihood.log_densities(y, point.latent).sum();
  }

  [[nodiscard]] Matrix curvature_times(const Point& point, const Matrix& x) const override {
    const Matrix& pi = point.curvature;
    const Vector centre = pi.cwiseProduct(x).rowwise().sum().array() / row_weights_;
    return pi.cwiseProduct(x.colwise() - centre);
  }

  /// It takes C inverses, and a product with a shared K serves all the classes at once.
  [[nodiscard]] Index factorization_cost() const override {
    return problem_.size() / (grams_.size() == 1 ? 4 : 7);
  }

  bool factorize(const Point& point) override {
    factor_.reset();  // Two would not fit in the memory that was estimated.
    factor_ = CoupledFactor::softmax(grams_, point.curvature);
    return true;
  }

  [[nodiscard]] Matrix weights(const Matrix& b) const override {
    return b - *factor_ * covariance_times(b);
  }

  [[nodiscard]] Solution solution_at(const Point& mode, Summary summary) override {
    summary.log_evidence = {mode.objective - factor_->log_determinant() / 2};
    Solution solution{
        std::make_shared<CoupledPosterior>(problem_.priors, problem_.inputs, factor_, mode.weights),
        std::move(summary)};
    if (problem_.wants_gradient) {
      // s_i = -½ ∂tr(V_i W_i)/∂f_i = W_i (V_i π_i - ½ diag V_i), with V_i held.
      const Matrix v = factor_->covariance(grams_);
      const Matrix pi = mode.curvature.array().colwise() / row_weights_;
      const Matrix u =
          weights(curvature_times(mode, multiply_blocks(v, pi) - block_diagonals(v) / 2));
      solution.adjoint = {factor_->adjoints(problem_.inputs, mode.weights, mode.weights / 2 + u)};
    }
    return solution;
  }

 private:
  std::vector<Symmetric> grams_;
  Array row_weights_;
  std::shared_ptr<const CoupledFactor> factor_;
};

}  // namespace

LogPosterior::LogPosterior(const Problem& problem)
    : problem_(problem), mean_(problem.size(), problem.latents()) {
  for (Index c = 0; c < mean_.cols(); ++c) {
    mean_.col(c) = problem.prior(c).mean(problem.inputs);
  }
}

NewtonStep LogPosterior::step(const Point& /*point*/, const Matrix& residual) const {
  Matrix change = weights(residual);
  Matrix latent = covariance_times(change);
  return {std::move(change), std::move(latent)};
}

std::unique_ptr<LogPosterior> scalar_log_posterior(const Problem& problem, const Solver& solver,
                                                   const Context& context) {
  return std::make_unique<ScalarLogPosterior>(problem, solver, context);
}

std::unique_ptr<LogPosterior> softmax_log_posterior(const Problem& problem) {
  return std::make_unique<SoftmaxLogPosterior>(problem);
}

}  // namespace gpclab::laplace
