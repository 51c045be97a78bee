// Expectation propagation (Minka 2001), with sequential updates.
// Rasmussen and Williams (2006), algorithms 3.5, 3.6 and 5.2.
#include <fmt/format.h>

#include <algorithm>

#include "factorized.hpp"
#include "gpclab/model/coupled.hpp"
#include "gpclab/model/estimator.hpp"
#include "gpclab/model/operations.hpp"
#include "gpclab/model/orthant_form.hpp"
#include "gpclab/model/site_inference.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "gpclab/registry/plugin.hpp"
#include "nested.hpp"
#include "positive.hpp"

namespace gpclab::ep {
namespace {

// A site that shrinks its cavity's variance by a factor s leaves rounding errors of 1e-16 / s² in
// the next cavity. Only hard bounds, far out or close together, come near this limit.
constexpr double kLeastShrinkage = 1e-5;

// This power serves where plain EP fails, as it often does for a FactorizedForm.
constexpr double kSteadyPower = 0.5;

bool shrinks_too_far(const Gaussian& cavity, const Tilted& tilted) {
  return 1 + cavity.variance * tilted.curvature < kLeastShrinkage;
}

double bytes_on_margins(double rows, double classes) {
  return 3 * sizeof(double) * std::pow(rows * (classes - 1), 2);
}

/// Sequential sweeps on the orthant form cost about 13 (C - 1)³ factorisations of order n in all,
/// and nested EP about 80 C. So the first serves up to three classes, if it has memory to spare.
bool suits_margins(double rows, double classes, double priors) {
  return priors == 1 &&
         (classes == 2 ||
          (classes == 3 && !MemoryNeed{8 * bytes_on_margins(rows, classes)}.refusal()));
}

class Ep final : public SiteInference {
 public:
  explicit Ep(const Options& options)
      : SiteInference(options, "EP"),
        nested_{options["tolerance"].number(), options["max_iterations"].integer(),
                options["damping"].number()},
        power_(options.has("power") ? std::optional(options["power"].number()) : std::nullopt),
        low_rank_(Covariance::allowed_root(options)) {}

  /// Replaces a fraction of the site, `power`, so that q would have the moments of the cavity times
  /// that power of the likelihood.
  [[nodiscard]] std::optional<Site> update(const SiteState& state) const override {
    const auto cavity = state.cavity(power());
    if (!cavity) {
      return std::nullopt;
    }
    Tilted tilted = state.likelihood.tilted_power(state.y, *cavity, power());
    if (shrinks_too_far(*cavity, tilted)) {
      tilted.curvature = (kLeastShrinkage - 1) / cavity->variance;
    }
    const Site site = with_fraction(state.site, matching_site(*cavity, tilted), power());
    return std::isfinite(site.shift) ? std::optional(site) : std::nullopt;
  }

  /// The powers of the site and of the likelihood have the same integral against the cavity.
  [[nodiscard]] Evidence evidence_term(const SiteState& state) const override {
    const Tilted tilted = state.likelihood.tilted_power(state.y, *state.cavity(power()), power());
    return {(tilted.log_normalizer - state.log_site_integral(power())) / power()};
  }

  void backpropagate_term(const SiteState& state, Gradients gradients) const override {
    std::vector<Vector> own = zeros_like(gradients);
    state.likelihood.backpropagate_tilted_power(state.y, *state.cavity(power()), power(), own);
    for (std::size_t k = 0; k < own.size(); ++k) {
      gradients[k] += own[k] / power();
    }
  }

  [[nodiscard]] bool has_gradient() const override { return true; }

  [[nodiscard]] bool separates_priors() const override { return true; }

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const override {
    if (likelihood.as<ScalarLikelihood>() != nullptr ||
        likelihood.as<FactorizedForm>() != nullptr) {
      return std::nullopt;
    }
    if (!OrthantForm::exists(likelihood)) {
      return "it needs multinomial probit, or a likelihood with one latent function";
    }
    if (power() != 1) {
      return "with several classes its power must be 1";
    }
    return std::nullopt;
  }

  [[nodiscard]] double memory(const ProblemSize& size) const override {
    if (size.latents == 1) {
      return SiteInference::memory(size);
    }
    // Two latent functions may be two classes, or a mean and a noise level.
    return std::max(suits_margins(size.rows, size.latents, size.priors)
                        ? bytes_on_margins(size.rows, size.latents)
                        : nested_ep_bytes(size),
                    size.latents == 2 ? factorized_ep_bytes(size) : 0);
  }

