// The variational methods. Each pairs a bound on the rows' terms with a family of Gaussians.
#include <fmt/format.h>

#include "gpclab/registry/plugin.hpp"
#include "logit_bound.hpp"
#include "minibatch/method.hpp"
#include "other_evidences.hpp"
#include "variational.hpp"

namespace gpclab::variational {
namespace {

/// Such a method is defined by its bound alone, and supports likelihoods of one form.
template <class Form, auto MakeBound, const char* const& Need>
class BoundMethod final : public Variational {
 public:
  using Variational::Variational;

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const override {
    const auto* const threshold = likelihood.as<GaussianThreshold>();
    if (threshold != nullptr && threshold->noise_variance() == 0) {
      return "it needs a likelihood that is positive everywhere";
    }
    constexpr bool kIsGeneral = std::is_same_v<Form, ScalarLikelihood>;
    const Likelihood& plain = likelihood.without_row_terms();
    if (kIsGeneral ? plain.as<Form>() == nullptr && plain.as<FactorizedForm>() == nullptr
                   : plain.as<Form>() == nullptr || !plain.hyperparameters().empty()) {
      return fmt::format("it needs {}", Need);
    }
    return std::nullopt;
  }

  [[nodiscard]] double memory(const ProblemSize& size) const override {
    // The classes share one factor, but the parts of a FactorizedForm do not.
    const double factors = std::is_same_v<Form, ScalarLikelihood> ? size.latents : 1;
    return factors * Variational::memory({size.rows, 1, 1, size.wants_gradient});
  }

  [[nodiscard]] double operations(const ProblemSize& size) const override {
    return operations_with(size, size.latents, 1);
  }

