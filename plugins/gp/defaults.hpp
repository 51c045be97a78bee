// Which likelihood and inference method go together, and which a model gets if it names none.
#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab::gp {

/// Whether a gp's resolved options give each latent function its own prior.
bool has_separate_priors(const Config& options);

/// Adds a likelihood, if there is none, that suits the targets and any inference that they name.
Config with_likelihood(const Config& options, const Targets& targets, const Registry& registry);
/// Adds an inference method, if there is none, that suits the options' likelihood and solver.
/// It puts a sampler in the place of `exact`, where that has no closed form.
Config with_inference(const Config& options, const Targets& targets, const Registry& registry);

/// Throws an InputError that names the alternatives, if the method does not suit the options.
std::shared_ptr<const Inference> make_inference(const Config& method, const Config& options,
                                                const Targets& targets, const Registry& registry);

/// What to use when the model that the options describe is too large.
std::string smaller_alternative(const Config& options, const Dataset& train,
                                const Registry& registry);

}  // namespace gpclab::gp
