// The Gaussian q over the whitened weights of a sparse model, in natural parameters.
#pragma once

#include "gpclab/model/sparse.hpp"

namespace gpclab::variational {

/// The factor exp(hᵀ w - ½ wᵀ Λ w) that stands for the data, in the weights w of each of D
/// functions. Rows with the features φ_i and the site precisions w_i give Λ = Σ w_i φ_i φ_iᵀ.
struct WeightSites {
  /// Λ is M x M, and all the functions share it.
  Symmetric precision;
  /// h is M x D.
  Matrix shift;

  /// The factor of no data.
  static WeightSites none(Index inducing, Index functions) {
    return {{Matrix::Zero(inducing, inducing)}, Matrix::Zero(inducing, functions)};
  }

  /// Factorises I + Λ. Throws NumericalError if that is not finite.
  [[nodiscard]] Cholesky posterior_precision() const;
};

/// The weights of each function are N(μ_d, S), with S = (I + Λ)⁻¹ and μ = S h.
class SparseGaussian {
 public:
  SparseGaussian(InducingSet inducing, WeightSites sites);

  [[nodiscard]] const InducingSet& inducing() const { return inducing_; }
  [[nodiscard]] const WeightSites& sites() const { return sites_; }
  /// Returns μ, which is M x D.
  [[nodiscard]] const Matrix& mean() const { return mean_; }
  /// Returns S.
  [[nodiscard]] const Symmetric& covariance() const { return covariance_; }
  /// Returns L⁻¹, in the lower triangle. Products with it are faster than solving with L.
  [[nodiscard]] const Matrix& whitener() const { return whitener_; }
  /// Returns R = L⁻ᵀ (I - S). The data lower the variance at x by k(x)ᵀ R φ(x).
  [[nodiscard]] const Matrix& reduction() const { return reduction_; }
  /// Returns KL(q, prior).
  [[nodiscard]] double divergence() const { return divergence_; }

  /// Returns sites in these weights as sites in those of other inducing inputs, or another prior.
  [[nodiscard]] WeightSites carry(WeightSites sites, const InducingSet& next) const;

 private:
  InducingSet inducing_;
  WeightSites sites_;
  Matrix mean_;
  Symmetric covariance_;
  Matrix whitener_;
  Matrix reduction_;
  double divergence_;
};

}  // namespace gpclab::variational
