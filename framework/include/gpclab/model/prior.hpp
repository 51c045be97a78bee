// A Gaussian process prior at given hyperparameters, and the way back from its matrices to their
// gradient.
#pragma once

#include "gpclab/model/kernel.hpp"
#include "gpclab/numerics/linalg.hpp"

namespace gpclab {

/// Derivatives of an objective with respect to those parts of a prior that it used. An empty part
/// counts as zero, so a sparse method never forms an n x n matrix.
struct PriorAdjoint {
  /// d objective = Σ_ij adjoint(i, j) dK_ij, over both triangles.
  struct Gram {
    Inputs inputs;
    Symmetric adjoint;
  };
  struct Cross {
    Inputs rows;
    Inputs columns;
    Matrix adjoint;
  };

  std::vector<Gram> grams{};
  std::vector<Cross> crosses{};
  /// These are the derivatives in the means and the variances at the training inputs.
  Vector mean{};
  Vector variance{};
  /// A part with too many blocks to hold comes as its Prior::gradient.
  std::vector<Vector> gradient{};
};

/// A Gaussian process: a mean and a kernel at given hyperparameters. It computes only what it is
/// asked for, in parallel, and throws NumericalError rather than return a value that is not finite.
class Prior {
 public:
  /// `values` holds the mean's parameters, then the kernel's.
  Prior(std::shared_ptr<const Mean> mean, std::shared_ptr<const Kernel> kernel, Parameters values);

  [[nodiscard]] Vector mean(const Inputs& inputs) const;
  [[nodiscard]] Vector variance(const Inputs& inputs) const;
  [[nodiscard]] Symmetric gram(const Inputs& inputs) const;
  [[nodiscard]] Matrix cross(const Inputs& rows, const Inputs& columns) const;

  /// See Kernel::neighbour_coordinates.
  [[nodiscard]] Matrix neighbour_coordinates(const Inputs& inputs) const;

  /// Factorises the Gram matrix down to its numerical rank, from only the columns that it needs. It
  /// returns nothing if that rank is above `most`. `left_out` gets the remainder's diagonal.
  [[nodiscard]] std::optional<PivotedCholesky> root(const Inputs& inputs, Index most,
                                                    Vector& left_out) const;

  /// Returns a prior for each term of the kernel, or just this one if the kernel is no sum. Their
  /// gradients are laid out like this one's.
  [[nodiscard]] std::vector<Prior> summands() const;

  /// Adds to `gradients`, which is laid out like the constructor's `values`.
  void backpropagate(const Inputs& train, const PriorAdjoint& adjoint, Gradients gradients) const;
  /// Returns the same gradient by itself.
  [[nodiscard]] std::vector<Vector> gradient(const Inputs& train,
                                             const PriorAdjoint& adjoint) const;
  /// Adds the gradient through one cross matrix, and returns the derivatives in the features of
  /// its rows if the kernel has them. See Kernel::backpropagate_to_rows.
  [[nodiscard]] std::optional<Matrix> backpropagate_to_rows(const PriorAdjoint::Cross& cross,
                                                            Gradients gradients) const;

 private:
  [[nodiscard]] Matrix block(const Inputs& rows, const Inputs& columns) const;
  [[nodiscard]] Parameters own_values() const;

  std::shared_ptr<const Mean> mean_;
  std::shared_ptr<const Kernel> kernel_;
  std::vector<Vector> mean_values_;
  std::vector<Vector> kernel_values_;
  std::size_t first_value_ = 0;  // The values of a summand start here.
};

}  // namespace gpclab
