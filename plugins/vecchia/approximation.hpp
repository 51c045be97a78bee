// The approximate prior covariance K = K₀ + Φᵀ Φ, where K₀ is Vecchia's, and its algebra under
// sites. All vectors are in the pattern's order.
#pragma once

#include "conjugate_gradients.hpp"
#include "selected_inverse.hpp"

namespace gpclab::vecchia {

struct Approximation {
  Approximation(Prior given, Terms parts, const Inputs& train,
                std::shared_ptr<const Pattern> pattern, double share, const Context& context);

  [[nodiscard]] const Pattern& pattern() const { return *local.pattern; }
  [[nodiscard]] Neighbourhoods neighbourhoods(const Pattern& of) const {
    return {terms.local, nugget, inputs, of.lists(), of.neighbours()};
  }

  /// These two go from the order of the training rows to that of the pattern, and back.
  [[nodiscard]] Vector ordered(const VectorView& x) const;
  [[nodiscard]] Vector by_row(const Vector& x) const;

  /// K a.
  [[nodiscard]] Vector operator*(const Vector& a) const;

  Prior prior;
  Terms terms;
  double nugget;
  Inputs inputs;
  SparsePrior local;
  /// Φ, which has no rows if the kernel has no term of low rank.
  Matrix root;
};

/// Φ enters by Woodbury's identity. With R₀ = (K₀ + T⁻¹)⁻¹, Y = R₀ Φᵀ and A = I + Φ Y,
/// R = R₀ - Y A⁻¹ Yᵀ.
class FactoredSystem {
 public:
  /// It refers to the two priors, of which `local` stands for K₀.
  FactoredSystem(const Approximation& prior, const SparsePrior& local, Vector precision);

  [[nodiscard]] const Factor& factor() const { return factor_; }
  [[nodiscard]] double log_determinant() const;
  /// Solves (K⁻¹ + T) x = v.
  [[nodiscard]] Latent solve(Vector v) const;
  [[nodiscard]] Vector variances(const SelectedInverse& inverse) const;
  /// See SiteSystem::adjoint.
  [[nodiscard]] std::vector<Vector> gradient(Conditionals of_determinant, const Vector& a,
                                             const Vector& b) const;

  /// K₀ Y. Given the weights of Φ, the posterior mean depends on them through Φᵀ - K₀ Y.
  [[nodiscard]] const Matrix& absorbed() const { return absorbed_; }
  /// A⁻¹, the posterior covariance of those weights.
  [[nodiscard]] const Matrix& weight_covariance() const { return weight_covariance_; }

 private:
  const Approximation& prior_;
  Factor factor_;
  Matrix y_;
  Matrix absorbed_;
  Matrix weight_covariance_;
  double log_determinant_of_a_ = 0;
};

}  // namespace gpclab::vecchia
