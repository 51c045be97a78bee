#pragma once

#include "gpclab/base/matrix.hpp"

namespace gpclab::mcmc {

/// The worst over all the quantities that were watched.
struct Mixing {
  double r_hat = 1;
  double effective_size = 0;
};

/// Split R-hat and the effective sample size (Gelman et al., Bayesian Data Analysis, 3rd edition,
/// sections 11.4 and 11.5). `traces` has a column for each quantity, which holds the `pieces` half
/// chains end to end.
Mixing diagnose(const Matrix& traces, Index pieces);

}  // namespace gpclab::mcmc
