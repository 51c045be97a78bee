// Expectation propagation (Minka 2001), with sequential updates.
// Rasmussen and Williams (2006), algorithms 3.5, 3.6 and 5.2.
#include "gpclab/model/sites.hpp"
#include "gpclab/registry/plugin.hpp"
#include "propagation.hpp"

namespace gpclab::ep {
namespace {

/// Sites that remember their cavities, which are the leave-one-out marginals.
class EpPosterior final : public SitePosterior {
 public:
  EpPosterior(SitePosterior sites, const FixedPoint& fixed_point)
      : SitePosterior(std::move(sites)),
        shift_(fixed_point.shift),
        cavities_(fixed_point.cavities) {}

  [[nodiscard]] NamedArrays save() const override {
    NamedArrays arrays = SitePosterior::save();
    arrays.emplace("shift", shift_);
    return arrays;
  }

  [[nodiscard]] std::optional<LatentMarginals> leave_one_out() const override {
    if (cavities_.empty()) {
      return std::nullopt;
    }
    const auto column = [&](double Gaussian::*moment) -> Matrix {
      return Vector::NullaryExpr(shift_.size(), [&](Index i) { return cavities_[i].*moment; });
    };
    return LatentMarginals{.means = column(&Gaussian::mean),
                           .covariance = column(&Gaussian::variance)};
  }

 private:
  Vector shift_;
  std::vector<Gaussian> cavities_;
};

/// At a fixed point the evidence is stationary in the sites and the cavities, so both are held.
EvidenceAdjoint evidence_adjoint(const Problem& problem, const SitePosterior& posterior,
                                 const std::vector<Gaussian>& cavities) {
  EvidenceAdjoint adjoint{.likelihood = zeros_like(problem.observations.parameters)};
  adjoint.priors.push_back(posterior.adjoint());
  const auto& likelihood = dynamic_cast<const ScalarLikelihood&>(problem.likelihood);
  for (Index i = 0; i < problem.size(); ++i) {
    likelihood.backpropagate_tilted(problem.observations[i], cavities[i], adjoint.likelihood);
  }
  return adjoint;
}

class Ep final : public Inference {
 public:
  explicit Ep(const Options& options)
      : settings_{options["tolerance"].number(), options["max_iterations"].integer(),
                  options["damping"].number()} {}

  [[nodiscard]] std::optional<std::string> objection(const Likelihood& likelihood) const override {
    if (dynamic_cast<const ScalarLikelihood*>(&likelihood) == nullptr) {
      return "it needs a likelihood with one latent function";
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_gradient() const override { return true; }

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    const Vector mean = problem.prior().mean(problem.inputs);
    const Symmetric gram = problem.prior().gram(problem.inputs);
    const FixedPoint found = propagate(problem, mean, gram, settings_, context);

    // A fresh factor, free of the rounding that the sweeps gathered.
    SiteFactor factor(gram, found.precision);
    Vector weights = factor.weights(gram, found.shift - found.precision.cwiseProduct(mean));
    // ½ (μ - m)ᵀ K⁻¹ (μ - m), in a form that is stationary in the weights and so forgives their
    // error.
    const double misfit = weights.dot(found.mean - mean - gram * weights / 2);
    const double log_evidence = found.site_evidence - misfit - factor.log_determinant() / 2;
    const auto posterior = std::make_shared<EpPosterior>(
        SitePosterior(problem.prior(), problem.inputs, std::move(factor), std::move(weights)),
        found);

    Solution solution{posterior, found.summary};
    if (!found.cavities.empty()) {
      solution.summary.log_evidence = {log_evidence};
      if (problem.wants_gradient) {
        solution.adjoint = evidence_adjoint(problem, *posterior, found.cavities);
      }
    }
    return solution;
  }

 private:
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
