// Maximisation within a box by BFGS, for an objective that is cheaper when it may be a little off.
#pragma once

#include "gpclab/numerics/optimize.hpp"

namespace gpclab::tuners {

/// The gradient fell by `fall` over this step.
struct Secant {
  Vector step;
  Vector fall;
};

/// Unless it must be exact, it may err in its value and its gradient by ObjectiveValue::error.
using InexactObjective =
    std::function<std::optional<ObjectiveValue>(const Vector& x, Vector& gradient, bool exact)>;

/// A search may end with a step of up to this in each coordinate, where it evaluates nothing. Its
/// value and its slope are then those from before that step.
inline constexpr double kLongestLastStep = 0.05;

/// Takes the start, the bounds and the limits from `search`, and a guess of the curvature from
/// `secants`, which may be empty. It has converged once the gradient is within the tolerance t, or
/// leaves a gain below both 100 t² and t / 10. It asks for exact values if errors could cost as
/// much.
Maximum maximize_by_bfgs(const Search& search, const InexactObjective& objective,
                         std::vector<Secant> secants);

}  // namespace gpclab::tuners
