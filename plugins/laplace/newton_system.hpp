#pragma once

#include <optional>

#include "gpclab/base/context.hpp"
#include "gpclab/model/sites.hpp"

namespace gpclab::laplace {

/// A change of the weights a, and the change K δa of the latent values f = m + K a. Carrying both
/// means that K is never inverted.
struct Step {
  Vector weights;
  Vector latent;
};

/// Solves the Newton systems (I + W K) δa = r of one search for the mode. Conjugate gradients need
/// only products with K, which are far cheaper than a factorisation until the system is badly
/// conditioned. When they have proved too slow, the next system is factorised, and that factor
/// preconditions those that follow. Costs are counted, not timed, so the result is repeatable.
class NewtonSystem {
 public:
  explicit NewtonSystem(const Symmetric& gram);

  /// To rounding, through a new factor.
  Step solve_exactly(const Vector& curvature, const Vector& residual);

  /// To a relative error of about `accuracy`, by whichever way is cheaper. It is an ascent
  /// direction.
  Step solve(const Vector& curvature, const Vector& residual, double accuracy,
             const Context& context);

  /// Whether the last system was solved through its own factor.
  [[nodiscard]] bool solved_exactly() const { return solved_exactly_; }
  [[nodiscard]] SiteFactor take_factor() { return std::move(factor_.value()); }

  [[nodiscard]] Index products() const { return products_; }
  [[nodiscard]] Index factorizations() const { return factorizations_; }

 private:
  /// (I + W K)⁻¹ r for the W of the last factor, or for W = 0.
  Step precondition(const Vector& residual);

  const Symmetric& gram_;
  Index budget_;  // the products that one system may use
  std::optional<SiteFactor> factor_;
  bool too_slow_;
  bool solved_exactly_ = false;
  Index products_ = 0;
  Index factorizations_ = 0;
};

}  // namespace gpclab::laplace
