// Which likelihood and inference method go together, and which a model gets if it names none.
#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab::gp {

/// Whether a gp's resolved options give each latent function its own prior.
bool has_separate_priors(const Config& options);

/// Those options with a likelihood that suits the targets and any inference that they name.
Config with_likelihood(const Config& options, const Targets& targets, const Registry& registry);
/// Those options, which have a likelihood, with an inference method that suits it.
Config with_inference(const Config& options, const Registry& registry);

/// Throws an InputError that names the alternatives, if the method does not suit the options.
std::shared_ptr<const Inference> make_inference(const Config& method, const Config& options,
                                                const Registry& registry);

/// What to use when the model that the options describe is too large.
std::string smaller_alternative(const Config& options, const Registry& registry);

}  // namespace gpclab::gp
