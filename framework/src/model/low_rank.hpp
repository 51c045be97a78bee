#pragma once

#include "gpclab/model/prior.hpp"

namespace gpclab {

/// The pivoted Cholesky factor of a Gram matrix, to its numerical rank r, without forming it.
/// Nothing if r is above `most`. `left_out` gets the diagonal of the remainder.
std::optional<PivotedCholesky> low_rank_factor(const Prior& prior, const Inputs& inputs, Index most,
                                               Vector& left_out);

}  // namespace gpclab
