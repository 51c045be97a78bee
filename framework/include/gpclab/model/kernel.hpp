// Covariance functions and mean functions, which together make a Gaussian process prior.
#pragma once

#include "gpclab/base/context.hpp"
#include "gpclab/model/column_needs.hpp"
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

  /// By default a kernel needs numeric features.
  [[nodiscard]] std::optional<std::string> why_unsupported(const Dataset& train) const override;
  [[nodiscard]] std::optional<std::string> objection(const Dataset& train) const override;

  /// The text columns that it reads as they are. Any others reach it as numeric indicators.
  [[nodiscard]] virtual std::vector<std::string> text_columns(const Inputs& /*inputs*/) const {
    return {};
  }

  /// Whether all of its Gram matrices are positive semidefinite, as a Gaussian process needs.
  [[nodiscard]] virtual bool semidefinite() const { return true; }

  /// A kernel that learns from the training inputs returns a copy that has done so, with the same
  /// hyperparameters. Only that copy is evaluated. It must not depend on the context's random
  /// stream.
  [[nodiscard]] virtual std::shared_ptr<const Kernel> adapted(const Inputs& /*train*/,
                                                              const Context& /*context*/) const {
    return nullptr;
  }

  /// Says how these training inputs, as they were read, must be prepared for it. By default it
  /// reads all columns and asks nothing. A kernel that is built from others passes on their needs.
  [[nodiscard]] virtual ColumnNeeds column_needs(const Inputs& inputs) const;

  /// Gives each input a row of coordinates in which nearer means more correlated, for a solver that
  /// looks for neighbours. Their overall scale does not matter. By default they are the features. A
  /// kernel that does not fall with distance, such as a linear one, returns no columns.
  [[nodiscard]] virtual Matrix neighbour_coordinates(Parameters /*parameters*/,
                                                     const Inputs& inputs) const {
    return inputs.features();
  }

  /// A kernel that is a sum may return its terms. Its hyperparameters must be theirs, in order.
  [[nodiscard]] virtual std::vector<std::shared_ptr<const Kernel>> summands() const { return {}; }

  /// Does what `backpropagate` does, and returns ∂objective/∂features of the block's rows, with its
  /// columns held. Inducing inputs move along that. The default returns nothing, and they stay.
  [[nodiscard]] virtual std::optional<Matrix> backpropagate_to_rows(const KernelBlock& block,
                                                                    const MatrixView& adjoint,
                                                                    Gradients gradients) const;
};

/// The kernel itself, or its adapted copy.
std::shared_ptr<const Kernel> adapt(std::shared_ptr<const Kernel> kernel, const Inputs& train,
                                    const Context& context);

/// A kernel on the strings of one column.
class TextKernel : public Kernel {
 public:
  /// The options may name that `column`; otherwise the data must have only one of text.
  explicit TextKernel(const Options& options);

  static Option column_option();

  [[nodiscard]] std::optional<std::string> why_unsupported(const Dataset& train) const override;
  [[nodiscard]] std::optional<std::string> objection(const Dataset& train) const override;
  [[nodiscard]] std::vector<std::string> text_columns(const Inputs& inputs) const override;

 protected:
  [[nodiscard]] std::span<const std::string> strings(const Inputs& inputs) const;

 private:
  std::string column_;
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

/// A function of the inputs, such as the prior mean of a latent function.
class Mean : public Parametric {
 public:
  static constexpr const char* kKind = "mean";
  using Parametric::Parametric;

  [[nodiscard]] virtual Vector evaluate(Parameters parameters, const Inputs& inputs) const = 0;

  /// This has the contract of Kernel::backpropagate.
  virtual void backpropagate(Parameters parameters, const Inputs& inputs, const VectorView& adjoint,
                             Gradients gradients) const;
};

}  // namespace gpclab
