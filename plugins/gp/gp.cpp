// The estimator that composes a mean, a kernel, a likelihood, an inference method and tuning.
#include <fmt/format.h>

#include <algorithm>

#include "defaults.hpp"
#include "doubts.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/registry/plugin.hpp"
#include "model.hpp"
#include "tuning.hpp"

namespace gpclab::gp {
namespace {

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

/// Some of a gp's options, without their hyperparameters' settings.
std::string form_of(const Config& options, std::initializer_list<const char*> keys) {
  std::vector<Config::Entry> entries;
  for (const char* key : keys) {
    if (const Config* const value = options.find(key)) {
      entries.push_back({key, form_of(*value)});
    }
  }
  return Config::map(std::move(entries)).json();
}

/// The components that a gp's options name, once the data have settled those that were left out.
struct Recipe {
  Recipe(const Config& given, const Dataset& data, const Registry& registry)
      : options(with_inference(with_likelihood(given, data.targets, registry), registry)),
        inference(make_inference(options.at("inference"), options, registry)) {
    process.likelihood = suiting<Likelihood>(data, options.at("likelihood"), registry);
    for (const Config& kernel : kernels(process.likelihood->latent_count(data.targets))) {
      process.kernels.push_back(suiting<Kernel>(data, kernel, registry));
    }
    process.mean = suiting<Mean>(data, options.at("mean"), registry);
    if (const Config& tune = options.at("tune"); tune.at("type").text() == "evidence") {
      const Config* const with = tune.find("with");
      tuning = {.inference = with != nullptr ? make_inference(*with, options, registry) : inference,
                .restarts = tune.at("restarts").integer(),
                .tolerance = tune.at("tolerance").number(),
                .max_evaluations = tune.at("max_evaluations").integer(),
                .warm_start = tune.at("warm_start").flag()};
    }
  }

  Config options;
  std::shared_ptr<const Inference> inference;
  Process process;
  std::optional<TuningSettings> tuning;

 private:
  template <class Part>
  static std::shared_ptr<const Part> suiting(const Dataset& data, const Config& config,
                                             const Registry& registry) {
    auto part = registry.make<Part>(config);
    if (const auto reason = part->objection(data)) {
      throw InputError(config.location(),
                       fmt::format("the {} '{}' does not suit the data: {}", Part::kKind,
                                   config.at("type").text(), *reason));
    }
    return part;
  }

  [[nodiscard]] std::vector<Config> kernels(Index latents) const {
    const Config* const listed = options.find("kernels");
    if (listed == nullptr) {
      return std::vector(options.at("per_class").flag() ? latents : 1, options.at("kernel"));
    }
    if (std::ssize(listed->items()) != latents) {
      throw InputError(listed->location(),
                       fmt::format("'kernels' lists {}, but the model has {} latent function(s)",
                                   listed->items().size(), latents));
    }
    return listed->items();
  }
};

class Gp final : public Estimator {
 public:
  explicit Gp(const Options& options)
      : options_(options.resolved()), registry_(options.registry()) {
    // All that can be checked without the data is checked now.
    std::ignore = options.component<Mean>("mean");
    std::ignore = options.component<Kernel>("kernel");
    for (const Config* method : {options_.find("inference"), options_.at("tune").find("with")}) {
      if (method != nullptr) {
        std::ignore = options.has("likelihood") ? make_inference(*method, options_, registry_)
                                                : registry_.make<Inference>(*method);
      }
    }
  }

  void check(const Dataset& data) const override {
    [[maybe_unused]] const Space lists_fit_the_data(recipe(data).process, data);
  }

  [[nodiscard]] Config completed(const Config& /*resolved*/, const Dataset& data) const override {
    return recipe(data).options;
  }

  [[nodiscard]] MemoryNeed memory(const FitRequest& request) const override {
    const Recipe own = recipe(request.train);
    Extent extent{static_cast<double>(request.train.size()),
                  static_cast<double>(own.process.likelihood->latent_count(request.train.targets)),
                  static_cast<double>(own.process.kernels.size()), request.wants_gradient};
    double bytes = own.inference->memory(extent);
    if (own.tuning) {
      extent.wants_gradient = true;
      const Index searches = std::min(own.tuning->restarts + 1, thread_count());
      bytes =
          std::max(bytes, static_cast<double>(searches) * own.tuning->inference->memory(extent));
    }
    return {bytes, smaller_alternative(own.options, registry_)};
  }

