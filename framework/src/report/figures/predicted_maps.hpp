// Maps of a model's predictions and of their uncertainty. Their size does not grow with the rows.
#pragma once

#include "gpclab/data/dataset.hpp"
#include "report/figures/contours.hpp"

namespace gpclab {

/// Names what a model predicts, as in "probability of yes" or "mean cases per exposure".
std::string response_label(const Targets& targets, const std::string& target,
                           bool gives_probabilities);

/// Shades the map by a response, which has a row for each point and a column for each class, or one
/// for a mean. Of more than two classes it shows the likeliest. Returns the shaded heights.
Surface shade_by_response(Figure& map, const Matrix& response, const Vector& x, const Vector& y);

/// Returns a figure with the axes of `map`, shaded by the latent standard deviations.
Figure uncertainty_map(const Figure& map, const Surface& deviations);

/// Gives a map of longitudes and latitudes the shape that it has on the ground, at its middle.
void keep_ground_shape(Figure& map);

}  // namespace gpclab
