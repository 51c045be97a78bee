#include "gpclab/registry/plugin.hpp"

#include "likelihoods.hpp"

GPCLAB_PLUGIN(registry) {
  gpclab::likelihoods::add_binary(registry);
  gpclab::likelihoods::add_interval(registry);
}
