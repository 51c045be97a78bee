// Laplace's approximation: the Gaussian that matches the posterior's curvature at its mode.
// Rasmussen and Williams (2006), algorithms 3.1 to 3.4 and 5.1.
#include <fmt/format.h>

#include <limits>

#include "gpclab/model/covariance.hpp"
#include "gpclab/model/operations.hpp"
#include "gpclab/registry/plugin.hpp"
#include "mode.hpp"

namespace gpclab::laplace {
namespace {

/// Softmax's factor holds inverses, so the error of k(x)ᵀ R k(x) grows with the square of the
/// kernel's variance, where that of one latent function grows in proportion.
void warn_of_rough_variances(const Problem& problem, const Context& context) {
  double largest = 0;
  for (const Prior& prior : problem.priors) {
    largest = std::max(largest, prior.variance(problem.inputs).maxCoeff());
  }
  if (const double error = 10 * std::numeric_limits<double>::epsilon() * largest * largest;
      error > 0.01) {
    context.warn(
        fmt::format("at a kernel variance of {:.2g}, rounding may move softmax's latent variances "
                    "by {:.1g}; lower the variance, or use 'prediction: map'",
                    largest, error));
  }
}

class Laplace final : public Inference {
 public:
  explicit Laplace(const Options& options)
      : stopping_{options["tolerance"].number(), options["max_iterations"].integer()},
        low_rank_(Covariance::allowed_root(options)) {}

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const override {
    if (is_softmax(likelihood)) {
      return likelihood.hyperparameters().empty()
                 ? std::nullopt
                 : std::optional("it needs the classes to be uncorrelated");
    }
    if (likelihood.as<SmoothLikelihood>() == nullptr && !is_factorized(likelihood)) {
      return "it needs softmax, or a likelihood with derivatives";
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_gradient() const override { return true; }

  [[nodiscard]] bool uses_solver(const Likelihood& likelihood) const override {
    return !is_softmax(likelihood) && !is_factorized(likelihood);
  }

  [[nodiscard]] bool separates_priors() const override { return true; }

  /// It holds the Gram matrices, a matrix for each function, and their sum. The gradient adds more.
  [[nodiscard]] double memory(const ProblemSize& size) const override {
    const double sum = size.latents > 1 ? 1 : 0;
    return size.covariance_bytes(low_rank_ && size.latents == 1) *
           (size.latents + (size.priors + sum) * (size.wants_gradient ? 2 : 1));
  }

  /// Most of Newton's steps use an earlier factor. With several functions, each factor is inverted.
  [[nodiscard]] double operations(const ProblemSize& size) const override {
    constexpr FactorizationCount kScalar{.cold = 4, .warm = 2.5};
    constexpr FactorizationCount kCoupled{.cold = 16, .warm = 12};
    constexpr double kPerRow = 3e4;
    const bool is_scalar = size.latents == 1;
    return kPerRow * size.rows * size.latents +
           solver_operations(size, low_rank_ && is_scalar,
                             size.latents * (is_scalar ? kScalar : kCoupled).on(size));
  }

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    const auto solve_from = [&](const NamedArrays* start, const Context& own) {
      return solve(problem, start, Solver::chosen(problem.solver, low_rank_), own);
    };
    return solve_from_two_starts(problem, solve_from, context);
  }

 private:
  [[nodiscard]] Solution solve(const Problem& problem, const NamedArrays* start,
                               const Solver& solver, const Context& context) const {
    auto objective = is_softmax(problem.likelihood) ? softmax_log_posterior(problem)
                     : is_factorized(problem.likelihood)
                         ? factorized_log_posterior(problem)
                         : scalar_log_posterior(problem, solver, context);
    const Matrix hint = start != nullptr ? objective->starting_weights(*start) : Matrix();
    const Stopping stopping{std::max(stopping_.tolerance, objective->resolution()),
                            stopping_.max_iterations};
    Mode mode = find_mode(*objective, start != nullptr ? &hint : nullptr, stopping, context);
    if (!objective->is_accurate(mode.point, mode.summary, context)) {
      objective.reset();  // The dense solver needs its memory.
      return solve(problem, start, *Solver::dense(), context);
    }
    if (is_softmax(problem.likelihood) && problem.wants_predictions) {
      warn_of_rough_variances(problem, context);
    }
    Solution solution = objective->solution_at(mode.point, std::move(mode.summary));
    solution.warm_start = objective->warm_start(mode.point);
    return solution;
  }

  static bool is_softmax(const Likelihood& likelihood) {
    return likelihood.without_row_terms().as<SoftmaxForm>() != nullptr;
  }
  static bool is_factorized(const Likelihood& likelihood) {
    return likelihood.as<FactorizedForm>() != nullptr;
  }

  Stopping stopping_;
  bool low_rank_;
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Laplace>(
      {.name = "laplace",
       .description = "The Gaussian at the posterior's mode. The fastest method, but too cautious "
                      "at large kernel variances.",
       .citation = "Rasmussen and Williams (2006), algorithms 3.1 to 3.4 and 5.1",
       .options = {
           Option::number("tolerance",
                          "Stop when a Newton step moves no latent value by more than this.")
               .above(0)
               .by_default("1e-6"),
           Option::integer("max_iterations", "The most Newton steps that are taken.")
               .at_least(1)
               .by_default("100"),
           Covariance::option()}});
}

}  // namespace gpclab::laplace
