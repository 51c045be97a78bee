#pragma once

#include <functional>

#include "gpclab/base/context.hpp"
#include "gpclab/numerics/linalg.hpp"
#include "gpclab/numerics/quadrature.hpp"

namespace gpclab::ep {

/// The factor exp(shift f - precision f² / 2), which stands in for one likelihood term.
struct Site {
  double precision = 0;
  double shift = 0;

  /// Of its logarithm.
  [[nodiscard]] double slope_at(double f) const { return shift - precision * f; }
};

/// q(f) ∝ N(f; m, K) Π site_i(f_i), held as its mean and covariance while the sites change.
class Approximation {
 public:
  /// The prior: every site is flat.
  Approximation(Vector mean, const Symmetric& gram);

  /// Gives the new site i from the marginal of f_i at that moment. It must leave q proper.
  using Rule = std::function<Site(Index i, const Gaussian& marginal)>;

  /// Replaces every site in turn, each seeing the effect of all before it.
  void sweep(const Rule& rule, const Context& context);

  [[nodiscard]] Gaussian marginal(Index i) const { return {mean_[i], covariance_(i, i)}; }
  [[nodiscard]] Site site(Index i) const { return {precision_[i], shift_[i]}; }
  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] const Vector& precision() const { return precision_; }
  [[nodiscard]] const Vector& shift() const { return shift_; }

 private:
  void update_block(Index begin, Index count, const Rule& rule);

  Vector mean_;
  Symmetric covariance_;
  Vector precision_;
  Vector shift_;
};

}  // namespace gpclab::ep
