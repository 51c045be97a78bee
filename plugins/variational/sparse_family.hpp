#pragma once

#include "family.hpp"
#include "gpclab/model/sparse.hpp"

namespace gpclab::variational {

/// Any W, on M inducing inputs (Titsias 2009): O(n M² D² + M³ D³).
class SparseFamily final : public Family {
 public:
  /// With features that come from no InducingSet, its spreads have no adjoint and no posterior.
  SparseFamily(const Problem& problem, Matrix directions, Matrix features,
               std::optional<InducingSet> inducing = {});

  [[nodiscard]] std::shared_ptr<const Spread> spread(const Matrix& parameters) const override;
  [[nodiscard]] Shift shift(const Matrix& weights) const override;
  /// A solve does few operations, but waits twice for all of Φ to come from memory.
  [[nodiscard]] Index solves_in_a_spread() const override {
    return std::max<Index>(features.rows() * directions.cols() / 30, 10);
  }

  const Problem& problem;
  Matrix directions;
  /// Φ, M x n.
  Matrix features;
  std::optional<InducingSet> inducing;
  /// The prior variance that the features leave unexplained.
  Vector remainder;
};

class SparseSpread final : public Spread {
 public:
  SparseSpread(const SparseFamily& family, const Matrix& precision);

  [[nodiscard]] NewtonStep solve(const Matrix& residual) const override;
  [[nodiscard]] PriorAdjoint adjoint(const Matrix& weights) const override;
  [[nodiscard]] std::shared_ptr<const Posterior> posterior(const Matrix& weights) const override;

  /// Of P.
  [[nodiscard]] const Cholesky& factor() const { return factor_; }

 private:
  const SparseFamily& family_;
  Cholesky factor_;
  Symmetric inverse_;
};

}  // namespace gpclab::variational
