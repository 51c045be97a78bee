#include "gpclab/model/inference.hpp"

#include "gpclab/model/coupled.hpp"
#include "gpclab/model/particles.hpp"
#include "gpclab/model/sites.hpp"
#include "gpclab/model/sparse.hpp"

namespace gpclab {

std::shared_ptr<const Posterior> Inference::restore(const Problem& problem,
                                                    const NamedArrays& saved,
                                                    const Context& /*context*/) const {
  const Prior& prior = problem.prior();
  const Inputs& train = problem.inputs;
  if (saved.contains("basis")) {
    return std::make_shared<ParticlePosterior>(prior,
                                               Particles::restore(saved, train, problem.latents()));
  }
  if (saved.contains("inducing")) {
    return std::make_shared<SparsePosterior>(
        SparsePosterior::restore(saved, prior, train, problem.latents()));
  }
  const auto weights = [&] {
    return saved_array(saved, "weights", problem.size(), problem.latents());
  };
  if (saved.contains("site_precision") && problem.latents() == 1) {
    SiteFactor factor(prior.gram(train), saved_array(saved, "site_precision", problem.size(), 1));
    return std::make_shared<SitePosterior>(prior, train, std::move(factor), weights());
  }
  if (auto factor = CoupledFactor::restore(saved, problem.priors, train, problem.latents())) {
    return std::make_shared<CoupledPosterior>(problem.priors, train, std::move(factor), weights());
  }
  return nullptr;
}

}  // namespace gpclab
