#include "geometry.hpp"

#include "gpclab/base/parallel.hpp"

namespace gpclab::orthant {
namespace {

/// Reverses the order of the variables of a lower triangle, and transposes it to keep it lower.
Matrix reversed(const Matrix& lower) { return lower.reverse().transpose(); }

}  // namespace

Geometry::Geometry(const OrthantForm& given, const std::vector<Index>& order,
                   const std::optional<Sites>& sites)
    : form(given.reordered(order)),
      prior_root(form.covariance().lower),
      lower(size()),
      upper(size()),
      site_slope(sites ? Vector(sites->weights(order, 0)) : Vector::Zero(size())) {
  if (!factorize(prior_root)) {
    throw NumericalError("the covariance is not positive definite to working precision");
  }
  prior_root.triangularView<Eigen::StrictlyUpper>().setZero();
  root = prior_root;
  free_precision = prior_root.diagonal().array().square().inverse();
  whitened_mean_ = prior_root.transpose() * site_slope;
  if (sites) {
    apply_sites(sites->precision(order, 0));
  }
  const Vector mean = form.mean() + prior_root * whitened_mean_;
  for (Index i = 0; i < size(); ++i) {
    const Interval box = form.interval(i);
    lower[i] = box.lower - mean[i];
    upper[i] = box.upper - mean[i];
  }
}

// The covariance of q is C (I + Cᵀ T C)⁻¹ Cᵀ. Factorising the middle from its last variable to its
// first, as Vᵀ V with V lower triangular, gives L = C V⁻¹ without forming any inverse or
// difference.
void Geometry::apply_sites(const Vector& precision) {
  Matrix middle = precision.cwiseSqrt().asDiagonal() * prior_root;
  const Array own_share = middle.diagonal().array().square();
  square_triangular(middle);
  middle.diagonal().array() += 1;
  middle = reversed(middle);
  if (!factorize(middle)) {
    throw NumericalError("the guide's sites are not finite");
  }
  shrinkage_ = reversed(middle);
  parallel_blocks(size(), 128, [&](Index begin, Index count) {
    const Index end = begin + count;  // these rows are zero from there on
    solve_triangular(Side::right, shrinkage_.topLeftCorner(end, end), Use::plain,
                     root.block(begin, 0, count, end));
  });
  free_precision.array() *= (shrinkage_.diagonal().array().square() - own_share).max(1);
  log_scale = -whitened_mean_.squaredNorm() / 2 - shrinkage_.diagonal().array().log().sum();
}

void Geometry::whiten(MatrixSpan innovations) const {
  if (shrinkage_.size() > 0) {
    solve_triangular(Side::right, shrinkage_, Use::transposed, innovations);
    innovations.rowwise() += whitened_mean_.transpose();
  }
}

}  // namespace gpclab::orthant
