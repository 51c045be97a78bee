#include "model/solvers/sequential_sweeps.hpp"

#include <algorithm>
#include <utility>

#include "gpclab/model/sparse.hpp"

namespace gpclab {

void SequentialSweeps::sweep(const Rule& rule, const Context& context) {
  const auto by_site = [&](Index i, const VectorView& means, const Diagonal& variances) {
    return rule(i, {means[0], variances[0]});
  };
  sweep_blocks(by_site, context);
}

// The sites of a batch do not see each other's updates, so larger batches overshoot more.
void SequentialSweeps::sweep_in_batches(const BatchRule& rule, const Context& context) {
  const Index most = std::clamp<Index>(precision_.size() / 16, 1, 64);
  std::vector<Site> batch;
  Index first = 0;
  const auto by_batch = [&](Index i, const VectorView& means, const Diagonal& variances) {
    if (i == first + std::ssize(batch)) {
      const Index count = std::min(most, means.size());
      batch = rule(first = i, gaussians(means.head(count), variances.head(count)));
    }
    return if_proper(i, batch[i - first], {means[0], variances[0]});
  };
  sweep_blocks(by_batch, context);
}

std::vector<Gaussian> SequentialSweeps::gaussians(const Vector& mean, const Vector& variance) {
  std::vector<Gaussian> all(mean.size());
  for (Index i = 0; i < mean.size(); ++i) {
    all[i] = {mean[i], variance[i]};
  }
  return all;
}

// Changing site k by (Δτ, Δν) adds d s to the mean and takes c s sᵀ from the covariance, where s is
// column k of the covariance, g = 1 / (1 + Δτ s_k), c = g Δτ and d = g (Δν - Δτ mean_k). One at a
// time, such updates wait for memory. So they are made on the block's own square, which is all that
// the next site needs, and then on everything else at once. The columns s that they would have met
// are Q = S L⁻ᵀ, where L is unit lower triangular and holds each c s below its diagonal.
SequentialSweeps::BlockUpdate SequentialSweeps::update_block(Index begin, Vector mean,
                                                             Matrix covariance,
                                                             const BlockRule& rule) {
  const Index count = mean.size();
  BlockUpdate update{std::move(covariance), Vector(count), Vector(count)};
  auto& [square, c, d] = update;
  for (Index k = 0; k < count; ++k) {
    const Index i = begin + k;
    const Site next = rule(i, mean.tail(count - k), square.diagonal().tail(count - k));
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
  return update;
}

RootSweeps::RootSweeps(const Vector& mean, const Matrix& root)
    : SequentialSweeps(mean.size()),
      prior_mean_(mean),
      root_(root),
      mean_(Vector::Zero(root.rows())),
      covariance_{Matrix::Identity(root.rows(), root.rows())} {}

std::vector<Gaussian> RootSweeps::marginals() const {
  return gaussians(prior_mean_ + product(root_, Use::transposed, mean_, Use::plain),
                   feature_covariance(covariance_, root_));
}

void RootSweeps::sweep_blocks(const BlockRule& rule, const Context& context) {
  const Index block = block_size(mean_.size());
  for (Index begin = 0; begin < root_.cols(); begin += block) {
    context.checkpoint();
    const MatrixView features = root_.middleCols(begin, std::min(block, root_.cols() - begin));
    Matrix columns = covariance_.times(features);
    const BlockUpdate update =
        update_block(begin,
                     prior_mean_.segment(begin, features.cols()) +
                         product(features, Use::transposed, mean_, Use::plain),
                     product(features, Use::transposed, columns, Use::plain), rule);
    solve_triangular(Side::right, update.lower, Use::transposed, columns);
    multiply(1, columns, Use::plain, update.d, Use::plain, 1, mean_);
    covariance_.add_outer_products(columns, -update.c);
  }
}

}  // namespace gpclab
