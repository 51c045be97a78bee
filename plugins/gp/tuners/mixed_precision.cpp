#include "mixed_precision.hpp"

#include "gpclab/model/covariance.hpp"

namespace gpclab::tuners {

bool is_large_and_dense(const Process& process, const Inference& inference, Index rows) {
  constexpr Index kFewestRows = 600;
  // Under other likelihoods, a small error can lead inference to another mode.
  const Likelihood& likelihood = *process.likelihood;
  return rows >= kFewestRows && !process.solver && likelihood.log_concave() &&
         inference.has_gradient() && inference.uses_solver(likelihood);
}

MixedPrecision::MixedPrecision(const TuningProblem& problem)
    : train_(problem.train), may_round_(is_large_and_dense(problem)) {}

Evaluation MixedPrecision::evaluate(const Process& process, const Inference& inference,
                                    const ParameterValues& values, const EvaluationRequest& request,
                                    const Context& context) {
  // A root saves more than single precision does, and the method decides whether to use one.
  if (may_round_ && !Covariance::likely_rank(process.priors(values)[0], train_.inputs)) {
    Process single = process;
    single.solver = Solver::single_precision();
    try {
      Evaluation found = single.evaluate(inference, train_, values, request, context.quiet());
      // A method that finds the solver too rough has taken the dense one.
      may_round_ = rounding(found.summary) > 0;
      if (found.summary.status == Status::converged) {
        return found;
      }
    } catch (const NumericalError&) {  // NOLINT(bugprone-empty-catch): double precision follows.
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the method does its own algebra.
    }
    may_round_ = false;
  }
  return process.evaluate(inference, train_, values, request, context);
}

double MixedPrecision::rounding(const Summary& summary) {
  const auto found = summary.diagnostics.find("rounding");
  return found != summary.diagnostics.end() ? found->second : 0;
}

}  // namespace gpclab::tuners
