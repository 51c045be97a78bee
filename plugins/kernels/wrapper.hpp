// Base classes for kernels that are built from another kernel.
#pragma once

#include "gpclab/model/kernel.hpp"

namespace gpclab::kernels {

/// Wraps the kernel given in the option `kernel`. The wrapper's own hyperparameters come first.
template <class Self>
class Wrapper : public Kernel {
 public:
  explicit Wrapper(const Options& options) : Wrapper(options.hyperparameters(), options) {}
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved, which the check cannot see.
  Wrapper(std::vector<Hyperparameter> own, const Options& options)
      : Wrapper(std::move(own), options.component<Kernel>("kernel")) {}

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const final {
    std::vector<TypicalValue> all = own_typical_values(train);
    // If this kernel has a scale of its own, the inner one need not match the targets.
    const Targets targets = inner_targets(train.targets);
    std::ranges::move(
        inner_->typical_values({inner_inputs(train.inputs),
                                all.empty() ? targets : Targets{.weights = targets.weights}}),
        std::back_inserter(all));
    return all;
  }

  [[nodiscard]] std::optional<std::string> why_unsupported(const Dataset& train) const override {
    return inner_->why_unsupported(
        {inner_inputs(train.inputs), inner_targets(train.targets), train.target_names});
  }
  [[nodiscard]] std::vector<std::string> text_columns(const Inputs& inputs) const override {
    return inner_->text_columns(inner_inputs(inputs));
  }
  [[nodiscard]] ColumnNeeds column_needs(const Inputs& inputs) const override {
    return inner_->column_needs(inner_inputs(inputs));
  }
  [[nodiscard]] Matrix neighbour_coordinates(Parameters parameters,
                                             const Inputs& inputs) const override {
    return inner_->neighbour_coordinates(parameters.subspan(own_), inner_inputs(inputs));
  }
  [[nodiscard]] bool semidefinite() const final { return inner_->semidefinite(); }

  [[nodiscard]] std::shared_ptr<const Kernel> adapted(const Inputs& train,
                                                      const Context& context) const final {
    const auto copy = std::make_shared<Self>(static_cast<const Self&>(*this));
    Wrapper& base = *copy;
    base.learn(train);
    base.inner_ = adapt(inner_, base.inner_inputs(train), context);
    return copy;
  }

  static Schema schema(std::string name, std::string formula, const char* equation,
                       std::vector<Option> own = {}) {
    own.insert(own.begin(), Option::component<Kernel>("kernel", "The inner kernel k.").required());
    return {std::move(name), std::move(formula), std::string("Bishop (2006), ") + equation,
            std::move(own)};
  }

 protected:
  [[nodiscard]] virtual std::vector<TypicalValue> own_typical_values(
      const Dataset& /*train*/) const {
    return {};
  }
  /// Returns the inputs that are passed to the inner kernel.
  [[nodiscard]] virtual Inputs inner_inputs(const Inputs& inputs) const { return inputs; }
  /// Returns a target for each of those inputs.
  [[nodiscard]] virtual Targets inner_targets(const Targets& targets) const { return targets; }
  virtual void learn(const Inputs& /*train*/) {}

  [[nodiscard]] Matrix inner(const KernelBlock& block) const {
    return inner_->evaluate(
        {block.parameters.subspan(own_), inner_inputs(block.rows), inner_inputs(block.columns)});
  }
  void backpropagate_inner(const KernelBlock& block, const MatrixView& adjoint,
                           Gradients gradients) const {
    inner_->backpropagate(
        {block.parameters.subspan(own_), inner_inputs(block.rows), inner_inputs(block.columns)},
        adjoint, gradients.subspan(own_));
  }

  /// Returns k(x, x) for each input, from the diagonals of small blocks.
  [[nodiscard]] Vector inner_diagonal(Parameters parameters, const Inputs& inputs) const {
    Vector values(inputs.size());
    for (Index begin = 0; begin < inputs.size(); begin += kRun) {
      const Inputs run = inputs.slice(begin, std::min(kRun, inputs.size() - begin));
      values.segment(begin, run.size()) = inner({parameters, run, run}).diagonal();
    }
    return values;
  }
  void backpropagate_diagonal(Parameters parameters, const Inputs& inputs, const Vector& adjoint,
                              Gradients gradients) const {
    for (Index begin = 0; begin < inputs.size(); begin += kRun) {
      const Inputs run = inputs.slice(begin, std::min(kRun, inputs.size() - begin));
      backpropagate_inner({parameters, run, run},
                          Matrix(adjoint.segment(begin, run.size()).asDiagonal()), gradients);
    }
  }

 private:
  static constexpr Index kRun = 16;

  Wrapper(const std::vector<Hyperparameter>& own, std::shared_ptr<const Kernel> inner)
      : Kernel(joined(own, *inner)), own_(own.size()), inner_(std::move(inner)) {}

  static std::vector<Hyperparameter> joined(std::vector<Hyperparameter> all, const Kernel& inner) {
    append_hyperparameters(all, "kernel", inner);
    return all;
  }

  std::size_t own_;
  std::shared_ptr<const Kernel> inner_;
};

/// Wraps a kernel and changes only its inputs.
template <class Self>
class Mapped : public Wrapper<Self> {
 public:
  using Wrapper<Self>::Wrapper;

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const final { return this->inner(block); }
  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const final {
    this->backpropagate_inner(block, adjoint, gradients);
  }
};

inline Inputs::Columns with_ids_of(const Inputs& inputs, Matrix features) {
  return {.features = std::move(features), .ids = {inputs.ids().begin(), inputs.ids().end()}};
}

}  // namespace gpclab::kernels
