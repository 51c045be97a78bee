#pragma once

#include "gpclab/base/context.hpp"
#include "gpclab/data/dataset.hpp"
#include "gpclab/model/prediction.hpp"
#include "gpclab/model/saved.hpp"
#include "gpclab/registry/registry.hpp"

namespace gpclab {

struct JointRequest {
  Index draws = 0;
  Index prior_draws = 0;
  bool covariance = false;
};

/// Laid out as by Posterior::draw and Posterior::joint_covariance.
struct JointLatents {
  Matrix draws{};
  Matrix prior_draws{};
  Matrix covariance{};
};

/// A fitted estimator. Immutable, and safe to share between threads.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual const Summary& summary() const = 0;
  [[nodiscard]] virtual Prediction predict(const Inputs& inputs, const Context& context) const = 0;

  /// For each training case from all the others; nothing if the model has no such estimate.
  [[nodiscard]] virtual std::optional<Prediction> leave_one_out(const Context& /*context*/) const {
    return std::nullopt;
  }

  /// What is wanted, and what the model can give, of the latent values at all the inputs together.
  [[nodiscard]] virtual JointLatents joint(const Inputs& /*inputs*/,
                                           const JointRequest& /*request*/,
                                           const Context& /*context*/) const {
    return {};
  }

  /// What Estimator::restore needs.
  [[nodiscard]] virtual SavedFit save() const { return {summary()}; }
};

struct FitRequest {
  const Dataset& train;
  /// Whether the summary should have the gradient of the log evidence.
  bool wants_gradient = false;
  /// If false, only the model's summary will be used, so a sampler need not keep its draws.
  bool wants_predictions = true;
  /// The summary of the method that Estimator::source names, on the same data.
  const Summary* source = nullptr;
};

/// What a fit will take, known before it starts.
struct MemoryNeed {
  double bytes = 0;
  /// What to use if that is too much, as a sentence without its full stop; it may be empty.
  std::string alternative{};
  /// What the fit may grow to if it finds room, as when tuning raises the rank of a kernel matrix.
  /// It counts only where it is above `bytes`.
  double peak_bytes = 0;

  // The size of the model's predictions follows from these.

  /// The number of latent functions that it predicts.
  Index latents = 0;
  /// Whether Model::joint gives draws, and a covariance.
  bool has_draws = false;
  bool has_covariance = false;

  /// Why this process cannot meet the need, if it cannot.
  [[nodiscard]] std::optional<std::string> refusal() const;
  /// How many such fits may run at once: at least one, and at most one for each thread.
  [[nodiscard]] Index concurrency() const;
};

/// A recipe that turns data into a Model.
class Estimator : public Component {
 public:
  static constexpr const char* kKind = "estimator";

  /// Throws InputError if such data cannot be fitted. It is quick, and runs before any work starts.
  virtual void check(const Dataset& /*data*/) const {}

  /// Its own resolved configuration, with the options filled in whose defaults depend on the data.
  [[nodiscard]] virtual Config completed(const Config& resolved, const Dataset& /*data*/) const {
    return resolved;
  }

  /// What cross-validation should try if the user gives no grid: a map from options' paths to
  /// lists.
  [[nodiscard]] virtual Config usual_grid(const Dataset& /*train*/) const {
    return Config::map({});
  }

  /// The resolved configurations of any estimators that a fit may try and that no component option
  /// names, such as the points of a grid. Stored results and models depend on those too.
  [[nodiscard]] virtual std::vector<Config> candidates(const Dataset& /*data*/) const { return {}; }

  /// False if its models are known to give only labels for such data.
  [[nodiscard]] virtual bool gives_probabilities(const Dataset& /*data*/) const { return true; }

  /// A fit that would not fit in memory is refused.
  [[nodiscard]] virtual MemoryNeed memory(const FitRequest& /*request*/) const { return {}; }

  /// The name of another method of the study, whose fitted hyperparameters this one takes.
  [[nodiscard]] virtual std::optional<Config> source() const { return std::nullopt; }
  /// Throws InputError if that method's hyperparameters would mean something else here.
  virtual void check_source(const Estimator& /*source*/, const Dataset& /*data*/) const {}

  [[nodiscard]] virtual std::unique_ptr<Model> fit(const FitRequest& request,
                                                   const Context& context) const = 0;

  /// A model that predicts, to the bit, as the one that was saved. The context has the random
  /// stream that `fit` had. Throws InputError if `saved` does not suit the options and the data.
  /// By default it fits again, which gives the same model, only slowly.
  [[nodiscard]] virtual std::unique_ptr<Model> restore(const Dataset& train,
                                                       const SavedFit& /*saved*/,
                                                       const Context& context) const {
    return fit({train}, context);
  }
};

}  // namespace gpclab
