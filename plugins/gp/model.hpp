#pragma once

#include "gpclab/model/estimator.hpp"
#include "recipe.hpp"

namespace gpclab::gp {

/// The way from raw inputs, through a posterior at these values, to predictions.
std::unique_ptr<Model> make_model(Recipe recipe, Values values,
                                  std::shared_ptr<const Posterior> posterior, Summary summary);

}  // namespace gpclab::gp
