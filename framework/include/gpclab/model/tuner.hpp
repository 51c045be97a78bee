// A tuner chooses the hyperparameters of a `gp`. An optimiser returns one point. An integrator
// returns several with weights, and the model then predicts their mixture.
#pragma once

#include <limits>

#include "gpclab/model/process.hpp"
#include "gpclab/numerics/optimize.hpp"

namespace gpclab {

struct TuningProblem {
  const Process& process;
  /// These are the data after preprocessing.
  const Dataset& train;
  /// It has at least one dimension.
  const HyperparameterSpace& space;
  /// The method whose evidence is to be used: that of the option `with`, or else the model's own.
  std::shared_ptr<const Inference> inference;
  /// The summary of the method that Tuner::source names, on the same data.
  const Summary* source = nullptr;
  /// The inferences that the fit's budget allows. A tuner that runs more is cancelled, and the
  /// model takes the best point that it tried.
  Index max_evaluations = std::numeric_limits<Index>::max();

  /// The log evidence plus the log priors at a point, or nothing where inference fails or does not
  /// converge. It fills `gradient` unless that is null, which needs Inference::has_gradient.
  [[nodiscard]] std::optional<ObjectiveValue> objective(const Vector& point, Vector* gradient,
                                                        const Context& context) const;
};

/// The context for inference at a trial point. Such a point is no result, so its warnings are
/// dropped. All share one random stream, which makes a sampler's estimate a smoother function of
/// the hyperparameters.
Context trial_context(const Context& context);

struct WeightedPoint {
  /// HyperparameterSpace::values makes these from coordinates.
  ParameterValues values;
  /// It must be positive. The weights need not sum to 1.
  double weight = 1;
  /// If the points are sampled, in Tuning::runs independent runs, this is the point's run.
  Index run = 0;
  /// What the problem's method left at this point. It speeds up the model's own inference there.
  NamedArrays warm_start{};
};

/// What a tuner has found by integrating over the hyperparameters.
struct HyperparameterPosterior {
  Evidence log_evidence;
  /// The marginal medians, and the ends of the central 90% intervals.
  ParameterValues median;
  ParameterValues lower;
  ParameterValues upper;
  /// These join Summary::diagnostics.
  std::map<std::string, double> diagnostics{};
};

struct Tuning {
  /// Without a `posterior`, the model's summary is that of its fit at the point with the largest
  /// weight.
  std::vector<WeightedPoint> points{};
  /// If this is false, so is the model's status. The tuner should also warn, and say why.
  bool converged = true;
  /// The number of times that it ran inference.
  Index evaluations = 0;
  /// These become Summary::tuning and Summary::trace.
  std::string reason{};
  std::vector<double> trace{};
  std::optional<HyperparameterPosterior> posterior{};
  /// With more than one run, their spread gives the Monte Carlo errors of predictions.
  Index runs = 1;
};

/// The form of an inference method that tunes the hyperparameters while it fits, as one that trains
/// on minibatches does. The tuner `evidence` leaves its search to such a method.
class JointTuning {
 public:
  virtual ~JointTuning() = default;

  /// Returns one point, whose warm start is the fit that the model goes on from. It reports each
  /// round of its work to Process::on_evaluation, and takes no more than
  /// TuningProblem::max_evaluations of them. Inference::operations gives the work of one round if
  /// the size `is_warm`, and of all of them if not.
  [[nodiscard]] virtual Tuning tune(const TuningProblem& problem, const Context& context) const = 0;
};

/// The estimates of a fit's memory and time rest on these.
struct TuningCost {
  /// The most inferences that run at once. It is 0 if the tuner runs none.
  Index concurrent_inferences = 1;
  /// The most points that it returns.
  Index points = 1;
  /// About how many inferences it runs besides a search for the optimum, and how many searches.
  Index evaluations = 0;
  Index searches = concurrent_inferences > 0 ? 1 : 0;
};

class Tuner : public Component {
 public:
  static constexpr const char* kKind = "tuner";

  /// With this option in a tuner's schema, the user can name another method to tune with.
  static Option with_option();

  /// The name of another method of the study, if the tuner needs that method's fit.
  [[nodiscard]] virtual std::optional<Config> source() const { return std::nullopt; }
  [[nodiscard]] virtual TuningCost cost() const { return {}; }
  /// The same, for a tuner whose needs depend on the problem. By default it is `cost`.
  [[nodiscard]] virtual TuningCost cost_of(const TuningProblem& /*problem*/) const {
    return cost();
  }

  /// Throws NumericalError if it finds no point.
  [[nodiscard]] virtual Tuning tune(const TuningProblem& problem, const Context& context) const = 0;
};

}  // namespace gpclab
