#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab::gp {

/// The values of all of a Process's hyperparameters.
using Values = std::vector<Vector>;

struct Request {
  bool gradient = false;
  bool predictions = true;
  const NamedArrays* warm_start = nullptr;
};

/// Inference at one setting of the hyperparameters.
struct Evaluation {
  std::shared_ptr<const Posterior> posterior;
  Summary summary;
  /// Of the log evidence, shaped like Values.
  std::optional<Values> gradient;
};

/// The probabilistic model. Its hyperparameters are the mean's, the kernel's, then the
/// likelihood's.
struct Process {
  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const;
  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const;

  [[nodiscard]] Prior prior(Parameters values) const;
  [[nodiscard]] Parameters likelihood_values(Parameters values) const;

  [[nodiscard]] Evaluation evaluate(const Inference& inference, const Dataset& train,
                                    const Values& values, const Request& request,
                                    const Context& context) const;

  std::shared_ptr<const Mean> mean;
  std::shared_ptr<const Kernel> kernel;
  std::shared_ptr<const Likelihood> likelihood;
};

}  // namespace gpclab::gp