  /// A sequential sweep is worth three factorisations, and a row's moments may need quadrature.
  [[nodiscard]] double operations(const ProblemSize& size) const override {
    constexpr FactorizationCount kSequential{.cold = 18, .warm = 13};
    // On this many rows, the dense solver's sweeps save half of that.
    constexpr double kManyRows = 600;
    constexpr FactorizationCount kParallel{.cold = 54, .warm = 27};
    constexpr double kPerRow = 1e5;
    const double moments = kPerRow * size.rows * size.latents;
    if (size.latents == 1) {
      const bool saves = size.rows >= kManyRows && size.solver == nullptr &&
                         !(size.likely_rank && size.likely_rank());
      return moments + solver_operations(size, low_rank_, kSequential.on(size) / (saves ? 2 : 1));
    }
    if (size.latents == 3 && suits_margins(size.rows, size.latents, size.priors)) {
      return moments + solver_operations(size, false, 0) +
             kSequential.on(size) * cholesky_operations(2 * size.rows);
    }
    return moments + solver_operations(size, false, size.latents * kParallel.on(size));
  }

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    if (problem.likelihood.as<FactorizedForm>() != nullptr) {
      return factorized_ep(problem,
                           {nested_.tolerance, nested_.max_iterations, nested_.damping,
                            power_.value_or(kSteadyPower)},
                           context);
    }
    if (problem.likelihood.as<ScalarLikelihood>() != nullptr) {
      return power_ || problem.likelihood.log_concave() ? SiteInference::infer(problem, context)
                                                        : with_fallback(problem, context);
    }
    return suits_margins(static_cast<double>(problem.size()),
                         static_cast<double>(problem.latents()),
                         static_cast<double>(problem.priors.size()))
               ? on_margins(problem, context)
               : nested_ep(problem, *this, nested_, context);
  }

 private:
  [[nodiscard]] double power() const { return power_.value_or(1); }

  /// Where rows contradict each other, plain EP may have no fixed point with proper cavities.
  /// Fractional EP removes less of each site, and nearly always has one (Jylanki et al. 2011).
  [[nodiscard]] Solution with_fallback(const Problem& problem, const Context& context) const {
    std::vector<std::string> warnings;
    Context held = context;
    held.on_warning = [&](const std::string& message) { warnings.push_back(message); };
    try {
      Solution plain = SiteInference::infer(problem, held);
      if (plain.summary.status == Status::converged) {
        std::ranges::for_each(warnings, [&](const std::string& message) { context.warn(message); });
        return plain;
      }
    } catch (const NumericalError&) {  // NOLINT(bugprone-empty-catch): the fallback follows.
    }
    Ep fractional = *this;
    fractional.power_ = kSteadyPower;
    context.warn(
        fmt::format("EP did not converge, so it was run again with the power {:g}", kSteadyPower));
    Solution solution = fractional.infer(problem, context);
    solution.summary.diagnostics["power"] = kSteadyPower;
    return solution;
  }

  void review(std::span<const SiteState> states, const Context& context) const override {
    const auto limited = std::ranges::count_if(states, [&](const SiteState& state) {
      const auto cavity = state.cavity(power());
      return cavity &&
             shrinks_too_far(*cavity, state.likelihood.tilted_power(state.y, *cavity, power()));
    });
    if (limited > 0) {
      context.warn(
          fmt::format("EP held {} marginal variances at {:g} times their cavities', below which "
                      "rounding takes over",
                      limited, kLeastShrinkage));
    }
  }

  /// Gives a site to each margin of the orthant form, in place of the condition that it is
  /// positive.
  [[nodiscard]] Solution on_margins(const Problem& problem, const Context& context) const {
    const OrthantForm form(problem);
    const Covariance covariance(form.covariance());
    const Positive positive(0);
    SweepResult swept = run_sweeps(positive, problem.observations, form.mean(), covariance,
                                   problem.warm_start, context);
    const Vector& a = swept.weights;
    Solution solution = std::move(swept.solution);
    if (problem.wants_gradient && solution.summary.log_evidence) {
      solution.adjoint.emplace().priors.push_back(
          form.adjoint(a, std::move(swept.system->adjoint(a, a / 2).grams[0].adjoint)));
    }
    if (problem.wants_predictions) {
      const Sites sites = form.sites_on_latents(swept.precision, a);
      const Matrix& q = form.directions();
      solution.posterior = std::make_shared<CoupledPosterior>(
          problem.priors, problem.inputs,
          CoupledFactor::general(problem.prior().gram(problem.inputs), q,
                                 transform_blocks(q.transpose(), sites.precision)),
          sites.weights);
    }
    return solution;
  }

  NestedSettings nested_;
  std::optional<double> power_;
  bool low_rank_;
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Ep>(
      {.name = "ep",
       .description = "Expectation propagation. Usually very close to the exact answer, at about "
                      "twice the cost of Laplace's method.",
       .citation = "Minka (2001); Rasmussen and Williams (2006), algorithms 3.5, 3.6 and 5.2; "
                   "Riihimaki, Jylanki and Vehtari (2013); Minka (2004)",
       .options = SiteInference::options(
           {Option::number(
                "power",
                "The fraction of a site that each update replaces. Below 1, EP is steadier under "
                "likelihoods that are not log-concave. By default it is 1, but 0.5 if that fails "
                "for such a likelihood, and for heteroscedastic.")
                .above(0)
                .at_most(1)})});
}

}  // namespace gpclab::ep
