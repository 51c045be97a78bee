#pragma once

#include "gpclab/model/estimator.hpp"
#include "process.hpp"

namespace gpclab::gp {

/// A posterior, and the way from raw inputs through it to predictions.
struct Fitted {
  std::optional<Standardizer> standardizer;
  std::shared_ptr<const Posterior> posterior;
  std::shared_ptr<const Likelihood> likelihood;
  Values likelihood_values;
  /// Whether to average the likelihood over the latent values, or take it at their mean.
  bool averaged;
  Summary summary;
};

std::unique_ptr<Model> make_model(Fitted fitted);

}  // namespace gpclab::gp
