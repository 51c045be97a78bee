// The Gaussian box whose probability is the evidence, and the Gaussians that it is sampled from.
#pragma once

#include "gpclab/model/orthant_form.hpp"

namespace gpclab::orthant {

/// The evidence is the probability that z ~ N(m, R) lies in a box. Sites t_i(μ_i + x) =
/// exp(a_i x - τ_i x² / 2) turn that prior into two proposals q(z) ∝ N(z; m, R) Π t_i(z_i), both
/// with the mean μ. The narrow one has the sites as they are, and the wide one leaves out every τ.
/// Without sites there is only the wide one, which is then the prior. All is in sampling order.
struct Geometry {
  enum class Proposal { narrow, wide };

  /// `order` lists the form's variables, and `sites`, if any, are those of z in the form's order.
  Geometry(const OrthantForm& given, const std::vector<Index>& order,
           const std::optional<Sites>& sites);

  [[nodiscard]] Index size() const { return form.size(); }
  [[nodiscard]] bool has_sites() const { return narrow_root_.size() > 0; }

  /// L, with L Lᵀ the covariance of q.
  [[nodiscard]] const Matrix& root(Proposal q) const {
    return q == Proposal::narrow ? narrow_root_ : prior_root;
  }
  /// 1 / L_ii² - τ_i: the precision of z_i given those before it, once its own site is taken out.
  [[nodiscard]] double free_precision(Proposal q, Index i) const;
  /// log ∫ N(z; m, R) Π t_i dz.
  [[nodiscard]] double log_scale(Proposal q) const;
  /// Turns rows of innovations e, with z = μ + L e, into w, with z = m + C w.
  void whiten(Proposal q, MatrixSpan innovations) const;

  OrthantForm form;
  /// C, with R = C Cᵀ.
  Matrix prior_root;
  /// The box, relative to μ.
  Vector lower;
  Vector upper;
  /// a and τ.
  Vector site_slope;
  Vector site_precision;

 private:
  void apply_sites();

  Vector whitened_mean_;  // C⁻¹ (μ - m)
  Matrix shrinkage_;      // V, with L = C V⁻¹ for the narrow proposal
  Matrix narrow_root_;
};

}  // namespace gpclab::orthant
