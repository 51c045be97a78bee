#pragma once

#include "gpclab/model/kernel.hpp"

namespace gpclab::kernels {

void add_stationary(Registry& registry);
void add_dot_product(Registry& registry);
void add_composite(Registry& registry);

}  // namespace gpclab::kernels
