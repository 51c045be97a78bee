// The probabilistic model behind a `gp`, and the space in which its hyperparameters are tuned.
#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab {

/// The values of all the hyperparameters of a Process, fixed ones too, in their order.
using ParameterValues = std::vector<Vector>;

/// These become the fields of a Problem.
struct EvaluationRequest {
  bool wants_gradient = false;
  bool wants_predictions = true;
  const NamedArrays* warm_start = nullptr;
  bool is_final = false;
};

/// The result of inference at one setting of the hyperparameters.
struct Evaluation {
  std::shared_ptr<const Posterior> posterior;
  Summary summary;
  NamedArrays warm_start;
  /// The gradient of the log evidence in the coordinates, if it was wanted and the method has one.
  std::optional<ParameterValues> gradient{};
  /// See EvidenceAdjoint::approximate.
  bool approximate_gradient = false;
  /// See EvidenceAdjoint::std_errors.
  ParameterValues gradient_std_error{};
};

/// A mean, kernels and a likelihood. The hyperparameters are the mean's and the kernel's for each
/// prior, and then the likelihood's.
struct Process {
  std::shared_ptr<const Mean> mean;
  /// There is one kernel that all the latent functions share, or one for each.
  std::vector<std::shared_ptr<const Kernel>> kernels;
  std::shared_ptr<const Likelihood> likelihood;
  /// The solver that the user named, or null.
  std::shared_ptr<const Solver> solver{};
  /// If it is set, `evaluate` tells it of each result, from whichever thread. A gp follows its
  /// tuner through this, and may throw Cancelled from it.
  std::function<void(const ParameterValues&, const Summary&)> on_evaluation{};

  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const;
  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const;

  [[nodiscard]] std::vector<Prior> priors(Parameters values) const;
  [[nodiscard]] Parameters likelihood_values(Parameters values) const;

  /// The problem refers to this process and to all the arguments.
  [[nodiscard]] Problem problem(std::span<const Prior> priors, const Dataset& train,
                                const ParameterValues& values) const;
  /// Runs inference. Throws NumericalError if it fails, or if its evidence or gradient is not
  /// finite.
  [[nodiscard]] Evaluation evaluate(const Inference& inference, const Dataset& train,
                                    const ParameterValues& values, const EvaluationRequest& request,
                                    const Context& context) const;
};

/// The hyperparameters of a Process on one training set: the user's settings, completed from the
/// data. A point of the space holds the coordinates (see Domain) of the values that are not fixed.
class HyperparameterSpace {
 public:
  struct Axis {
    /// The axis moves this entry of the hyperparameter at this position.
    std::size_t hyperparameter;
    Index entry;
    double start, typical, lower, upper;
  };

  /// Throws InputError if a list has the wrong length for the data.
  HyperparameterSpace(const Process& process, const Dataset& train);

  /// Each has its full starting value.
  [[nodiscard]] const std::vector<Hyperparameter>& hyperparameters() const {
    return hyperparameters_;
  }
  [[nodiscard]] const std::vector<TypicalValue>& typical_values() const { return typical_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] Index dimension() const { return std::ssize(axes_); }

  [[nodiscard]] Vector start() const { return gather(&Axis::start); }
  /// The point that the data suggest, within the bounds. It is the start, unless the user gave one.
  [[nodiscard]] Vector typical() const { return gather(&Axis::typical); }
  [[nodiscard]] Vector lower() const { return gather(&Axis::lower); }
  [[nodiscard]] Vector upper() const { return gather(&Axis::upper); }

  [[nodiscard]] ParameterValues values(const Vector& point) const;
  /// Takes another fit's values for all that are not fixed. Throws InputError if one is missing.
  [[nodiscard]] ParameterValues inherit(const std::vector<NamedValue>& fitted) const;
  [[nodiscard]] std::vector<NamedValue> named(const ParameterValues& values) const;

  /// Picks the entries of a gradient that belong to the axes.
  [[nodiscard]] Vector free_part(const ParameterValues& gradient) const;
  /// The sum of the log priors, up to a constant. It adds their derivatives to `gradient`, unless
  /// that is null.
  [[nodiscard]] double log_prior(const Vector& point, Vector* gradient) const;
  /// The logarithm of the integral of exp(log_prior) within the bounds.
  [[nodiscard]] double log_prior_normalizer() const;

  /// This space, with a weak prior on each hyperparameter that has none.
  [[nodiscard]] HyperparameterSpace with_weak_priors() const;
  /// This space, starting at those of another fit's values that have the same paths and sizes.
  [[nodiscard]] HyperparameterSpace starting_at(const std::vector<NamedValue>& fitted) const;

 private:
  /// The coordinates of one hyperparameter, from the axis `first` on, are normal about `centre`
  /// with the covariance own_sd² I + common_sd² 1 1ᵀ.
  struct NormalPrior {
    Index first;
    Vector centre;
    double own_sd;
    double common_sd;
  };

  [[nodiscard]] Vector gather(double Axis::*field) const;
  [[nodiscard]] NormalPrior weak_prior(Index first) const;

  std::vector<Hyperparameter> hyperparameters_;
  std::vector<TypicalValue> typical_;
  std::vector<Axis> axes_;
  std::vector<NormalPrior> normal_priors_;
  /// Whether the targets are labels, whose latent functions have no scale in the data.
  bool has_labels_;
};

}  // namespace gpclab
