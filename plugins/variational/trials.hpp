#pragma once

#include "gpclab/model/sparse.hpp"
#include "site_bound.hpp"

namespace gpclab::variational {

/// For up to `most` inducing inputs. It refers to all of its arguments.
std::unique_ptr<InducingTrials> make_trials(const Problem& problem, const SiteBound& sites,
                                            Index most, const Context& context);

}  // namespace gpclab::variational
