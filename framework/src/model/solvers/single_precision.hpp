// The dense solver in single precision, for the early steps of a search.
#pragma once

#include "gpclab/model/solver.hpp"

namespace gpclab {

/// Its systems throw NumericalError at a negative precision.
std::unique_ptr<const CovarianceOperator> single_precision_covariance(
    const CovarianceRequest& request);

}  // namespace gpclab
