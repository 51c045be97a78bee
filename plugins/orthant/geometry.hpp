#pragma once

#include "gpclab/model/orthant_form.hpp"

namespace gpclab::orthant {

/// The evidence as the probability that z ~ N(m, R) lies in a box, and a
/// Gaussian q(z) ∝ N(z; m, R) Π t_i(z_i) to sample it from. About the mean μ of q, each site is
/// t_i(μ_i + x) = exp(a_i x - τ_i x² / 2). Without sites, q is the prior. All is in sampling order.
struct Geometry {
  /// `order` lists the form's variables, and `sites`, if any, are those of z in the form's order.
  Geometry(const OrthantForm& given, const std::vector<Index>& order,
           const std::optional<Sites>& sites);

  [[nodiscard]] Index size() const { return form.size(); }

  /// Turns rows of innovations e, with z = μ + L e, into w, with z = m + C w.
  void whiten(MatrixSpan innovations) const;

  OrthantForm form;
  /// C, with R = C Cᵀ.
  Matrix prior_root;
  /// L, with L Lᵀ the covariance of q.
  Matrix root;
  /// The box, relative to μ.
  Vector lower;
  Vector upper;
  /// a.
  Vector site_slope;
  /// 1 / L_ii² - τ_i: the precision of z_i given those before it, once its own site is taken out.
  Vector free_precision;
  /// log ∫ N(z; m, R) Π t_i dz.
  double log_scale = 0;

 private:
  void apply_sites(const Vector& precision);

  Vector whitened_mean_;  // C⁻¹ (μ - m)
  Matrix shrinkage_;      // V, with L = C V⁻¹; empty without sites
};

}  // namespace gpclab::orthant
