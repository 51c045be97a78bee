// The guided sampler for any scalar likelihood and for softmax, as derived in
// docs/exact-inference.md.
#include <algorithm>

#include "gpclab/base/parallel.hpp"
#include "gpclab/model/operations.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "latent_integral.hpp"
#include "sampler.hpp"

namespace gpclab::orthant {
namespace {

// Softmax picks the largest of f plus Gumbel noise. Gaussian noise with this variance gives nearly
// the same probabilities.
constexpr double kMatchingNoise = 1.45;

/// The kernel of f / √kMatchingNoise.
class ScaledPrior final : public Kernel {
 public:
  explicit ScaledPrior(const Prior& prior) : prior_(prior) {}

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return prior_.cross(block.rows, block.columns) / kMatchingNoise;
  }

 private:
  Prior prior_;
};

std::optional<Guide> guide_from(const Inference& method, const Problem& problem,
                                const Context& context) {
  const Solution solution = method.infer(problem, context.quiet());
  const auto& posterior = solution.posterior;
  std::optional<Sites> sites = posterior->sites();
  if (!sites) {
    return std::nullopt;
  }
  const auto cavities = posterior->leave_one_out();
  Matrix covariance =
      cavities ? cavities->covariance : Matrix::Zero(problem.size(), sites->precision.cols());
  // EP's two starts may disagree, and between two modes it may have no fixed point at full power.
  const Summary& summary = solution.summary;
  return Guide{
      *std::move(sites), std::move(covariance),
      !problem.likelihood.log_concave() && (summary.status != Status::converged ||
                                            summary.diagnostics.contains("gap_between_starts") ||
                                            summary.diagnostics.contains("power"))};
}

/// The variables under one guide, with their proposals.
struct GuidedIntegral {
  GuidedIntegral(const Problem& problem, const Guide& guide, const Context& context)
      : variables(problem, guide), integral(variables, context), has_modes(guide.has_modes) {}

  /// Estimates the variance of the log evidence, times the number of particles.
  [[nodiscard]] double pilot_variance(const Context& context) const {
    constexpr Index kParticles = 64;
    Vector log_estimates(16);
    parallel_for(log_estimates.size(), [&](Index k) {
      Context own = context;
      own.random = context.random.fork("pilot").fork(k);
      log_estimates[k] = integral.sample_group(kParticles, false, own).log_estimate;
    });
    return kParticles * std::pow(log_spread(log_estimates), 2);
  }

