// A function for each type of figure, which makes it from a study's results and stored records.
#pragma once

#include "report/figures/plot_input.hpp"

namespace gpclab {

using Figures = std::vector<Figure>;

// These show scores, and are in score_plots.cpp.
Figures plot_sweep(const PlotInput& input);
Figures plot_contours(const PlotInput& input);
Figures plot_error_time(const PlotInput& input);
// This one is in score_maps.cpp.
Figures plot_maps(const PlotInput& input);

// These compare test predictions with the reference's, and are in scatter_plots.cpp.
Figures plot_probabilities(const PlotInput& input);
Figures plot_latents(const PlotInput& input);

// These show the test predictions of all the splits together, and are in prediction_plots.cpp.
Figures plot_reliability(const PlotInput& input);
Figures plot_rejection(const PlotInput& input);
Figures plot_latent_histogram(const PlotInput& input);
Figures plot_probability_histogram(const PlotInput& input);
/// The probabilities of all the classes, or only the second's if there are two.
Matrix plotted_probabilities(const Prediction& prediction);

// These show the first split's model on a grid of inputs, and are in grid_plots.cpp.
Figures plot_predictive(const PlotInput& input);
Figures plot_map(const PlotInput& input);
Figures plot_prior_draws(const PlotInput& input);
/// The probabilities of the classes. A model without any gets 1 for the class that it chooses.
Matrix class_shares(const Prediction& prediction, Index classes);

// These show the parts of that model, and are in latent_plots.cpp.
Figures plot_likelihood(const PlotInput& input);
Figures plot_density(const PlotInput& input);
Figures plot_joint(const PlotInput& input);
Figures plot_covariance(const PlotInput& input);

// These show what tuning found, and are in tuning_plots.cpp.
Figures plot_relevance(const PlotInput& input);
Figures plot_hyperparameters(const PlotInput& input);
Figures plot_tuning(const PlotInput& input);

}  // namespace gpclab
