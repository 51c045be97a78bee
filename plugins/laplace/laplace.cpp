// Laplace's approximation: the Gaussian that matches the posterior's curvature at its mode.
// Rasmussen and Williams (2006), algorithms 3.1, 3.2 and 5.1.
#include "gpclab/registry/plugin.hpp"
#include "mode.hpp"

namespace gpclab::laplace {
namespace {

/// The evidence is Ψ(f) - ½ log |I + K W(f)| at the mode f. Only the determinant feels the mode
/// move: by s = ½ Σ_ii ∂³log p/∂f³, where Σ = (K⁻¹ + W)⁻¹. The mode moves by
/// (I + K W)⁻¹ (dK a + dm + K d∇log p), so u = (I + W K)⁻¹ s carries that effect to all three.
EvidenceAdjoint evidence_adjoint(const Problem& problem, const Symmetric& gram, const Mode& mode) {
  const Vector& a = mode.point.weights;
  const Array w = mode.factor.precision();
  Symmetric r = mode.factor.dense();
  // R = W - W Σ W. Where W is too small to divide by, so is all that Σ_ii is multiplied with.
  const Array prior_variance = gram.lower.diagonal();
  const Vector variance =
      (w * prior_variance > 1e-12).select((1 - r.lower.diagonal().array() / w) / w, prior_variance);
  const Vector u = mode.factor.weights(gram, variance.cwiseProduct(mode.point.third) / 2);

  EvidenceAdjoint adjoint{{PriorAdjoint{.mean = a + u}},
                          zeros_like(problem.observations.parameters)};
  adjoint.priors[0].grams.push_back(site_adjoint(problem.inputs, std::move(r), a, a / 2 + u));
  if (!adjoint.likelihood.empty()) {
    const auto& likelihood = dynamic_cast<const SmoothLikelihood&>(problem.likelihood);
    const Vector moved = gram * u;
    for (Index i = 0; i < problem.size(); ++i) {
      likelihood.backpropagate_derivatives(
          problem.observations[i], mode.point.latent[i],
          {.value = 1, .first = moved[i], .second = variance[i] / 2}, adjoint.likelihood);
    }
  }
  return adjoint;
}

class Laplace final : public Inference {
 public:
  explicit Laplace(const Options& options)
      : stopping_{options["tolerance"].number(), options["max_iterations"].integer()} {}

  [[nodiscard]] std::optional<std::string> objection(const Likelihood& likelihood) const override {
    if (dynamic_cast<const SmoothLikelihood*>(&likelihood) == nullptr) {
      return "it needs a scalar likelihood with derivatives";
    }
    if (!likelihood.log_concave()) {
      return "it needs a log-concave likelihood";
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_gradient() const override { return true; }

  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override {
    const Symmetric gram = problem.prior().gram(problem.inputs);
    Mode mode = find_mode(problem, gram, stopping_, context);
    Solution solution{.summary = mode.summary};
    solution.summary.log_evidence = {mode.point.objective - mode.factor.log_determinant() / 2};
    if (problem.wants_gradient) {
      solution.adjoint = evidence_adjoint(problem, gram, mode);
    }
    // The weights predict, not the likelihood's slope: they are equal at the mode, but K magnifies
    // what is left of their difference.
    solution.posterior = std::make_shared<SitePosterior>(
        problem.prior(), problem.inputs, std::move(mode.factor), std::move(mode.point.weights));
    return solution;
  }

 private:
  Stopping stopping_;
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Laplace>(
      {.name = "laplace",
       .description = "The Gaussian at the posterior's mode. The fastest method, but too cautious "
                      "at large kernel variances.",
       .citation = "Rasmussen and Williams (2006), algorithms 3.1, 3.2 and 5.1",
       .options = {
           Option::number("tolerance",
                          "Stop when a Newton step moves no latent value by more than this.")
               .above(0)
               .by_default("1e-6"),
           Option::integer("max_iterations", "The most Newton steps.")
               .at_least(1)
               .by_default("100")}});
}

}  // namespace gpclab::laplace
