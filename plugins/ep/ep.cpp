// Expectation propagation (Minka 2001), with sequential updates.
// Rasmussen and Williams (2006), algorithms 3.5, 3.6 and 5.2.
#include "gpclab/model/coupled.hpp"
#include "gpclab/model/orthant_form.hpp"
#include "gpclab/model/sites.hpp"
#include "gpclab/numerics/blocks.hpp"
#include "gpclab/registry/plugin.hpp"
#include "propagation.hpp"

namespace gpclab::ep {
namespace {

/// Sites that remember their cavities, which are the leave-one-out marginals.
class EpPosterior final : public SitePosterior {
 public:
  EpPosterior(SitePosterior sites, std::vector<Gaussian> cavities)
      : SitePosterior(std::move(sites)), cavities_(std::move(cavities)) {}

  [[nodiscard]] std::optional<LatentMarginals> leave_one_out() const override {
    if (cavities_.empty()) {
      return std::nullopt;
    }
    const auto column = [&](double Gaussian::*moment) -> Matrix {
      return Vector::NullaryExpr(std::ssize(cavities_),
                                 [&](Index i) { return cavities_[i].*moment; });
    };
    return LatentMarginals{.means = column(&Gaussian::mean),
                           .covariance = column(&Gaussian::variance)};
  }

 private:
  std::vector<Gaussian> cavities_;
};

/// A fixed point, with a fresh factor that is free of the rounding that the sweeps gathered. There
/// the evidence is stationary in the sites and the cavities, so its gradient holds both.
struct Settled {
  Settled(FixedPoint point, const Vector& mean, const Symmetric& gram)
      : found(std::move(point)),
        factor(gram, found.precision),
        weights(factor.weights(gram, found.shift - found.precision.cwiseProduct(mean))) {
    // ½ (μ - m)ᵀ K⁻¹ (μ - m), in a form that is stationary in the weights and so forgives their
    // error.
    const double misfit = weights.dot(found.mean - mean - gram * weights / 2);
    if (!found.cavities.empty()) {
      found.summary.log_evidence = {found.site_evidence - misfit - factor.log_determinant() / 2};
    }
  }

  [[nodiscard]] Solution solution() const {
    return {.summary = found.summary,
            .warm_start = {{"precision", found.precision}, {"shift", found.shift}}};
  }

  FixedPoint found;
  SiteFactor factor;
  Vector weights;
};

class Ep final : public Inference {
 public:
  explicit Ep(const Options& options)
      : settings_{options["tolerance"].number(), options["max_iterations"].integer(),
                  options["damping"].number()} {}

  [[nodiscard]] std::optional<std::string> objection(const Likelihood& likelihood) const override {
    if (dynamic_cast<const ScalarLikelihood*>(&likelihood) == nullptr &&
        !OrthantForm::exists(likelihood)) {
      return "it needs multinomial probit, or a likelihood with one latent function";
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_gradient() const override { return true; }

  [[nodiscard]] double memory(const Extent& extent) const override {
    return 3 * sizeof(double) * std::pow(extent.rows * std::max(extent.latents - 1, 1.0), 2);
  }

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    const auto* const scalar = dynamic_cast<const ScalarLikelihood*>(&problem.likelihood);
    return scalar != nullptr ? on_latents(problem, *scalar, context) : on_margins(problem, context);
  }

 private:
  [[nodiscard]] Settled settle(const Terms& terms, const Vector& mean, const Symmetric& gram,
                               const Problem& problem, const Context& context) const {
    return {propagate(terms, mean, gram, problem.warm_start, settings_, context), mean, gram};
  }

  [[nodiscard]] Solution on_latents(const Problem& problem, const ScalarLikelihood& likelihood,
                                    const Context& context) const {
    const Observations& y = problem.observations;
    Settled settled =
        settle([&](Index i, const Gaussian& cavity) { return likelihood.tilted(y[i], cavity); },
               problem.prior().mean(problem.inputs), problem.prior().gram(problem.inputs), problem,
               context);
    const std::vector<Gaussian>& cavities = settled.found.cavities;
    Solution solution = settled.solution();
    const auto posterior = std::make_shared<EpPosterior>(
        SitePosterior(problem.prior(), problem.inputs, std::move(settled.factor), settled.weights),
        cavities);
    solution.posterior = posterior;
    if (problem.wants_gradient && !cavities.empty()) {
      solution.adjoint.emplace().priors.push_back(posterior->adjoint());
      solution.adjoint->likelihood = zeros_like(y.parameters);
      for (Index i = 0; i < problem.size(); ++i) {
        likelihood.backpropagate_tilted(y[i], cavities[i], solution.adjoint->likelihood);
      }
    }
    return solution;
  }

  /// A site for each margin of the orthant form, in place of the condition that it is positive.
  [[nodiscard]] Solution on_margins(const Problem& problem, const Context& context) const {
    const OrthantForm form(problem);
    const auto positive = [](Index /*margin*/, const Gaussian& cavity) {
      const double sd = std::sqrt(cavity.variance);
      const Derivatives at = log_normal_cdf_derivatives(cavity.mean / sd);
      return Tilted{at.value, at.first / sd, at.second / cavity.variance};
    };
    Settled settled = settle(positive, form.mean(), form.covariance(), problem, context);
    const Vector& a = settled.weights;
    Solution solution = settled.solution();
    if (problem.wants_gradient && solution.summary.log_evidence) {
      solution.adjoint.emplace().priors.push_back(
          form.adjoint(a, site_adjoint({}, std::move(settled.factor).dense(), a, a / 2).adjoint));
    }
    if (problem.wants_predictions) {
      const Sites sites = form.sites_on_latents(settled.found.precision, a);
      const Matrix& q = form.directions();
      solution.posterior = std::make_shared<CoupledPosterior>(
          problem.priors, problem.inputs,
          CoupledFactor::general(problem.prior().gram(problem.inputs), q,
                                 transform_blocks(q.transpose(), sites.precision)),
          sites.weights);
    }
    return solution;
  }

  Settings settings_;
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Ep>(
      {.name = "ep",
       .description = "Expectation propagation. Usually very close to the exact answer, at about "
                      "three times the cost of Laplace's method.",
       .citation = "Minka (2001); Rasmussen and Williams (2006), algorithms 3.5, 3.6 and 5.2",
       .options = {
           Option::number("tolerance",
                          "Stop when every tilted mean and standard deviation is this close to the "
                          "marginal's, in marginal standard deviations.")
               .above(0)
               .by_default("1e-4"),
           Option::integer("max_iterations", "The most sweeps.").at_least(1).by_default("100"),
           Option::number("damping",
                          "The share of each update that is held back. It rises by "
                          "itself if the sweeps make no progress.")
               .at_least(0)
               .below(1)
               .by_default("0")}});
}

}  // namespace gpclab::ep
