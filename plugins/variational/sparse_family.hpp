// The family of Gaussians on inducing inputs.
#pragma once

#include "family.hpp"
#include "gpclab/model/sparse.hpp"

namespace gpclab::variational {

/// This family allows any W on M inducing inputs, and costs O(n M² D² + M³ D³).
class SparseFamily final : public Family {
 public:
  /// Without an InducingSet, the family's factorisations can give no adjoint and no posterior.
  SparseFamily(const Problem& problem, Matrix directions, Matrix features,
               std::optional<InducingSet> inducing = {});

  [[nodiscard]] std::shared_ptr<const Factorization> factorization(
      const Matrix& parameters) const override;
  [[nodiscard]] Shift shift(const Matrix& weights) const override;
  /// A solve takes few operations, but must read all of Φ from memory twice.
  [[nodiscard]] Index solves_per_factorization() const override {
    return std::max<Index>(features.rows() * directions.cols() / 30, 10);
  }

  const Problem& problem;
  Matrix directions;
  /// The features Φ are M x n.
  Matrix features;
  std::optional<InducingSet> inducing;
  /// The features explain this much of the prior variance at each row.
  Vector explained;
  /// The features leave this much of the prior variance unexplained at each row.
  Vector remainder;
};

class SparseFactorization final : public Factorization {
 public:
  SparseFactorization(const SparseFamily& family, const Matrix& precision);

  [[nodiscard]] NewtonStep solve(const Matrix& residual) const override;
  [[nodiscard]] PriorAdjoint adjoint(const Matrix& weights) const override;
  [[nodiscard]] std::shared_ptr<const Posterior> posterior(const Matrix& weights) const override;

  /// Returns the Cholesky factor of the weights' precision P.
  [[nodiscard]] const Cholesky& factor() const { return factor_; }

 private:
  const SparseFamily& family_;
  Cholesky factor_;
  Symmetric inverse_;
};

}  // namespace gpclab::variational
