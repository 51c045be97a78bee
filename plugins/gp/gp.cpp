// The estimator that composes a mean, a kernel, a likelihood, an inference method and tuning.
#include <fmt/format.h>

#include <algorithm>

#include "doubts.hpp"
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

/// A resolved component without its hyperparameters' settings, which are the maps with `fixed`.
Config form_of(const Config& config) {
  if (config.is_list()) {
    std::vector<Config> items;
    std::ranges::transform(config.items(), std::back_inserter(items), form_of);
    return Config::list(std::move(items));
  }
  if (!config.is_map()) {
    return config;
  }
  std::vector<Config::Entry> entries;
  for (const Config::Entry& entry : config.entries()) {
    // Whether there is one length scale or several shows in the values.
    if (entry.key != "ard" && (!entry.value.is_map() || entry.value.find("fixed") == nullptr)) {
      entries.push_back({entry.key, form_of(entry.value)});
    }
  }
  return Config::map(std::move(entries));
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
    } else if (tune.at("type").text() == "from") {
      source_ = tune.at("from");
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

  [[nodiscard]] std::optional<Config> source() const override { return source_; }

  void check_source(const Estimator& source, const Dataset& data) const override {
    const auto* const other = dynamic_cast<const Gp*>(&source);
    if (other == nullptr || other->standardize_ != standardize_ ||
        form_of(other->config_.kernel).json() != form_of(config_.kernel).json()) {
      throw InputError(
          fmt::format("'{}' must be a gp with the same form of kernel and the same 'standardize'",
                      source_->text()));
    }
    const Space theirs(other->process_, data);
    std::ignore = Space(process_, data).inherit(theirs.named(theirs.values(theirs.start())));
  }

  [[nodiscard]] std::unique_ptr<Model> fit(const FitRequest& request,
                                           const Context& context) const override {
    check(request.train);
    if (source_ && request.source == nullptr) {
      throw InputError(source_->location(),
                       "only a study has another method to take hyperparameters from");
    }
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
    const Values values = request.source != nullptr ? space.inherit(request.source->hyperparameters)
                                                    : space.values(tuned.point);
    Evaluation result = process_.evaluate(
        *inference_, train, values, {request.wants_gradient, request.wants_predictions}, context);
    Summary& summary = result.summary;
    summary.form =
        form_of(Config::map({{"mean", config_.mean},
                             {"kernel", config_.kernel},
                             {"likelihood", config_.likelihood},
                             {"standardize", Config::plain(standardize_ ? "true" : "false")}}))
            .json();
    summary.hyperparameters = space.named(values);
    summary.gradient = space.named(result.gradient.value_or(Values()));
    if (tunes) {
      summary.tuning = tuned.reason;
      summary.diagnostics["tuning_evaluations"] = static_cast<double>(tuned.evaluations);
      summary.status = tuned.converged ? summary.status : Status::not_converged;
    }
    const Prior prior = process_.prior(values);
    if (tunes) {
      warn_if_uninformative(prior, result.posterior.get(), train.inputs, context);
    }
    warn_of_rounding(prior, result.posterior.get(), train.inputs, context);
    const Parameters likelihood_values = process_.likelihood_values(values);
    return make_model({std::move(standardizer), std::move(result.posterior), process_.likelihood,
                       Values(likelihood_values.begin(), likelihood_values.end()), averaged_,
                       std::move(summary)});
  }

 private:
  struct {
    Config mean, kernel, likelihood;
  } config_;
  Process process_;
  std::shared_ptr<const Inference> inference_;
  std::optional<TuningSettings> tuning_;
  std::optional<Config> source_;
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
             {std::move(evidence),
              {.name = "none", .description = "Keep the starting values."},
              {.name = "from",
               .description =
                   "Written {from: METHOD}: take that method's fitted values on the same split.",
               .options =
                   {Option::text("from", "It names another method of the study.").required()}}})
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
