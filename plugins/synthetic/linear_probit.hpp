#pragma once

#include "gpclab/model/generator.hpp"

namespace gpclab::synthetic {

/// The exact answers on one feature for f(x) = u x with u ~ N(0, 1) and a probit likelihood:
/// Z = ∫ N(u) Π Φ(y_i x_i u) du, and a prediction has one more factor Φ(x u), over Z.
/// Atiya, Fayed and Abdel-Gawad (2013), equation 66.
Truth linear_probit_truth(const Dataset& train, const Inputs& test);

}  // namespace gpclab::synthetic
