#pragma once

#include "gpclab/model/parametric.hpp"

namespace gpclab {

/// One block of a covariance matrix. The framework cuts large matrices into blocks that fit the
/// cache and runs them in parallel, so a kernel is plain serial code and may allocate freely.
struct KernelBlock {
  Parameters parameters;
  const Inputs& rows;
  const Inputs& columns;
};

class Kernel : public Parametric {
 public:
  static constexpr const char* kKind = "kernel";
  using Parametric::Parametric;

  /// The matrix of k(rows[i], columns[j]).
  [[nodiscard]] virtual Matrix evaluate(const KernelBlock& block) const = 0;

  /// Given adjoint = ∂objective/∂block, adds ∂objective/∂coordinate to `gradients`. Running
  /// backwards, it needs no matrix for each hyperparameter. By default it takes differences.
  virtual void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                             Gradients gradients) const;

  /// By default a kernel reads the numeric features, and objects to text that it would ignore.
  [[nodiscard]] std::optional<std::string> objection(const Dataset& train) const override;
};

/// Makes a kernel from a function of two inputs.
class PairwiseKernel : public Kernel {
 public:
  using Kernel::Kernel;

  struct Point {
    const Inputs& inputs;
    Index row;

    [[nodiscard]] Vector features() const { return inputs.features().row(row); }
    [[nodiscard]] const std::string& text(Index column) const { return inputs.text(column)[row]; }
    [[nodiscard]] Index id() const { return inputs.ids()[row]; }
  };

  [[nodiscard]] virtual double covariance(const Point& x, const Point& z,
                                          Parameters parameters) const = 0;

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const final;
};

/// The prior mean of a latent function.
class Mean : public Parametric {
 public:
  static constexpr const char* kKind = "mean";
  using Parametric::Parametric;

  [[nodiscard]] virtual Vector evaluate(Parameters parameters, const Inputs& inputs) const = 0;

  /// As Kernel::backpropagate.
  virtual void backpropagate(Parameters parameters, const Inputs& inputs, const VectorView& adjoint,
                             Gradients gradients) const;
};

}  // namespace gpclab
