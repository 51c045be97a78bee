#pragma once

#include <functional>

#include "gpclab/model/site_inference.hpp"

namespace gpclab {

/// q(f) ∝ N(f; m, K) Π site_i(f_i) while the sites change. It holds the mean and covariance of f
/// or, if K = Φᵀ Φ, of the weights w in f = m + Φᵀ w.
class SiteSweeps {
 public:
  /// The prior: every site is flat. It refers to its arguments.
  SiteSweeps(const Vector& mean, const Covariance& covariance);

  /// Gives the new site i from the marginal of f_i at that moment. It must leave q proper.
  using Rule = std::function<Site(Index i, const Gaussian& marginal)>;

  /// Replaces every site in turn, each seeing the effect of all before it.
  void sweep(const Rule& rule, const Context& context);

  [[nodiscard]] std::vector<Gaussian> marginals() const;
  [[nodiscard]] Site site(Index i) const { return {precision_[i], shift_[i]}; }
  [[nodiscard]] const Vector& precision() const { return precision_; }
  [[nodiscard]] const Vector& shift() const { return shift_; }

 private:
  void update_block(Index begin, Index count, const Rule& rule);

  const Vector& prior_mean_;
  const Matrix* root_;  // null if K is whole
  Vector mean_;
  Symmetric covariance_;
  Vector precision_;
  Vector shift_;
};

}  // namespace gpclab
