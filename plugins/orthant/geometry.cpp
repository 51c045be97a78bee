#include "geometry.hpp"

#include "gpclab/base/parallel.hpp"

namespace gpclab::orthant {
namespace {

/// Reverses the order of the variables of a lower triangle, and transposes it to keep it lower.
Matrix reversed(const Matrix& lower) {
  const Index n = lower.rows();
  Matrix result = allocate(n, n);
  parallel_blocks(n, 16, [&](Index begin, Index count) {
    result.middleCols(begin, count).topRows(begin).setZero();
    result.middleCols(begin, count).bottomRows(n - begin) =
        lower.block(n - begin - count, 0, count, n - begin).reverse().transpose();
  });
  return result;
}

}  // namespace

Geometry::Geometry(const OrthantForm& given, const std::vector<Index>& order,
                   const std::optional<Sites>& sites)
    : form(given.reordered(order)),
      prior_root(form.covariance().lower),
      lower(size()),
      upper(size()),
      site_slope(sites ? Vector(sites->weights(order, 0)) : Vector::Zero(size())),
      site_precision(sites ? Vector(sites->precision(order, 0)) : Vector::Zero(size())) {
  if (!factorize(prior_root)) {
    throw NumericalError("the covariance is not positive definite to working precision");
  }
  prior_root.triangularView<Eigen::StrictlyUpper>().setZero();
  whitened_mean_ = prior_root.transpose() * site_slope;
  if (sites) {
    apply_sites();
  }
  const Vector mean = form.mean() + prior_root * whitened_mean_;
  for (Index i = 0; i < size(); ++i) {
    const Interval box = form.interval(i);
    lower[i] = box.lower - mean[i];
    upper[i] = box.upper - mean[i];
  }
}

// The covariance of q is C (I + Cᵀ T C)⁻¹ Cᵀ. The middle factor is factorised from its last
// variable to its first, as Vᵀ V with V lower triangular. That gives L = C V⁻¹ without forming any
// inverse or difference.
void Geometry::apply_sites() {
  // A site affects only the variables before its own. If those explain almost none of its variance,
  // its precision would only make the proposals differ, so it is scaled down. Independent variables
  // then stay exact.
  constexpr double kHalfFaded = 0.01;
  const Array explained =
      (1 - prior_root.diagonal().array().square() / prior_root.rowwise().squaredNorm().array())
          .max(0);
  site_precision.array() *= explained / (explained + kHalfFaded);

  Matrix middle = site_precision.cwiseSqrt().asDiagonal() * prior_root;
  square_triangular(middle);
  middle.diagonal().array() += 1;
  middle = reversed(middle);
  if (!factorize(middle)) {
    throw NumericalError("the guide's sites are not finite");
  }
  shrinkage_ = reversed(middle);
  narrow_root_ = std::move(middle = prior_root);
  parallel_blocks(size(), 128, [&](Index begin, Index count) {
    // These rows are zero from column `end` on.
    const Index end = begin + count;
    solve_triangular(Side::right, shrinkage_.topLeftCorner(end, end), Use::plain,
                     narrow_root_.block(begin, 0, count, end));
  });
}

double Geometry::free_precision(Proposal q, Index i) const {
  const double variance = prior_root(i, i) * prior_root(i, i);
  if (q == Proposal::wide) {
    return 1 / variance;
  }
  return std::max(std::pow(shrinkage_(i, i), 2) - site_precision[i] * variance, 1.0) / variance;
}

double Geometry::log_scale(Proposal q) const {
  return -whitened_mean_.squaredNorm() / 2 -
         (q == Proposal::narrow ? shrinkage_.diagonal().array().log().sum() : 0);
}

void Geometry::whiten(Proposal q, MatrixSpan innovations) const {
  if (q == Proposal::narrow) {
    solve_triangular(Side::right, shrinkage_, Use::transposed, innovations);
  }
  innovations.rowwise() += whitened_mean_.transpose();
}

}  // namespace gpclab::orthant
