#include "defaults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gpclab::gp {
namespace {

using Names = std::vector<std::string>;

/// Says why a method cannot serve a gp with these options, which have a likelihood.
std::optional<std::string> own_mismatch(const Config& method, const Config& options,
                                        const Targets& targets, const Registry& registry) {
  const auto inference = registry.make<Inference>(method);
  if (has_separate_priors(options) && !inference->separates_priors()) {
    return "needs one kernel for all the classes";
  }
  const Config& likelihood = options.at("likelihood");
  const auto made = with_row_terms(registry.make<Likelihood>(likelihood), targets);
  if (const auto reason = inference->why_unsupported(*made)) {
    if (!inference->why_unsupported(made->without_row_terms())) {
      return fmt::format("cannot use the likelihood '{}' with {}", likelihood.at("type").text(),
                         targets.has(TargetColumn::weights) ? "weights" : "offsets");
    }
    return fmt::format("cannot use the likelihood '{}': {}", likelihood.at("type").text(), *reason);
  }
  if (options.find("solver") != nullptr && !inference->uses_solver(*made)) {
    return fmt::format("cannot use a solver with the likelihood '{}'{}",
                       likelihood.at("type").text(),
                       targets.kind() == TargetKind::classes && targets.class_count() > 2
                           ? " (solvers take two classes at a time, as within one_vs_rest)"
                           : "");
  }
  return std::nullopt;
}

bool is_exact(const Config* method) {
  return method != nullptr && (method->is_map() ? method->at("type") : *method).text() == "exact";
}

/// `exact` is a closed form where there is one, and otherwise stands for the best sampler.
Config concrete(const Config& method, const Config& options, const Targets& targets,
                const Registry& registry) {
  if (!is_exact(&method) || !own_mismatch(method, options, targets, registry)) {
    return method;
  }
  const Option option = Option::component<Inference>(Inference::kKind, "");
  const Config given = registry.resolve(option, method);
  for (const char* name : {"orthant", "smc", "hmc"}) {
    Config sampler =
        Config::map({{"type", Config::plain(name, method.location())}}, method.location());
    for (const char* key : {"samples", "target_error"}) {
      sampler = given.find(key) != nullptr ? sampler.with(key, given.at(key)) : sampler;
    }
    if (given.at("evidence").text() == "marginal" &&
        !own_mismatch(sampler, options, targets, registry)) {
      return registry.resolve(option, sampler);
    }
  }
  return method;
}

std::optional<std::string> mismatch(const Config& method, const Config& options,
                                    const Targets& targets, const Registry& registry) {
  return own_mismatch(concrete(method, options, targets, registry), options, targets, registry);
}

/// Keeps the methods that can serve it, when they are given no options of their own.
Names suitable(Names methods, const Config& options, const Targets& targets,
               const Registry& registry) {
  std::erase_if(methods, [&](const std::string& name) {
    try {
      return mismatch(Config::plain(name), options, targets, registry).has_value();
    } catch (const InputError&) {
      return true;
    }
  });
  return methods;
}

/// Lists the defaults in order of preference. A method that the options name gets softmax, if it
/// can take it, but `exact` gets the model that there would be without it.
Names usual_likelihoods(const Config& options, const Targets& targets) {
  if (targets.kind() == TargetKind::counts) {
    return {targets.has(TargetColumn::trials) ? "binomial" : "poisson"};
  }
  if (targets.classes.empty()) {
    return {"gaussian"};
  }
  if (targets.kind() == TargetKind::ordered_classes && !has_separate_priors(options)) {
    return {"ordinal"};
  }
  if (targets.class_count() == 2 && !has_separate_priors(options)) {
    return {"probit", "logit", "softmax", "multinomial_probit"};
  }
  const Config* const method = options.find("inference");
  if ((method == nullptr || is_exact(method)) && options.at("tune").find("with") == nullptr &&
      !targets.has(TargetColumn::weights)) {
    return {"multinomial_probit"};
  }
  return {"softmax", "multinomial_probit"};
}

template <class Interface>
Config with_component(const Config& options, const std::string& name, const Registry& registry) {
  return options.with(Interface::kKind,
                      registry.resolve(Option::component<Interface>(Interface::kKind, ""),
                                       Config::plain(name, options.location())));
}

}  // namespace

bool has_separate_priors(const Config& options) {
  return options.at("per_class").flag() || options.find("kernels") != nullptr;
}

