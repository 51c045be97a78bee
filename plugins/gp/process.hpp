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
  NamedArrays warm_start;
  /// Of the log evidence, shaped like Values.
  std::optional<Values> gradient{};
  /// See EvidenceAdjoint::approximate.
  bool rough_gradient = false;
  /// See EvidenceAdjoint::std_errors.
  Values gradient_std_error{};
};

/// The probabilistic model. Its hyperparameters are the mean's and the kernel's for each prior,
/// then the likelihood's.
struct Process {
  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const;
  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const;

  [[nodiscard]] std::vector<Prior> priors(Parameters values) const;
  [[nodiscard]] Parameters likelihood_values(Parameters values) const;

  /// It refers to all of its arguments.
  [[nodiscard]] Problem problem(std::span<const Prior> priors, const Dataset& train,
                                const Values& values) const;
  [[nodiscard]] Evaluation evaluate(const Inference& inference, const Dataset& train,
                                    const Values& values, const Request& request,
                                    const Context& context) const;

  std::shared_ptr<const Mean> mean;
  /// One that all the latent functions share, or one for each.
  std::vector<std::shared_ptr<const Kernel>> kernels;
  std::shared_ptr<const Likelihood> likelihood;

 private:
  /// The values or gradients that belong to one prior.
  template <class Span>
  [[nodiscard]] Span share(std::size_t prior, Span all) const;
};

}  // namespace gpclab::gp
