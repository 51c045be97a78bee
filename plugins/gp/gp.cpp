// The estimator that composes a mean, a kernel, a likelihood, an inference method and tuning.
#include <fmt/format.h>

#include "gpclab/registry/plugin.hpp"
#include "model.hpp"
#include "tuning.hpp"

namespace gpclab::gp {
namespace {

/// The methods that accept a likelihood when given no options.
std::vector<std::string> methods_for(const Likelihood& likelihood, const Registry& registry) {
  std::vector<std::string> names = registry.names(Inference::kKind);
  std::erase_if(names, [&](const std::string& name) {
    try {
      return registry.make<Inference>(Config::plain(name))->objection(likelihood).has_value();
    } catch (const InputError&) {
      return true;
    }
  });
  return names;
}

std::shared_ptr<const Inference> make_inference(const Config& config, const Likelihood& likelihood,
                                                const Options& options) {
  auto inference = options.registry().make<Inference>(config);
  if (const auto reason = inference->objection(likelihood)) {
    const auto others = methods_for(likelihood, options.registry());
    throw InputError(
        config.location(),
        fmt::format("the inference '{}' cannot use the likelihood '{}': {}; {}",
                    config.at("type").text(), options["likelihood"].at("type").text(), *reason,
                    others.empty() ? "no loaded method can"
                                   : fmt::format("these can: {}", fmt::join(others, ", "))));
  }
  return inference;
}

/// Tuning can end at a model that has learnt nothing, with a perfectly level evidence.
void warn_if_uninformative(const Posterior& posterior, const Prior& prior, const Inputs& train,
                           const Context& context) {
  constexpr Index kSampled = 128;
  constexpr double kNegligible = 0.02;  // on the latent scale, where a link is about 1 wide
  std::vector<Index> rows;
  for (Index row = 0; row < train.size(); row += 1 + train.size() / kSampled) {
    rows.push_back(row);
  }
  const Inputs sample = train.select(rows);
  const double variance = prior.variance(sample).maxCoeff();
  const Matrix mean = posterior.marginals(sample).mean();
  if (variance < kNegligible) {
    context.warn(
        fmt::format("the tuned kernel variance is heading for 0 (it is {:.2g}): the "
                    "features explain nothing of the labels",
                    variance));
  } else if ((mean.colwise().maxCoeff() - mean.colwise().minCoeff()).maxCoeff() < kNegligible) {
    context.warn(
        "the tuned model predicts the same for every training row; unless the features "
        "are uninformative, try restarts or other starting values");
  }
}

class Gp final : public Estimator {
 public:
  explicit Gp(const Options& options)
      : config_{options["mean"], options["kernel"], options["likelihood"]},
        process_{options.component<Mean>("mean"), options.component<Kernel>("kernel"),
                 options.component<Likelihood>("likelihood")},
        inference_(make_inference(options["inference"], *process_.likelihood, options)),
        standardize_(options["standardize"].flag()),
        averaged_(options["prediction"].text() == "averaged") {
    if (const Config& tune = options["tune"]; tune.at("type").text() == "evidence") {
      const Config* const with = tune.find("with");
      tuning_ = {.inference = with != nullptr ? make_inference(*with, *process_.likelihood, options)
                                              : inference_,
                 .restarts = tune.at("restarts").integer(),
                 .tolerance = tune.at("tolerance").number(),
                 .max_evaluations = tune.at("max_evaluations").integer(),
                 .warm_start = tune.at("warm_start").flag()};
    }
  }

  void check(const Dataset& data) const override {
    const auto ask = [&](const char* kind, const Parametric& part, const Config& config) {
      if (const auto reason = part.objection(data)) {
        throw InputError(config.location(), fmt::format("the {} '{}' does not suit the data: {}",
                                                        kind, config.at("type").text(), *reason));
      }
    };
    ask(Likelihood::kKind, *process_.likelihood, config_.likelihood);
    ask(Kernel::kKind, *process_.kernel, config_.kernel);
    ask(Mean::kKind, *process_.mean, config_.mean);
    [[maybe_unused]] const Space lists_fit_the_data(process_, data);
  }

