#include "recipe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "defaults.hpp"

namespace gpclab::gp {
namespace {

std::vector<std::string> texts_read(const Blueprint& blueprint, const Inputs& inputs) {
  std::vector<std::string> all;
  for (const auto& kernel : blueprint.kernels) {
    std::ranges::move(kernel->text_columns(inputs), std::back_inserter(all));
  }
  return all;
}

}  // namespace

Blueprint::Blueprint(const Options& given)
    : options(given.resolved()),
      registry(given.registry()),
      kernel_configs(given.has("kernels") ? given["kernels"].items()
                                          : std::vector{given["kernel"]}) {
  // All that can be checked without the data is checked now.
  const Config usual = registry.resolve(Option::component<Kernel>("kernel", ""),
                                        Config::plain("squared_exponential"));
  if (given.has("kernels") && given["kernel"].json() != usual.json()) {
    throw InputError(given["kernel"].location(),
                     "'kernels' takes the place of 'kernel', so give only one of them");
  }
  for (const Config& config : kernel_configs) {
    if (!kernels.emplace_back(registry.make<Kernel>(config))->semidefinite()) {
      throw InputError(
          config.location(),
          fmt::format(
              "the kernel '{}' is not positive semidefinite, so it is no covariance: some "
              "combinations of latent values would have a negative variance; an svm can use it",
              config.at("type").text()));
    }
  }
  for (const Config* method : {options.find("inference"), options.at("tune").find("with")}) {
    if (method != nullptr) {
      std::ignore = given.has("likelihood") ? make_inference(*method, options, registry)
                                            : registry.make<Inference>(*method);
    }
  }
}

Recipe::Recipe(const Blueprint& blueprint, const Dataset& data, const Context& context)
    : options(with_inference(with_likelihood(blueprint.options, data.targets, blueprint.registry),
                             blueprint.registry)),
      preprocessor(data, options.at("standardize").flag(), texts_read(blueprint, data.inputs)),
      train(preprocessor.prepare(data, context)),
      inference(make_inference(options.at("inference"), options, blueprint.registry)),
      process{blueprint.registry.make<Mean>(options.at("mean")), blueprint.kernels,
              blueprint.registry.make<Likelihood>(options.at("likelihood"))},
      latents(process.likelihood->latent_count(data.targets)) {
  require_suited(*process.likelihood, Likelihood::kKind, options.at("likelihood"), train);
  for (std::size_t k = 0; k < process.kernels.size(); ++k) {
    require_suited(*process.kernels[k], Kernel::kKind, blueprint.kernel_configs[k], train);
  }
  require_suited(*process.mean, Mean::kKind, options.at("mean"), train);
  if (const Config* const listed = options.find("kernels");
      listed != nullptr && std::ssize(process.kernels) != latents) {
    throw InputError(listed->location(),
                     fmt::format("'kernels' lists {}, but the model has {} latent function(s)",
                                 process.kernels.size(), latents));
  }
  if (options.at("per_class").flag()) {
    process.kernels.resize(latents, blueprint.kernels[0]);
  }
  if (const Config& tune = options.at("tune"); tune.at("type").text() == "evidence") {
    const Config* const with = tune.find("with");
    tuning = {.inference =
                  with != nullptr ? make_inference(*with, options, blueprint.registry) : inference,
              .restarts = tune.at("restarts").integer(),
              .tolerance = tune.at("tolerance").number(),
              .max_evaluations = tune.at("max_evaluations").integer(),
              .warm_start = tune.at("warm_start").flag()};
  }
  inference->check(train);
  if (latents > 1 && std::dynamic_pointer_cast<const ScalarLikelihood>(process.likelihood) &&
      !(inference->takes_several_targets() &&
        (!tuning || tuning->inference->takes_several_targets()))) {
    throw InputError(options.at("inference").location(),
                     "this inference takes one target at a time; 'exact' takes several");
  }
}

void Recipe::adapt_kernels(const Context& context) {
  for (auto& kernel : process.kernels) {
    kernel = adapt(kernel, train.inputs, context);
  }
}

}  // namespace gpclab::gp
