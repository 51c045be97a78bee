#pragma once

#include "gpclab/model/estimator.hpp"
#include "gpclab/model/preprocessor.hpp"
#include "process.hpp"

namespace gpclab::gp {

/// A posterior, and the way from raw inputs through it to predictions.
struct Fitted {
  Preprocessor preprocessor;
  Process process;
  Values values;
  Index latents;
  std::shared_ptr<const Posterior> posterior;
  /// Whether to average the likelihood over the latent values, or take it at their mean.
  bool averaged;
  Summary summary;
};

std::unique_ptr<Model> make_model(Fitted fitted);

}  // namespace gpclab::gp