  LatentVariables variables;
  LatentIntegral integral;
  bool has_modes;
};

class Smc final : public Inference {
 public:
  explicit Smc(const Options& options)
      : budget_(SamplingBudget::of(options)),
        guides_(options.components<Inference>("guide")),
        probit_(options.registry().make<Likelihood>(Config::plain("multinomial_probit"))),
        zero_(options.registry().make<Mean>(Config::plain("zero"))) {
    budget_.resizes_groups = true;
    if (!options.has("samples") && *budget_.target_error >= 0.02) {
      budget_.samples =
          std::min<Index>(budget_.samples, 2048);  // Fewer usually reach such a target.
    }
  }

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const override {
    const Likelihood& plain = likelihood.without_row_terms();
    const auto* const threshold = plain.as<GaussianThreshold>();
    if (threshold != nullptr && threshold->noise_variance() == 0) {
      return "it needs a likelihood that is positive everywhere";
    }
    if (plain.as<ScalarLikelihood>() == nullptr &&
        (plain.as<SoftmaxForm>() == nullptr || !plain.hyperparameters().empty())) {
      return "it needs a likelihood with one latent function, or softmax without mixing";
    }
    const auto guide = approximation(likelihood);
    if (!guide || guide->approximation(likelihood)) {
      return "its guide must be an approximation with Gaussian sites that supports this likelihood";
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_gradient() const override { return true; }
  [[nodiscard]] bool has_joint_covariance() const override { return false; }

  [[nodiscard]] std::shared_ptr<const Inference> approximation(
      const Likelihood& likelihood) const override {
    const auto found = std::ranges::find_if(
        guides_, [&](const auto& guide) { return !guide->why_unsupported(likelihood); });
    return found == guides_.end() ? nullptr : *found;
  }

  [[nodiscard]] std::shared_ptr<const Inference> for_average_of(Index points) const override {
    const auto copy = std::make_shared<Smc>(*this);
    copy->budget_ = budget_.for_average_of(points);
    return copy;
  }

  /// This counts a few factors, three copies of the kept particles, and a group and its gradient
  /// for each thread.
  [[nodiscard]] double memory(const ProblemSize& size) const override {
    const auto [variables, rank] = extent(size);
    const auto group = static_cast<double>(largest_group(variables));
    const double each_thread =
        4 * group * rank + (size.wants_gradient ? variables * (3 * group + 3 * rank) : 0);
    return std::max(
        guides_.front()->memory(for_guide(size)),
        sizeof(double) * (6 * variables * rank + static_cast<double>(thread_count()) * each_thread +
                          static_cast<double>(3 * budget_.kept_samples) * rank));
  }

  [[nodiscard]] double operations(const ProblemSize& size) const override {
    constexpr double kFactorizations = 6;
    constexpr double kPerTable = 5e6;
    constexpr double kPerDraw = 3000;
    constexpr double kUsualVariance = 2;
    const auto [variables, rank] = extent(size);
    return guides_.front()->operations(for_guide(size)) +
           kernel_operations(size, size.rows * rank) + kFactorizations * variables * rank * rank +
           kPerTable * rank +
           budget_.expected_particles(kUsualVariance) * variables *
               ((size.wants_gradient ? 12 : 2) * rank + kPerDraw);
  }

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    const auto guided = best_guided(problem, context);
    const LatentVariables& variables = guided->variables;
    SamplingBudget budget = budget_;
    budget.largest_group = largest_group(static_cast<double>(variables.size()));
    SamplingResult found = run_groups(problem, guided->integral, budget,
                                      "use more samples in each group, or hmc", context);
    Solution solution{.summary = std::move(found.summary), .adjoint = std::move(found.adjoint)};
    solution.summary.diagnostics["rank"] = static_cast<double>(variables.kernel_root().cols());
    // A poor guide shows in the standard error, but a mode that it lacks may not.
    if (guided->has_modes) {
      solution.summary.status = Status::not_converged;
      context.warn(
          "the posterior seems to have several modes, and the guide follows only one; the "
          "particles may miss the others, so the evidence may be too low and the errors too small");
    }
    if (found.particles) {
      solution.posterior = std::make_shared<ParticlePosterior>(
          problem.prior(), variables.with_basis(*std::move(found.particles)));
    }
    return solution;
  }

 private:
  /// Returns the number of variables, and the likely rank of their covariance.
  static std::pair<double, double> extent(const ProblemSize& size) {
    const double per_row = std::max(size.latents - 1, 1.0);
    const auto rank = size.likely_rank ? size.likely_rank() : std::nullopt;
    return {size.rows * per_row, (rank ? static_cast<double>(*rank) : size.rows) * per_row};
  }

  /// A group's values of all the variables should take at most about 64 MB.
  static Index largest_group(double variables) {
    return static_cast<Index>(std::clamp(8e6 / variables, 256.0, 2048.0));
  }

  /// Takes the first guide that gives sites. None is quite right for softmax, so there it goes on
  /// to the next while a pilot's weights are uneven, and keeps the best.
  [[nodiscard]] std::unique_ptr<GuidedIntegral> best_guided(const Problem& problem,
                                                            const Context& context) const {
    constexpr double kGoodVariance = 4;
    std::unique_ptr<GuidedIntegral> best;
    double least = 0;
    std::string cause = "its posterior has no Gaussian sites";
    for (const auto& method : guides_) {
      try {
        if (const auto guide = guide_of(*method, problem, context)) {
          auto guided = std::make_unique<GuidedIntegral>(problem, *guide, context);
          const double variance =
              problem.latents() > 1 && guides_.size() > 1 ? guided->pilot_variance(context) : 0;
          if (!best || variance < least) {
            best = std::move(guided);
            least = variance;
          }
        }
      } catch (const NumericalError& error) {
        cause = error.what();
      }
      if (best && least < kGoodVariance) {
        break;
      }
    }
    return best ? std::move(best) : throw NumericalError("the guide failed: " + cause);
  }

  /// For softmax, a method that knows only multinomial probit gets that, on a matching scale.
  [[nodiscard]] std::optional<Guide> guide_of(const Inference& method, const Problem& problem,
                                              const Context& context) const {
    if (!method.why_unsupported(problem.likelihood)) {
      return guide_from(method, problem.for_guide(), context);
    }
    if (problem.likelihood.as<SoftmaxForm>() == nullptr || method.why_unsupported(*probit_)) {
      return std::nullopt;
    }
    const Prior prior(zero_, std::make_shared<const ScaledPrior>(problem.prior()), {});
    std::optional<Guide> found = guide_from(
        method, {{&prior, 1}, *probit_, problem.inputs, {problem.observations.targets, {}}},
        context);
    if (found) {
      found->sites.precision /= kMatchingNoise;
      found->sites.weights /= std::sqrt(kMatchingNoise);
      found->cavities *= kMatchingNoise;
    }
    return found;
  }

  SamplingBudget budget_;
  std::vector<std::shared_ptr<const Inference>> guides_;
  std::shared_ptr<const Likelihood> probit_;
  std::shared_ptr<const Mean> zero_;
};

}  // namespace

void add_smc(Registry& registry) {
  registry.add<Smc>(
      {.name = "smc",
       .description = "The exact evidence, predictions and gradient, with standard errors, by "
                      "sequential Monte "
                      "Carlo with EP as its proposal. It takes any likelihood with one latent "
                      "function, and softmax.",
       .options = SamplingBudget::options(
           Option::components<Inference>(
               "guide",
               "The approximation whose Gaussian sites define the proposal, and which "
               "tuning starts from. Of a list, the first that supports the likelihood is used.")
               .by_default("[ep, variational_logit]")),
       .uses = {{Likelihood::kKind, "multinomial_probit"}, {Mean::kKind, "zero"}}});
}

}  // namespace gpclab::orthant