 private:
  [[nodiscard]] std::shared_ptr<Variational> clone() const override {
    return std::make_shared<BoundMethod>(*this);
  }
  [[nodiscard]] std::unique_ptr<SiteBound> site_bound(const Problem& problem) const override {
    return MakeBound(problem);
  }
  [[nodiscard]] std::unique_ptr<Family> full_family(const Problem& problem,
                                                    const SiteBound& /*sites*/) const override {
    const bool is_factorized = problem.likelihood.as<FactorizedForm>() != nullptr;
    return is_factorized ? diagonal_family(problem) : isotropic_family(problem);
  }
};

constexpr const char* kScalar = "a likelihood with one latent function";
constexpr const char* kLogit = "logit";
constexpr const char* kArgmax = "multinomial probit";

class VariationalLogit final : public Variational {
 public:
  explicit VariationalLogit(const Options& options)
      : Variational(options),
        linear_(options["variant"].text() == "linear"),
        evidence_(options["evidence"].text()),
        samples_(options["samples"].integer()) {
    if (sparse() && linear_) {
      throw InputError(options["variant"].location(), "the linear variant has no sparse form");
    }
    if (sparse() && (evidence_ == "isotropic_bound" || evidence_ == "importance_sampling")) {
      throw InputError(options["evidence"].location(),
                       fmt::format("'{}' needs the full model, not a sparse one", evidence_));
    }
  }

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const override {
    if (likelihood.without_row_terms().as<SoftmaxForm>() == nullptr) {
      return "it needs softmax";
    }
    if (linear_ && !likelihood.hyperparameters().empty()) {
      return "its linear variant needs the classes to be uncorrelated";
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_gradient() const override { return evidence_ == "bound"; }

  [[nodiscard]] double memory(const ProblemSize& size) const override {
    return linear_ && evidence_ != "importance_sampling"
               ? sizeof(double) * (2 * size.latents + 5) * size.rows * size.rows
               : Variational::memory(size);
  }

  [[nodiscard]] double operations(const ProblemSize& size) const override {
    return linear_ ? operations_with(size, size.latents, 1)
                   : operations_with(size, 1, std::max(size.latents - 1, 1.0));
  }

  [[nodiscard]] std::shared_ptr<const Inference> approximation(
      const Likelihood& /*likelihood*/) const override {
    if (has_gradient()) {
      return nullptr;
    }
    const auto plain = std::make_shared<VariationalLogit>(*this);
    plain->evidence_ = "bound";
    return plain;
  }

  [[nodiscard]] std::shared_ptr<const Posterior> restore(const Problem& problem,
                                                         const NamedArrays& saved,
                                                         const Context& context) const override {
    const auto plain = Variational::restore(problem, saved, context);
    return plain ? with_probability_bounds(plain, problem) : nullptr;
  }

 private:
  [[nodiscard]] std::shared_ptr<Variational> clone() const override {
    return std::make_shared<VariationalLogit>(*this);
  }
  [[nodiscard]] std::unique_ptr<SiteBound> site_bound(const Problem& problem) const override {
    return logit_bound(problem);
  }
  [[nodiscard]] std::unique_ptr<Family> full_family(const Problem& problem,
                                                    const SiteBound& sites) const override {
    return (linear_ ? softmax_family : dense_family)(problem, sites.directions());
  }

  void amend(Solution& solution, const Problem& problem, const SiteBound& sites, const State& state,
             const Context& context) const override {
    if (solution.posterior) {
      solution.posterior = with_probability_bounds(solution.posterior, problem);
    }
    Summary& summary = solution.summary;
    if (evidence_ != "bound") {
      summary.diagnostics["bound"] = state.bound;
    }
    if (evidence_ == "prior_bound") {
      summary.log_evidence->value = prior_bound(problem, sites);
    } else if (evidence_ == "isotropic_bound") {
      summary.log_evidence->value = isotropic_bound(problem, sites);
    } else if (evidence_ == "gaussian_bound") {
      summary.log_evidence = gaussian_bound(problem, sites, state, samples_, context);
    } else if (evidence_ == "importance_sampling") {
      constexpr double kEnough = 1000;
      const auto [estimate, size] = sample_evidence(problem, sites, state, samples_, context);
      summary.log_evidence = estimate;
      summary.diagnostics.insert({{"samples", samples_}, {"effective_sample_size", size}});
      if (size < kEnough) {
        summary.status = Status::not_converged;
        context.warn(fmt::format(
            "the importance weights are worth only {:.0f} draws, so the evidence is probably too "
            "low and its error too small; use more samples, or the inference 'hmc'",
            size));
      }
    }
  }

  bool linear_;
  std::string evidence_;
  Index samples_;
};

/// Registers a sparse method that is trained on minibatches if it has the option `batch`.
template <class Method>
void add_with_minibatches(Registry& registry, Schema schema) {
  std::ranges::move(Minibatch::options(), std::back_inserter(schema.options));
  const auto make = [](const Options& options) -> std::shared_ptr<const Inference> {
    auto whole = std::make_shared<const Method>(options);
    if (options.has("batch")) {
      return std::make_shared<const Minibatch>(options, std::move(whole));
    }
    if (options.has("min_gain")) {
      throw InputError(options["min_gain"].location(), "'min_gain' needs 'batch'");
    }
    return whole;
  };
  registry.add({Inference::kKind, std::move(schema), make});
}

}  // namespace

GPCLAB_PLUGIN(registry) {
  add_selectors(registry);
  add_with_minibatches<BoundMethod<ScalarLikelihood, expected_log_density, kScalar>>(
      registry, Variational::schema({"variational",
                                     "The Gaussian closest to the posterior in KL divergence, in "
                                     "full or on inducing inputs. Its "
                                     "evidence is a lower bound.",
                                     "Opper and Archambeau (2009); Titsias (2009); Hensman, "
                                     "Matthews and Ghahramani (2015)"}));
  registry.add<BoundMethod<LogisticForm, quadratic_bound, kLogit>>(Variational::schema(
      {"jaakkola_jordan",
       "A variational method with a quadratic lower bound on each logit term. It is looser than "
       "'variational', and underestimates the latent variances.",
       "Jaakkola and Jordan (2000); Gibbs and MacKay (2000)"}));
  registry.add<BoundMethod<GaussianArgmax, mean_field_bound, kArgmax>>(Variational::schema(
      {"mean_field_probit",
       "A variational method for multinomial probit that takes the latent values as independent of "
       "their noise. It needs only one factorisation, but its bound is loose.",
       "Girolami and Rogers (2006)"},
      false));
  add_with_minibatches<VariationalLogit>(
      registry,
      Variational::schema(
          {.name = "variational_logit",
           .description =
               "A variational method with a tight lower bound for softmax, in full or on "
               "inducing inputs.",
           .citation = "Chai (2012)",
           .options = {
               Option::choice(
                   "variant",
                   "The family of Gaussians. 'full' finds the best one, in O(C^3 n^3) time. "
                   "'linear' finds a restricted one in O(C n^3), with an approximate gradient.",
                   {"full", "linear"})
                   .by_default("full"),
               Option::choice(
                   "evidence",
                   "The evidence to report: the maximised bound, one of two bounds that ignore "
                   "the labels, an estimate of the true evidence by importance sampling, or the "
                   "tighter bound that the same Gaussian gives with sampled expectations.",
                   {"bound", "prior_bound", "isotropic_bound", "importance_sampling",
                    "gaussian_bound"})
                   .by_default("bound"),
               Option::integer(
                   "samples",
                   "The number of draws for 'importance_sampling'. For 'gaussian_bound', "
                   "the rows share about this many, and each gets at least 256.")
                   .at_least(2)
                   .at_most(1e8)
                   .by_default("200000")}}));
}

}  // namespace gpclab::variational
