#include "gpclab/registry/plugin.hpp"

#include "likelihoods.hpp"

GPCLAB_PLUGIN(registry) {
  gpclab::likelihoods::add_binary(registry);
  gpclab::likelihoods::add_gaussian(registry);
  gpclab::likelihoods::add_interval(registry);
  gpclab::likelihoods::add_multinomial_probit(registry);
  gpclab::likelihoods::add_softmax(registry);
}
