// Anderson's (1965) acceleration of a fixed-point iteration x → x + Δ(x).
#pragma once

#include <deque>

#include "gpclab/base/matrix.hpp"

namespace gpclab {

/// Finds the combination of the last few points whose Δ would be smallest if Δ were linear, and
/// steps from there.
class Anderson {
 public:
  /// Each step takes the share `mixing` of Δ. At most `depth` past points are kept.
  Anderson(double mixing, std::size_t depth) : mixing_(mixing), depth_(depth) {}

  void remember(const Matrix& x, const Matrix& delta);

  /// `scales` has the shape of Δ, and weighs its entries against each other.
  [[nodiscard]] Matrix next(const Matrix& x, const Matrix& delta, const Matrix& scales) const;

 private:
  double mixing_;
  std::size_t depth_;
  std::deque<std::pair<Matrix, Matrix>> past_;
};

}  // namespace gpclab
