// Expectation propagation (Minka 2001), with sequential updates.
// Rasmussen and Williams (2006), algorithms 3.5, 3.6 and 5.2.
#include <fmt/format.h>

#include <algorithm>

#include "gpclab/model/coupled.hpp"
#include "gpclab/model/orthant_form.hpp"
#include "gpclab/model/site_inference.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "gpclab/registry/plugin.hpp"

namespace gpclab::ep {
namespace {

// A site that shrinks its cavity's variance by a factor s leaves rounding errors of 1e-16 / s² in
// the next cavity. Only hard bounds, far out or close together, come near this limit.
constexpr double kLeastShrinkage = 1e-5;

bool shrinks_too_far(const Gaussian& cavity, const Tilted& tilted) {
  return 1 + cavity.variance * tilted.curvature < kLeastShrinkage;
}

/// The condition that a margin of the orthant form is positive.
class Positive final : public ScalarLikelihood {
 public:
  [[nodiscard]] double log_density(const Observation& /*y*/, double f) const override {
    return std::log(f > 0 ? 1.0 : 0.0);
  }

  [[nodiscard]] Tilted tilted(const Observation& /*y*/, const Gaussian& base) const override {
    const double sd = std::sqrt(base.variance);
    const Derivatives at = log_normal_cdf_derivatives(base.mean / sd);
    return {at.value, at.first / sd, at.second / base.variance};
  }
};

class Ep final : public SiteInference {
 public:
  explicit Ep(const Options& options) : SiteInference(options, "EP") {}

  /// The site with which q would have the moments of cavity x likelihood.
  [[nodiscard]] std::optional<Site> update(const SiteState& state) const override {
    const auto cavity = state.cavity();
    if (!cavity) {
      return std::nullopt;
    }
    Tilted tilted = state.likelihood.tilted(state.y, *cavity);
    if (shrinks_too_far(*cavity, tilted)) {
      tilted.curvature = (kLeastShrinkage - 1) / cavity->variance;
    }
    const Site site = matching_site(*cavity, tilted);
    return std::isfinite(site.shift) ? std::optional(site) : std::nullopt;
  }

  /// The site and the likelihood have the same integral against the cavity.
  [[nodiscard]] Evidence evidence_term(const SiteState& state) const override {
    return {state.likelihood.tilted(state.y, *state.cavity()).log_normalizer -
            state.log_site_integral()};
  }

  void backpropagate_term(const SiteState& state, Gradients gradients) const override {
    state.likelihood.backpropagate_tilted(state.y, *state.cavity(), gradients);
  }

  [[nodiscard]] bool has_gradient() const override { return true; }

  [[nodiscard]] std::optional<std::string> objection(const Likelihood& likelihood) const override {
    if (SiteInference::objection(likelihood) && !OrthantForm::exists(likelihood)) {
      return "it needs multinomial probit, or a likelihood with one latent function";
    }
    return std::nullopt;
  }

  [[nodiscard]] double memory(const Extent& extent) const override {
    return extent.latents > 1 ? 3 * sizeof(double) * std::pow(extent.rows * (extent.latents - 1), 2)
                              : SiteInference::memory(extent);
  }

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    return SiteInference::objection(problem.likelihood) ? on_margins(problem, context)
                                                        : SiteInference::infer(problem, context);
  }

 private:
  void review(std::span<const SiteState> states, const Context& context) const override {
    const auto limited = std::ranges::count_if(states, [](const SiteState& state) {
      const auto cavity = state.cavity();
      return cavity && shrinks_too_far(*cavity, state.likelihood.tilted(state.y, *cavity));
    });
    if (limited > 0) {
      context.warn(
          fmt::format("EP held {} marginal variances at {:g} times their cavities', below which "
                      "rounding takes over",
                      limited, kLeastShrinkage));
    }
  }

  /// A site for each margin of the orthant form, in place of the condition that it is positive.
  [[nodiscard]] Solution on_margins(const Problem& problem, const Context& context) const {
    const OrthantForm form(problem);
    const Covariance covariance(form.covariance());
    const Positive positive;
    Settled settled = settle(positive, problem.observations, form.mean(), covariance,
                             problem.warm_start, context);
    const Vector& a = settled.weights;
    Solution solution = std::move(settled.solution);
    if (problem.wants_gradient && solution.summary.log_evidence) {
      solution.adjoint.emplace().priors.push_back(
          form.adjoint(a, std::move(settled.system->adjoint(a, a / 2).grams[0].adjoint)));
    }
    if (problem.wants_predictions) {
      const Sites sites = form.sites_on_latents(settled.precision, a);
      const Matrix& q = form.directions();
      solution.posterior = std::make_shared<CoupledPosterior>(
          problem.priors, problem.inputs,
          CoupledFactor::general(problem.prior().gram(problem.inputs), q,
                                 transform_blocks(q.transpose(), sites.precision)),
          sites.weights);
    }
    return solution;
  }
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Ep>(
      {.name = "ep",
       .description = "Expectation propagation. Usually very close to the exact answer, at about "
                      "three times the cost of Laplace's method.",
       .citation = "Minka (2001); Rasmussen and Williams (2006), algorithms 3.5, 3.6 and 5.2",
       .options = SiteInference::options()});
}

}  // namespace gpclab::ep