  [[nodiscard]] std::optional<Config> source() const override {
    const Config* const name = options_.at("tune").find("from");
    return name != nullptr ? std::optional(*name) : std::nullopt;
  }

  void check_source(const Estimator& source, const Dataset& data) const override {
    const auto* const other = dynamic_cast<const Gp*>(&source);
    const auto kernel_form = [](const Gp& gp) {
      return form_of(gp.options_, {"kernel", "kernels", "per_class", "standardize"});
    };
    if (other == nullptr || kernel_form(*other) != kernel_form(*this)) {
      throw InputError(
          fmt::format("'{}' must be a gp with the same form of kernel and the same 'standardize'",
                      this->source()->text()));
    }
    const Space theirs(other->recipe(data).process, data);
    std::ignore =
        Space(recipe(data).process, data).inherit(theirs.named(theirs.values(theirs.start())));
  }

  [[nodiscard]] std::unique_ptr<Model> fit(const FitRequest& request,
                                           const Context& context) const override {
    const auto [options, inference, process, tuning] = recipe(request.train);
    if (source() && request.source == nullptr) {
      throw InputError(source()->location(),
                       "only a study has another method to take hyperparameters from");
    }
    Dataset train = request.train;
    std::optional<Standardizer> standardizer;
    if (options.at("standardize").flag()) {
      standardizer.emplace(train.inputs);
      train.inputs = (*standardizer)(train.inputs);
    }

    const Space space(process, train);
    const bool tunes = tuning && space.dimension() > 0;
    const Tuned tuned =
        tunes ? tune(process, train, space, *tuning, context) : Tuned{space.start()};

    // From a cold start, so that the reported hyperparameters alone reproduce the result.
    const Values values = request.source != nullptr ? space.inherit(request.source->hyperparameters)
                                                    : space.values(tuned.point);
    Evaluation result = process.evaluate(
        *inference, train, values, {request.wants_gradient, request.wants_predictions}, context);
    Summary& summary = result.summary;
    summary.form =
        form_of(options, {"mean", "kernel", "kernels", "per_class", "likelihood", "standardize"});
    summary.hyperparameters = space.named(values);
    summary.gradient = space.named(result.gradient.value_or(Values()));
    if (result.rough_gradient) {
      context.warn("this method's gradient is only approximate");
    }
    const std::vector<Prior> priors = process.priors(values);
    if (tunes) {
      summary.tuning = tuned.reason;
      summary.diagnostics["tuning_evaluations"] = static_cast<double>(tuned.evaluations);
      summary.status = tuned.converged ? summary.status : Status::not_converged;
    }
    // One class of several may well have no variance of its own, so the widest prior is judged.
    const Prior& widest = *std::ranges::max_element(priors, {}, [&](const Prior& prior) {
      return prior.variance(train.inputs.slice(0, 1))[0];
    });
    if (tunes) {
      warn_if_uninformative(widest, result.posterior.get(), train.inputs, context);
    }
    warn_of_rounding(widest, result.posterior.get(), train.inputs, context);
    const Parameters likelihood_values = process.likelihood_values(values);
    return make_model({std::move(standardizer), std::move(result.posterior), process.likelihood,
                       Values(likelihood_values.begin(), likelihood_values.end()),
                       options.at("prediction").text() == "averaged", std::move(summary)});
  }

 private:
  [[nodiscard]] Recipe recipe(const Dataset& data) const { return {options_, data, registry_}; }

  Config options_;
  const Registry& registry_;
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
           Option::flag("per_class",
                        "Give each class its own hyperparameters of the kernel and mean.")
               .by_default("false"),
           Option::components<Kernel>("kernels", "One for each class, in place of 'kernel'."),
           Option::component<Likelihood>("likelihood",
                                         "p(y | f). By default probit for two classes and softmax "
                                         "for more, or else one that the inference accepts."),
           Option::component<Inference>(
               "inference",
               "How the posterior is computed. By default ep, or laplace for softmax."),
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
