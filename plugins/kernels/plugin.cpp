#include "gpclab/registry/plugin.hpp"

#include "kernels.hpp"

GPCLAB_PLUGIN(registry) {
  gpclab::kernels::add_stationary(registry);
  gpclab::kernels::add_dot_product(registry);
  gpclab::kernels::add_composite(registry);
}
