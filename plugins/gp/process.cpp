#include "process.hpp"

#include <algorithm>

namespace gpclab::gp {

std::vector<Hyperparameter> Process::hyperparameters() const {
  std::vector<Hyperparameter> all;
  append_hyperparameters(all, "mean", *mean);
  append_hyperparameters(all, "kernel", *kernel);
  append_hyperparameters(all, "likelihood", *likelihood);
  return all;
}

std::vector<TypicalValue> Process::typical_values(const Dataset& train) const {
  std::vector<TypicalValue> all = mean->typical_values(train);
  std::ranges::move(kernel->typical_values(train), std::back_inserter(all));
  std::ranges::move(likelihood->typical_values(train), std::back_inserter(all));
  return all;
}

Prior Process::prior(Parameters values) const {
  return {mean, kernel, values.first(values.size() - likelihood->hyperparameters().size())};
}

Parameters Process::likelihood_values(Parameters values) const {
  return values.last(likelihood->hyperparameters().size());
}

Evaluation Process::evaluate(const Inference& inference, const Dataset& train, const Values& values,
                             const Request& request, const Context& context) const {
  const Prior shared_prior = prior(values);
  Solution solution = inference.infer({.priors = {&shared_prior, 1},
                                       .likelihood = *likelihood,
                                       .inputs = train.inputs,
                                       .observations = {train.targets, likelihood_values(values)},
                                       .wants_gradient = request.gradient,
                                       .wants_predictions = request.predictions,
                                       .warm_start = request.warm_start},
                                      context);
  const auto& evidence = solution.summary.log_evidence;
  if (evidence && !std::isfinite(evidence->value)) {
    throw NumericalError("the log evidence is not finite");
  }
  std::optional<Values> gradient;
  if (solution.adjoint) {
    gradient = zeros_like(values);
    shared_prior.backpropagate(train.inputs, solution.adjoint->priors.at(0), *gradient);
    if (solution.adjoint->likelihood.size() != likelihood->hyperparameters().size()) {
      throw std::logic_error("the inference method left out the likelihood's gradient");
    }
    std::ranges::copy_backward(solution.adjoint->likelihood, gradient->end());
    if (!std::ranges::all_of(*gradient, [](const Vector& part) { return part.allFinite(); })) {
      throw NumericalError("the gradient of the log evidence is not finite");
    }
  }
  return {std::move(solution.posterior), std::move(solution.summary), std::move(gradient)};
}

}  // namespace gpclab::gp
