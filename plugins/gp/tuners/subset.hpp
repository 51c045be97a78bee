// Some of the training rows, on which tuning can find its start.
#pragma once

#include "gpclab/data/inputs.hpp"

namespace gpclab::tuners {

/// Returns about `count` rows. Half are spread evenly, to show the wide patterns. The others lie in
/// clumps that are as dense as the whole, to show the fine ones.
std::vector<Index> spread_and_clumped_rows(const Inputs& train, Index count);

}  // namespace gpclab::tuners
