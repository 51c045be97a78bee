#pragma once

#include "gpclab/base/context.hpp"
#include "gpclab/data/dataset.hpp"
#include "gpclab/model/prediction.hpp"
#include "gpclab/model/summary.hpp"
#include "gpclab/registry/registry.hpp"

namespace gpclab {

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
};

struct FitRequest {
  const Dataset& train;
  /// Whether the summary should have the gradient of the log evidence.
  bool wants_gradient = false;
};

/// A recipe that turns data into a Model.
class Estimator : public Component {
 public:
  static constexpr const char* kKind = "estimator";

  /// Throws InputError if such data cannot be fitted. It is quick, and runs before any work starts.
  virtual void check(const Dataset& /*data*/) const {}

  [[nodiscard]] virtual std::unique_ptr<Model> fit(const FitRequest& request,
                                                   const Context& context) const = 0;
};

}  // namespace gpclab
