#pragma once

#include "gpclab/model/likelihood.hpp"

namespace gpclab::likelihoods {

void add_binary(Registry& registry);
void add_interval(Registry& registry);

}  // namespace gpclab::likelihoods
