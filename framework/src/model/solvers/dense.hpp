// The dense solver holds all of K, and factorises it.
#pragma once

#include <algorithm>

#include "gpclab/model/solver.hpp"

namespace gpclab {

/// A factorisation has n / 6 or r / 4 times the operations of a product with K. But it runs 3 times
/// as fast while K fits in the cache, and 10 times once products wait for memory.
inline Index products_per_factor(Index order) {
  return std::max(std::min<Index>(order / 20, 35), order / 60);
}

/// Throws NumericalError if a dense fit would not fit in memory.
void require_room_for_dense(const CovarianceRequest& request);

/// Factorises the saved sites again under that solver.
std::shared_ptr<const Posterior> restore_sites(const Solver& solver, const Problem& problem,
                                               const NamedArrays& saved, const Context& context);

class DenseCovariance final : public CovarianceOperator {
 public:
  /// Without a prior, its systems have no posterior.
  explicit DenseCovariance(Symmetric gram, std::optional<Prior> prior = {}, Inputs train = {})
      : gram_(std::move(gram)), prior_(std::move(prior)), train_(std::move(train)) {}

  [[nodiscard]] const Symmetric& gram() const { return gram_; }

  [[nodiscard]] Vector operator*(const VectorView& x) const override { return gram_ * x; }
  [[nodiscard]] std::unique_ptr<SiteSystem> with_sites(Vector precision) const override;
  [[nodiscard]] std::unique_ptr<SiteSweeps> sweeps(const Vector& mean) const override;
  [[nodiscard]] Index factorization_cost() const override {
    return products_per_factor(gram_.size());
  }

 private:
  Symmetric gram_;
  std::optional<Prior> prior_;
  Inputs train_;
};

}  // namespace gpclab
