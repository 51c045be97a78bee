// The terms of the kernel, in two parts. A term of low rank, such as a linear one, links all the
// rows however far apart they are, so it is held exactly. Neighbours approximate the others.
#pragma once

#include "gpclab/model/sparse.hpp"

namespace gpclab::vecchia {

/// The sum of the terms that are approximated.
struct LocalTerms {
  [[nodiscard]] Matrix cross(const Inputs& rows, const Inputs& columns) const;
  [[nodiscard]] Vector variance(const Inputs& inputs) const;
  /// It has at least one column.
  [[nodiscard]] Matrix coordinates(const Inputs& inputs) const;
  void backpropagate(const Inputs& inputs, Matrix adjoint, Gradients gradients) const;

  std::vector<Prior> priors{};
  /// The typical standard deviation of each, by which its coordinates count.
  std::vector<double> sizes{};
};

/// The sum of the terms of low rank. On the training inputs it is Φᵀ Φ.
struct LowRankTerms {
  /// Φ, with a column for each input. It may have no rows.
  [[nodiscard]] Matrix features(const Inputs& inputs) const;
  /// What the features leave of the variances, or of the Gram matrix, at new inputs.
  [[nodiscard]] Vector variance_left(const Inputs& inputs, const Matrix& features) const;
  [[nodiscard]] Matrix gram_left(const Inputs& inputs, const Matrix& features) const;
  void backpropagate(const Inputs& train, const Matrix& features, const Matrix& adjoint,
                     Gradients gradients) const;

  std::vector<InducingSet> pivots{};
};

struct Terms {
  Terms(const Prior& prior, const Inputs& train);

  LocalTerms local;
  LowRankTerms low_rank;
};

}  // namespace gpclab::vecchia