Config with_likelihood(const Config& options, const Targets& targets, const Registry& registry) {
  if (options.find("likelihood") != nullptr) {
    return options;
  }
  const Names usual = usual_likelihoods(options, targets);
  for (const std::string& name : usual) {
    Config trial = with_component<Likelihood>(options, name, registry);
    const auto suits = [&](const Config* method) {
      return method == nullptr || !mismatch(*method, trial, targets, registry);
    };
    if (suits(options.find("inference")) && suits(options.at("tune").find("with"))) {
      return trial;
    }
  }
  const Config& method = options.find("inference") != nullptr ? options.at("inference")
                                                              : options.at("tune").at("with");
  Config fallback = with_component<Likelihood>(options, usual.front(), registry);
  if (has_separate_priors(options) || options.find("solver") != nullptr ||
      targets.class_count() <= 2 || targets.kind() == TargetKind::ordered_classes) {
    return fallback;  // make_inference will say what is wrong with it.
  }
  throw InputError(
      method.location(),
      fmt::format(
          "the inference '{}' cannot take {} classes{}; use it within one_vs_rest, or one of: {}",
          method.at("type").text(), targets.class_count(),
          targets.has(TargetColumn::weights) ? " with weights" : "",
          fmt::join(suitable(registry.names(Inference::kKind), fallback, targets, registry),
                    ", ")));
}

Config with_inference(const Config& options, const Targets& targets, const Registry& registry) {
  if (const Config* const method = options.find("inference")) {
    return options.with("inference", concrete(*method, options, targets, registry));
  }
  if (!own_mismatch(Config::plain("exact"), options, targets, registry)) {
    return with_component<Inference>(options, "exact", registry);
  }
  // Weights rule out EP for many classes, and Laplace's probabilities are far too even there.
  const Names usual = suitable(has_separate_priors(options) ? Names{"laplace", "ep"}
                               : targets.has(TargetColumn::weights)
                                   ? Names{"ep", "variational_logit", "laplace", "hmc"}
                                   : Names{"ep", "laplace", "variational_logit", "hmc"},
                               options, targets, registry);
  if (usual.empty() && has_separate_priors(options)) {
    throw InputError(options.at("likelihood").location(),
                     "a kernel for each class needs multinomial_probit or plain softmax");
  }
  return with_component<Inference>(options, usual.empty() ? "ep" : usual.front(), registry);
}

std::shared_ptr<const Inference> make_inference(const Config& method, const Config& options,
                                                const Targets& targets, const Registry& registry) {
  if (const auto reason = mismatch(method, options, targets, registry)) {
    const Names others = suitable(registry.names(Inference::kKind), options, targets, registry);
    throw InputError(
        method.location(),
        fmt::format("the inference '{}' {}; {}", method.at("type").text(), *reason,
                    others.empty() ? "no loaded method can"
                                   : fmt::format("these can: {}", fmt::join(others, ", "))));
  }
  return registry.make<Inference>(concrete(method, options, targets, registry));
}

std::string smaller_alternative(const Config& options, const Dataset& train,
                                const Registry& registry) {
  constexpr Index kManyRows = 5000;
  constexpr Index kMostFeaturesForVecchia = 4;
  const Config& inference = options.at("inference");
  if (inference.find("inducing") != nullptr) {
    return inference.find("batch") != nullptr
               ? "use fewer inducing inputs, or a smaller batch"
               : "use fewer inducing inputs, or train on minibatches with the option 'batch'";
  }
  const Config* const solver = options.find("solver");
  if (solver != nullptr && solver->find("neighbours") != nullptr) {
    return "use fewer neighbours";
  }
  const auto likelihood = registry.make<Likelihood>(options.at("likelihood"));
  const bool has_many_rows = train.size() > kManyRows;
  if (has_many_rows && train.inputs.text_names().empty() &&
      train.inputs.dimension() <= kMostFeaturesForVecchia &&
      registry.make<Inference>(inference)->uses_solver(*likelihood)) {
    return "use nearest neighbours, such as {kernel: matern, solver: vecchia}";
  }
  const Names sparse = suitable({"variational", "variational_logit"}, options, {}, registry);
  const bool can_batch = has_many_rows && likelihood->as<FactorizedForm>() == nullptr;
  return fmt::format("use a sparse model{}, such as {{{}inference: {{type: {}, inducing: {}}}}}",
                     has_separate_priors(options) ? " with one kernel for all the classes" : "",
                     sparse.empty() ? "likelihood: softmax, " : "",
                     sparse.empty() ? "variational_logit" : sparse.front(),
                     can_batch ? "500, batch: 1024" : "200");
}

}  // namespace gpclab::gp
