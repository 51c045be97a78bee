// One local search for the hyperparameters.
#pragma once

#include "bfgs.hpp"
#include "gpclab/model/tuner.hpp"

namespace gpclab::tuners {

/// These are the options of the tuner `evidence`.
struct SearchSettings {
  Index restarts;
  double tolerance;
  Index max_evaluations;
  bool warm_start;
};

/// A problem's process and method, with any choices fixed as the solver and the method made them.
struct FixedChoices {
  FixedChoices(const TuningProblem& problem, const ParameterValues& values, const Context& context);

  /// Whether there were any choices to fix.
  [[nodiscard]] bool differ_from(const TuningProblem& problem) const {
    return inference != problem.inference || process.solver != problem.process.solver;
  }

  Process process;
  std::shared_ptr<const Inference> inference;
};

struct LocalSearch {
  /// These were made at the start.
  std::optional<FixedChoices> choices{};
  Maximum maximum{};
  Index failures = 0;
  std::string first_failure{};
  bool approximate_gradient = false;
  std::vector<double> trace{};
  /// The last point that was tried left this.
  std::optional<NamedArrays> warm_start{};
  /// That point and the weights of its posterior, if the problem is large and dense.
  std::optional<std::pair<Vector, Matrix>> last_weights{};
  /// Minus the Hessian at the maximum, if the search has estimated it.
  Matrix curvature{};
};

/// A start that is known to be near the peak comes with a guess of the curvature there. That is a
/// matrix or, if the problem is large and dense, some secants.
LocalSearch search_from(const TuningProblem& problem, const SearchSettings& settings,
                        const Vector& start, const Context& context, Matrix curvature = {},
                        std::vector<Secant> secants = {});

/// Estimates the curvature where a search ended, if it has not done so. That may fail.
void add_curvature(LocalSearch& search, const TuningProblem& problem,
                   const SearchSettings& settings, const Context& context);

/// Says where a search ended, whether it converged, and why it stopped. It counts no evaluations.
Tuning outcome_of(const LocalSearch& search, const TuningProblem& problem,
                  const SearchSettings& settings);

}  // namespace gpclab::tuners
