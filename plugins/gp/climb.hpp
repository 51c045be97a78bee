// One local search for the hyperparameters.
#pragma once

#include "gpclab/numerics/optimize.hpp"
#include "tuning.hpp"

namespace gpclab::gp {

struct Climb {
  /// The method that it used: that of the settings, pinned at the start.
  std::shared_ptr<const Inference> inference{};
  Maximum maximum{};
  Index failures = 0;
  std::string first_failure{};
  bool rough_gradient = false;
  std::vector<double> trace{};
  /// From the last point tried.
  std::optional<NamedArrays> warm_start{};
};

Climb climb(const Process& process, const Dataset& train, const Space& space,
            const TuningSettings& settings, const Vector& start, const Context& context);

/// Whether it converged, and why it stopped. The count of evaluations is left at 0.
Tuned conclude(const Climb& climb, const TuningSettings& settings);

/// Trial points are not results, so their warnings are dropped. All share one random stream, which
/// makes a sampler's estimate a smoother function of the hyperparameters.
Context trial_context(const Context& context);

/// The method with any choices, such as of inducing inputs, held as it makes them at those values.
std::shared_ptr<const Inference> pinned_at(const Process& process, const Dataset& train,
                                           const std::shared_ptr<const Inference>& inference,
                                           const Values& values, const Context& context);

}  // namespace gpclab::gp
