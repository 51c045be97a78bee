// The sparse variational methods, trained on minibatches (Hensman, Matthews and Ghahramani 2015).
#pragma once

#include "plugins/variational/inducing_choice.hpp"
#include "training.hpp"

namespace gpclab::variational {

class Minibatch final : public Inference, public JointTuning {
 public:
  /// `whole` is the same method without minibatches, which has checked the other options.
  Minibatch(const Options& options, std::shared_ptr<const Inference> whole);

  /// Returns the options that it adds to those of a sparse method.
  static std::vector<Option> options();

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Likelihood& likelihood) const override;
  void check(const Dataset& train) const override { whole_->check(train); }
  [[nodiscard]] double memory(const ProblemSize& size) const override;
  [[nodiscard]] double operations(const ProblemSize& size) const override;

  [[nodiscard]] Tuning tune(const TuningProblem& problem, const Context& context) const override;
  /// A warm start from `tune` is a finished fit, whose bound is all that remains to be found.
  [[nodiscard]] Solution infer(const Problem& problem, const Context& context) const override;

 private:
  [[nodiscard]] Inputs starting_inputs(const Problem& problem, const Context& context) const;
  [[nodiscard]] Solution solution_for(const Problem& problem, const SparseGaussian& q,
                                      Summary summary, const Context& context) const;

  std::shared_ptr<const Inference> whole_;
  InducingChoice choice_;
  TrainingSettings settings_;
};

}  // namespace gpclab::variational
