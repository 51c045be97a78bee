#include "weights.hpp"

namespace gpclab::variational {

Cholesky WeightSites::posterior_precision() const {
  Symmetric total = precision;
  total.lower.diagonal().array() += 1;
  auto factor = Cholesky::of(std::move(total));
  if (!factor || !shift.allFinite()) {
    throw NumericalError(
        "training on minibatches diverged; check the scale of the targets and hyperparameters");
  }
  return *std::move(factor);
}

SparseGaussian::SparseGaussian(InducingSet inducing, WeightSites sites)
    : inducing_(std::move(inducing)), sites_(std::move(sites)), whitener_(inducing_.lower()) {
  const Cholesky precision = sites_.posterior_precision();
  mean_ = precision.solve(sites_.shift);
  covariance_ = precision.inverse();
  invert_triangular(whitener_);
  reduction_ = -covariance_.dense();
  reduction_.diagonal().array() += 1;
  divergence_ = (mean_.squaredNorm() + static_cast<double>(mean_.cols()) *
                                           (precision.log_determinant() - reduction_.trace())) /
                2;
  multiply_triangular(Side::left, whitener_, Use::transposed, reduction_);
}

// The sites came from rows that are gone, so the new features of those rows are interpolated from
// the old ones: φ' ≈ T φ, where T = L'⁻¹ K'(Z', Z) L⁻ᵀ is exact at the old inducing inputs Z.
WeightSites SparseGaussian::carry(WeightSites sites, const InducingSet& next) const {
  const Inputs& inputs = inducing_.inputs();
  // The sites are on f - m, so they also follow the prior mean m.
  if (sites.shift.cols() == 1) {
    Matrix change = next.prior().mean(inputs) - inducing_.prior().mean(inputs);
    multiply_triangular(Side::left, whitener_, Use::plain, change);
    sites.shift -= sites.precision.times(change);
  }
  Matrix map = next.prior().cross(next.inputs(), inputs);
  map.diagonal() *= 1 + next.noise();
  solve_triangular(Side::left, next.lower(), Use::plain, map);
  multiply_triangular(Side::right, whitener_, Use::transposed, map);

  // With Λ + ε I = F Fᵀ, the product T Λ Tᵀ takes less work, and stays semidefinite.
  constexpr double kRounding = 1e-13;
  Matrix& root = sites.precision.lower;
  root.diagonal().array() += kRounding * (1 + root.diagonal().maxCoeff());
  if (!factorize(root)) {
    throw NumericalError("the precision of the inducing values is not positive semidefinite");
  }
  WeightSites carried{{Matrix::Zero(map.rows(), map.rows())},
                      product(map, Use::plain, sites.shift, Use::plain)};
  multiply_triangular(Side::right, root, Use::plain, map);
  rank_update(1, map, Use::plain, carried.precision.lower);
  return carried;
}

}  // namespace gpclab::variational
