#pragma once

#include "gpclab/model/preprocessor.hpp"
#include "tuning.hpp"

namespace gpclab::gp {

/// A gp's options, and the kernels that they name. Those are made once, since one may read a file.
struct Blueprint {
  explicit Blueprint(const Options& given);

  Config options;
  const Registry& registry;
  std::vector<Config> kernel_configs;
  std::vector<std::shared_ptr<const Kernel>> kernels;
};

/// A blueprint on some data, which settle the options that it left out. Throws InputError if they
/// do not suit each other.
struct Recipe {
  Recipe(const Blueprint& blueprint, const Dataset& data,
         const Context& context = Context().quiet());

  /// Lets the kernels learn from the training inputs, as they must before they are evaluated.
  void adapt_kernels(const Context& context);

  Config options;
  Preprocessor preprocessor;
  Dataset train;
  std::shared_ptr<const Inference> inference;
  Process process;
  Index latents;
  std::optional<TuningSettings> tuning;
};

}  // namespace gpclab::gp
