// The engine of both samplers: it carries particles through z = μ + L e, one variable at a time.
#pragma once

#include <vector>

#include "gpclab/base/context.hpp"
#include "gpclab/base/matrix.hpp"

namespace gpclab::orthant {

/// For each particle, the one that it is now a copy of. Empty if none was replaced.
using Ancestors = std::vector<Index>;

/// What a sampler does with one group of particles at each variable.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// `column` arrives with each particle's conditional mean Σ_(j<i) L_ij e_j, and leaves with its
  /// innovation e_i, after any resampling.
  virtual Ancestors advance(Index i, VectorSpan column) = 0;
};

/// The innovations, a row for each particle. The rows follow their ancestors to the very end only
/// if `keep_history`; the estimate does not need that.
Matrix run_group(const Matrix& root, Index particles, Stepper& stepper, bool keep_history,
                 const Context& context);

/// Replaces each row by that of its ancestor.
void follow(const Ancestors& ancestors, MatrixSpan columns);

}  // namespace gpclab::orthant
