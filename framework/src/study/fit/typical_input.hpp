// The input at which figures hold the columns that they do not vary.
#pragma once

#include "gpclab/data/dataset.hpp"

namespace gpclab {

/// A text column's values with the total weight of each, the commonest first.
std::vector<std::pair<std::string, double>> weighted_levels(const Dataset& train, Index column);

/// One input with the lower weighted median of each numeric feature, and the commonest value of
/// each text column.
Inputs typical_input(const Dataset& train);

/// Copies of one input, for the caller to vary. No row of a file has their identities.
Inputs::Columns copies_of(const Inputs& input, Index count);

}  // namespace gpclab
