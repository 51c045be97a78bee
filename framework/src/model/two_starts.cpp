// A likelihood that is not log-concave can give the posterior several modes: one that takes a row
// for an outlier, and one that passes through it. A start at the prior favours the first, and a
// start at the data the second.
#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "gpclab/model/inference.hpp"

namespace gpclab {
namespace {

// Log evidences that are closer than this belong to the same mode.
constexpr double kSameMode = 0.01;

/// One solution, whose warnings wait until it is chosen.
struct StartedSolution {
  StartedSolution(const SolveFrom& solve, const NamedArrays* start, Context context) {
    context.on_warning = [&](const std::string& message) { warnings.push_back(message); };
    try {
      solution = solve(start, context);
    } catch (const NumericalError&) {
      failure = std::current_exception();
    }
  }

  [[nodiscard]] bool converged() const {
    return !failure && solution.summary.status == Status::converged &&
           solution.summary.log_evidence;
  }
  [[nodiscard]] double log_evidence() const { return solution.summary.log_evidence->value; }

  Solution solution;
  std::vector<std::string> warnings;
  std::exception_ptr failure;
};

}  // namespace

NamedArrays sites_at_data(const Problem& problem) {
  const auto& likelihood = problem.likelihood.as_known<SmoothLikelihood>();
  Vector precision(problem.size());
  Vector shift(problem.size());
  for (Index i = 0; i < problem.size(); ++i) {
    const double f = likelihood.typical_latent(problem.observations[i]);
    const Derivatives at = likelihood.derivatives(problem.observations[i], f);
    precision[i] = std::max(-at.second, 0.0);
    shift[i] = at.first + precision[i] * f;
  }
  return {{"precision", precision}, {"shift", shift}};
}

Solution solve_from_two_starts(const Problem& problem, const SolveFrom& solve,
                               const Context& context) {
  if (problem.warm_start != nullptr || problem.likelihood.log_concave() ||
      problem.likelihood.as<SmoothLikelihood>() == nullptr) {
    return solve(problem.warm_start, context);
  }
  const NamedArrays sites = sites_at_data(problem);
  StartedSolution from_prior(solve, nullptr, context);
  StartedSolution from_data(solve, &sites, context);

  const bool both = from_prior.converged() && from_data.converged();
  const double gain = both ? from_data.log_evidence() - from_prior.log_evidence() : 0;
  StartedSolution& best =
      (both ? gain > kSameMode : from_data.converged()) ? from_data : from_prior;
  if (best.failure) {
    std::rethrow_exception(best.failure);
  }
  std::ranges::for_each(best.warnings, [&](const std::string& message) { context.warn(message); });
  if (std::abs(gain) > kSameMode) {
    best.solution.summary.diagnostics["gap_between_starts"] = std::abs(gain);
    context.warn(fmt::format(
        "starts at the prior and at the data disagree, with log evidences of {:.2f} and {:.2f}, so "
        "the posterior has several modes; the higher is kept, and the inference 'hmc' can check it",
        from_prior.log_evidence(), from_data.log_evidence()));
  }
  return std::move(best.solution);
}

}  // namespace gpclab
