// One Gaussian proposal for the latent variables, and the run of a group of particles under it.
#pragma once

#include "latent_variables.hpp"
#include "quantile_table.hpp"

namespace gpclab::orthant {

/// The particles of one proposal.
struct ProposalRun {
  /// The weights sum to an unbiased estimate of Z.
  Array log_weights;
  /// Σ τ_i x_i² / 2, by which the proposals share out the particles. Where the first one follows a
  /// heavy tail, the term is that of the tail. The others would seldom reach such a particle.
  Array site_energy;
  /// It has a row for each particle's w, if those were wanted.
  Matrix whitened;
};

/// q ∝ N(w; 0, I) Π t_i, where the sites' precisions are scaled by `strength`. Its mean is μ
/// whatever that is. With I + Cᵀ T C = Vᵀ V for a lower triangular V, its covariance is L Lᵀ for L
/// = C V⁻¹.
class LatentProposal {
 public:
  /// Unless it is sequential, it draws from q itself, and never resamples.
  LatentProposal(const LatentVariables& variables, double strength, bool is_sequential,
                 const Context& context);

  /// Stops being sequential, if a pilot does better without that.
  void keep_steps_if_better(const Context& context);

  /// `first` is the proposal with the sites at full strength.
  [[nodiscard]] ProposalRun run(Index particles, bool wants_particles, const LatentProposal& first,
                                const Context& context) const;

  /// log ∫ N(w; 0, I) Π t_i dw.
  [[nodiscard]] double log_scale() const { return log_scale_; }
  [[nodiscard]] double strength() const { return strength_; }
  [[nodiscard]] const Matrix& root() const { return root_.size() > 0 ? root_ : variables_.root; }
  /// V is empty if the strength is 0.
  [[nodiscard]] const Matrix& shrinkage() const { return shrinkage_; }

 private:
  class LatentStepper;

  /// How one variable is drawn. Without a table, it takes its conditional under q.
  struct Step {
    /// Its standard deviation given the earlier variables, without its own site's precision.
    double free_sd = 0;
    std::optional<QuantileTable> table{};
  };
  [[nodiscard]] Step step_of(Index i, double centre_variance) const;
  /// Whether the variable's draws have its likelihood's heavy tail. They do if much of its
  /// precision, given the earlier ones, comes from its own site, which its table replaces.
  [[nodiscard]] bool follows_tail(Index i) const;

  const LatentVariables& variables_;
  double strength_;
  bool is_sequential_;
  Matrix shrinkage_;
  Matrix root_;
  double log_scale_;
  std::vector<Step> steps_;
};

/// One row's target, repeated, so that a likelihood can take all the particles in one call.
Targets repeated_target(const Problem& problem, Index row, Index count);

}  // namespace gpclab::orthant
