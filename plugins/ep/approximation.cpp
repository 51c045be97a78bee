#include "approximation.hpp"

#include <algorithm>
#include <utility>

namespace gpclab::ep {

Approximation::Approximation(Vector mean, const Symmetric& gram)
    : mean_(std::move(mean)),
      covariance_{copy_lower(gram.lower)},
      precision_(Vector::Zero(gram.size())),
      shift_(Vector::Zero(gram.size())) {}

void Approximation::sweep(const Rule& rule, const Context& context) {
  // Wider blocks make faster products, until the work within a block begins to count.
  const Index n = mean_.size();
  const Index block = std::clamp<Index>(n / 128 * 16, 16, 128);
  for (Index begin = 0; begin < n; begin += block) {
    context.checkpoint();
    update_block(begin, std::min(block, n - begin), rule);
  }
}

// Changing site k by (Δτ, Δν) adds d s to the mean and takes c s sᵀ from the covariance, where s is
// column k of the covariance, g = 1 / (1 + Δτ s_k), c = g Δτ and d = g (Δν - Δτ mean_k). One at a
// time, such updates wait for memory. So they are made on the block's own square, which is all that
// the next site needs, and then on everything else at once. The columns s that they would have met
// are Q = Σ L⁻ᵀ, where L is unit lower triangular and holds each c s below its diagonal.
void Approximation::update_block(Index begin, Index count, const Rule& rule) {
  Matrix columns = covariance_.columns(begin, count);
  Matrix square = columns.middleRows(begin, count);

  Vector mean = mean_.segment(begin, count);
  Vector c(count);
  Vector d(count);
  for (Index k = 0; k < count; ++k) {
    const Index i = begin + k;
    const Site next = rule(i, {mean[k], square(k, k)});
    const double precision_change = next.precision - std::exchange(precision_[i], next.precision);
    const double shift_change = next.shift - std::exchange(shift_[i], next.shift);
    const double g = 1 / (1 + precision_change * square(k, k));
    c[k] = g * precision_change;
    d[k] = g * (shift_change - precision_change * mean[k]);

    const Index rest = count - k - 1;
    auto s = square.col(k).tail(rest);
    mean.tail(rest) += d[k] * s;
    square.bottomRightCorner(rest, rest).selfadjointView<Eigen::Lower>().rankUpdate(s, -c[k]);
    s *= c[k];
    square(k, k) = 1;
  }

  solve_triangular(Side::right, square, Use::transposed, columns);
  mean_.noalias() += columns * d;
  covariance_.add_outer_products(columns, -c);
}

}  // namespace gpclab::ep
