#include "gpclab/model/process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "gpclab/model/solver.hpp"

namespace gpclab {
namespace {

/// Picks the values, or the gradients, that belong to one prior.
template <class Span>
Span part_of_prior(const Process& process, std::size_t prior, Span all) {
  const auto count = [&](std::size_t k) {
    return process.mean->hyperparameters().size() + process.kernels[k]->hyperparameters().size();
  };
  for (std::size_t k = 0; k < prior; ++k) {
    all = all.subspan(count(k));
  }
  return all.first(count(prior));
}

/// The data as a mean and a kernel should see them, with numeric targets on the latent scale.
Dataset on_latent_scale(const Likelihood& likelihood, Dataset data) {
  Targets& targets = data.targets;
  if (!targets.classes.empty() || targets.values.cols() != 1) {
    return data;
  }
  if (const auto* const scalar = likelihood.as<ScalarLikelihood>()) {
    const std::vector<Vector> values = likelihood.starting_values(data);
    const Vector latents = Vector::NullaryExpr(targets.size(), [&](Index i) {
      return scalar->typical_latent({targets, i, values});
    });
    targets = {.values = latents, .weights = targets.weights};
  } else if (targets.has(TargetColumn::offsets)) {
    targets = {.values = targets.values - targets.offsets, .weights = targets.weights};
  }
  if (likelihood.target_scaling() == TargetScaling::robust) {
    const auto [centre, sd] = robust_moments(targets.values, targets.weights);
    targets.values = targets.values.cwiseMax(centre[0] - 3 * sd[0]).cwiseMin(centre[0] + 3 * sd[0]);
  }
  return data;
}

/// It notes whether the solver inside it was used. A method can inherit `uses_solver`, and yet do
/// its own algebra.
class WatchedSolver final : public Solver {
 public:
  explicit WatchedSolver(const Solver* inner) : inner_(inner) {}

  [[nodiscard]] std::unique_ptr<const CovarianceOperator> covariance(
      const CovarianceRequest& request, const Context& context) const override {
    was_used_ = true;
    return inner_->covariance(request, context);
  }
  [[nodiscard]] const void* find_form(const FormQuery& query) const override {
    was_used_ = true;
    return inner_->find_form(query);
  }
  [[nodiscard]] bool was_used() const { return was_used_; }

 private:
  const Solver* inner_;
  mutable std::atomic<bool> was_used_ = false;
};

}  // namespace

std::vector<Hyperparameter> Process::hyperparameters() const {
  std::vector<Hyperparameter> all;
  for (std::size_t c = 0; c < kernels.size(); ++c) {
    const std::string owner = kernels.size() > 1 ? fmt::format("classes[{}].", c) : "";
    append_hyperparameters(all, owner + "mean", *mean);
    append_hyperparameters(all, owner + "kernel", *kernels[c]);
  }
  append_hyperparameters(all, "likelihood", *likelihood);
  return all;
}

std::vector<TypicalValue> Process::typical_values(const Dataset& train) const {
  const Dataset latent = on_latent_scale(*likelihood, train);
  std::vector<TypicalValue> all;
  for (const auto& kernel : kernels) {
    std::ranges::move(mean->typical_values(latent), std::back_inserter(all));
    std::ranges::move(kernel->typical_values(latent), std::back_inserter(all));
  }
  std::ranges::move(likelihood->typical_values(train), std::back_inserter(all));
  return all;
}

std::vector<Prior> Process::priors(Parameters values) const {
  std::vector<Prior> all;
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    all.emplace_back(mean, kernels[k], part_of_prior(*this, k, values));
  }
  return all;
}

Parameters Process::likelihood_values(Parameters values) const {
  return values.last(likelihood->hyperparameters().size());
}

Problem Process::problem(std::span<const Prior> priors, const Dataset& train,
                         const ParameterValues& values) const {
  return {.priors = priors,
          .likelihood = *likelihood,
          .inputs = train.inputs,
          .observations = {train.targets, likelihood_values(values)},
          .solver = solver.get()};
}

Evaluation Process::evaluate(const Inference& inference, const Dataset& train,
                             const ParameterValues& values, const EvaluationRequest& request,
                             const Context& context) const {
  const std::vector<Prior> own = priors(values);
  Problem posed = problem(own, train, values);
  posed.wants_gradient = request.wants_gradient;
  posed.wants_predictions = request.wants_predictions;
  posed.warm_start = request.warm_start;
  posed.is_final = request.is_final;
  const WatchedSolver watched(solver.get());
  posed.solver = solver ? &watched : nullptr;
  Solution solution = inference.infer(posed, context);
  if (solver && !watched.was_used()) {
    throw InputError("this inference method does its own algebra, so it cannot use a solver");
  }
  const auto& evidence = solution.summary.log_evidence;
  if (evidence && !std::isfinite(evidence->value)) {
    throw NumericalError("the log evidence is not finite");
  }
  Evaluation result{std::move(solution.posterior), std::move(solution.summary),
                    std::move(solution.warm_start)};
  if (const auto& adjoint = solution.adjoint) {
    ParameterValues& gradient = result.gradient.emplace(zeros_like(values));
    for (std::size_t k = 0; k < own.size(); ++k) {
      own[k].backpropagate(train.inputs, adjoint->priors.at(k),
                           part_of_prior(*this, k, Gradients(gradient)));
    }
    if (adjoint->likelihood.size() != likelihood->hyperparameters().size()) {
      throw std::logic_error("the inference method left out the likelihood's gradient");
    }
    std::ranges::copy_backward(adjoint->likelihood, gradient.end());
    if (!std::ranges::all_of(gradient, [](const Vector& part) { return part.allFinite(); })) {
      throw NumericalError("the gradient of the log evidence is not finite");
    }
    result.approximate_gradient = adjoint->approximate;
    result.gradient_std_error = adjoint->std_errors;
  }
  if (on_evaluation) {
    on_evaluation(values, result.summary);
  }
  return result;
}

}  // namespace gpclab