  [[nodiscard]] std::unique_ptr<Model> fit(const FitRequest& request,
                                           const Context& context) const override {
    check(request.train);
    Dataset train = request.train;
    std::optional<Standardizer> standardizer;
    if (standardize_) {
      standardizer.emplace(train.inputs);
      train.inputs = (*standardizer)(train.inputs);
    }

    const Space space(process_, train);
    const bool tunes = tuning_ && space.dimension() > 0;
    Context tuning_context = context;
    tuning_context.random = context.random.fork("tuning");
    const Tuned tuned =
        tunes ? tune(process_, train, space, *tuning_, tuning_context) : Tuned{space.start()};

    // From a cold start, so that the reported hyperparameters alone reproduce the result.
    const Values values = space.values(tuned.point);
    Evaluation result = process_.evaluate(*inference_, train, values,
                                          {.gradient = request.wants_gradient}, context);
    Summary& summary = result.summary;
    summary.hyperparameters = space.named(values);
    summary.gradient = space.named(result.gradient.value_or(Values()));
    if (tunes) {
      summary.tuning = tuned.reason;
      summary.diagnostics["tuning_evaluations"] = static_cast<double>(tuned.evaluations);
      summary.status = tuned.converged ? summary.status : Status::not_converged;
      warn_if_uninformative(*result.posterior, process_.prior(values), train.inputs, context);
    }
    const Parameters likelihood_values = process_.likelihood_values(values);
    return make_model({std::move(standardizer), std::move(result.posterior), process_.likelihood,
                       Values(likelihood_values.begin(), likelihood_values.end()), averaged_,
                       std::move(summary)});
  }

 private:
  struct {
    Config mean, kernel, likelihood;
  } config_;  // for messages
  Process process_;
  std::shared_ptr<const Inference> inference_;
  std::optional<TuningSettings> tuning_;
  bool standardize_;
  bool averaged_;
};

Option tune_option() {
  Schema evidence{
      .name = "evidence",
      .description = "Maximise the log evidence, plus any log priors.",
      .options = {Option::component<Inference>("with", "Tune on this method's evidence instead."),
                  Option::integer("restarts", "Further searches, from random starts.")
                      .at_least(0)
                      .at_most(10'000)
                      .by_default("0"),
                  Option::number("tolerance", "Stop when no entry of the gradient is larger.")
                      .above(0)
                      .by_default("1e-3"),
                  Option::integer("max_evaluations", "Of the evidence, in each search.")
                      .at_least(1)
                      .by_default("500"),
                  Option::flag("warm_start", "Start each inference from the one before.")
                      .by_default("true")}};
  return Option::variant(
             "tune", "How the hyperparameters are chosen.",
             {std::move(evidence), {.name = "none", .description = "Keep the starting values."}})
      .by_default("evidence");
}

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Gp>(
      {.name = "gp",
       .description = "A Gaussian process model.",
       .citation = "Rasmussen and Williams (2006)",
       .options = {
           Option::component<Kernel>("kernel", "The prior covariance.")
               .by_default("squared_exponential"),
           Option::component<Mean>("mean", "The prior mean.").by_default("zero"),
           Option::component<Likelihood>("likelihood", "p(y | f).").by_default("probit"),
           Option::component<Inference>("inference", "How the posterior is computed.")
               .by_default("ep"),
           tune_option(),
           Option::flag("standardize",
                        "Scale each feature to mean 0 and variance 1 on the training rows.")
               .by_default("true"),
           Option::choice(
               "prediction",
               "Average the likelihood over the latent value, or take it at the latent mean.",
               {"averaged", "map"})
               .by_default("averaged")}});
}

}  // namespace gpclab::gp
