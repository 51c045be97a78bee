#include "gpclab/model/sites.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "numerics/tiled.hpp"

namespace gpclab {
namespace {

/// The matrix with entries a(order[i], order[j]).
Symmetric reordered(const Symmetric& a, const Eigen::VectorXi& order) {
  Symmetric result{allocate(a.size(), a.size())};
  for_each_lower_column(result.lower, [&](Index j, VectorSpan column) {
    for (Index i = j; i < a.size(); ++i) {
      column[i - j] = a(order[i], order[j]);
    }
  });
  return result;
}

}  // namespace

SiteFactor::SiteFactor(const Symmetric& gram, Vector precision)
    : precision_(std::move(precision)), negatives_((precision_.array() < 0).count()) {
  const Index n = gram.size();
  const Index positives = n - negatives_;
  order_.setIdentity(n);
  std::stable_partition(order_.indices().begin(), order_.indices().end(),
                        [&](int site) { return !(precision_[site] < 0); });
  root_ = (order_.transpose() * precision_).cwiseAbs().cwiseSqrt();

  lower_ = negatives_ > 0 ? reordered(gram, order_.indices()).lower : allocate(n, n);
  const Matrix& ordered_gram = negatives_ > 0 ? lower_ : gram.lower;
  for_each_lower_column(lower_, [&](Index j, VectorSpan column) {
    column = root_[j] * root_.tail(n - j).cwiseProduct(ordered_gram.col(j).tail(n - j));
    column[0] += j < positives ? 1 : -1;
  });

  const MatrixSpan first = lower_.topLeftCorner(positives, positives);
  if (!factorize(first)) {
    throw NumericalError(fmt::format(
        "the kernel matrix is not positive semidefinite to working precision (its largest variance "
        "is {:.3g}); lower the variance or standardize the features",
        gram.lower.diagonal().maxCoeff()));
  }
  if (negatives_ > 0) {
    const MatrixSpan below = lower_.bottomLeftCorner(negatives_, positives);
    MatrixSpan second = lower_.bottomRightCorner(negatives_, negatives_);
    solve_triangular(Side::right, first, Use::transposed, below);
    second.triangularView<Eigen::Lower>() *= -1;
    rank_update(1, below, Use::plain, second);
    if (!factorize(second)) {
      throw NumericalError("the sites with negative precision make the posterior improper");
    }
  }
}

double SiteFactor::log_determinant() const { return 2 * lower_.diagonal().array().log().sum(); }

Matrix SiteFactor::whiten(Matrix x) const {
  if (negatives_ > 0) {
    x = order_.transpose() * x;
  }
  x.array().colwise() *= root_.array();
  solve_triangular(Side::left, lower_, Use::plain, x);
  return x;
}

Matrix SiteFactor::operator*(const Matrix& x) const {
  Matrix y = whiten(x);
  y.bottomRows(negatives_) *= -1;
  solve_triangular(Side::left, lower_, Use::transposed, y);
  y.array().colwise() *= root_.array();
  return order_ * y;
}

Vector SiteFactor::weights(const Symmetric& gram, const Vector& b) const {
  // (I + T K)⁻¹ b is both R T⁻¹ b and b - R K b. The first fails for a vanishing precision and the
  // second cancels for a large one, so each site takes the form that suits it.
  const auto strong = (precision_.array() * gram.lower.diagonal().array()).abs() > 1;
  const Vector weak = strong.select(0, b);
  const Vector divided = strong.select(b.cwiseQuotient(precision_), 0);
  return weak + *this * Matrix(divided - gram * weak);
}

Vector SiteFactor::explained_variance(Matrix cross) const {
  const Matrix v = whiten(std::move(cross));
  return v.topRows(v.rows() - negatives_).colwise().squaredNorm() -
         v.bottomRows(negatives_).colwise().squaredNorm();
}

Symmetric SiteFactor::dense() const& { return expand(copy_lower(lower_)); }

Symmetric SiteFactor::dense() && { return expand(std::move(lower_)); }

Symmetric SiteFactor::expand(Matrix lower) const {
  // With M = L⁻¹, B⁻¹ = Mᵀ S M = Mᵀ M - 2 Nᵀ N, where N holds the negative sites' rows of M.
  const Index n = lower.rows();
  Symmetric r{std::move(lower)};
  invert_triangular(r.lower);
  Matrix negative_rows = Matrix::Zero(negatives_, n);
  for (Index k = 0, row = n - negatives_; row < n; ++k, ++row) {
    negative_rows.row(k).head(row + 1) = r.lower.row(row).head(row + 1);
  }
  square_triangular(r.lower);
  if (negatives_ > 0) {
    rank_update(-2, negative_rows, Use::transposed, r.lower);
  }
  for_each_lower_column(r.lower, [&](Index j, VectorSpan column) {
    column.array() *= root_[j] * root_.tail(n - j).array();
  });
  if (negatives_ > 0) {
    return reordered(r, decltype(order_)(order_.inverse()).indices());
  }
  return r;
}

SitePosterior::SitePosterior(Prior prior, Inputs train, SiteFactor factor, Vector weights)
    : prior_(std::move(prior)),
      train_(std::move(train)),
      factor_(std::move(factor)),
      weights_(std::move(weights)) {}

LatentMarginals SitePosterior::marginals(const Inputs& inputs) const {
  Matrix cross = prior_.cross(train_, inputs);
  Matrix mean = prior_.mean(inputs) + cross.transpose() * weights_;
  const Vector variance = prior_.variance(inputs) - factor_.explained_variance(std::move(cross));
  return {.means = std::move(mean), .covariance = variance};
}

std::optional<Matrix> SitePosterior::joint_covariance(const Inputs& inputs) const {
  const Matrix cross = prior_.cross(train_, inputs);
  Matrix joint = prior_.gram(inputs).dense();
  joint -= product(cross, Use::transposed, factor_ * cross, Use::plain);
  return joint;
}

NamedArrays SitePosterior::save() const {
  return with_type({{"site_precision", factor_.precision()}, {"weights", weights_}}, "dense_sites");
}

std::optional<LatentMarginals> SitePosterior::leave_one_out() const {
  return without_own_sites(marginals(train_), *SitePosterior::sites());
}

PriorAdjoint::Gram site_adjoint(const Inputs& train, Symmetric r, const MatrixView& a,
                                const MatrixView& b) {
  for_each_lower_column(r.lower, [&](Index j, VectorSpan column) {
    const Index count = column.size();
    column *= -0.5;
    for (Index c = 0; c < a.cols(); ++c) {
      column += a(j, c) / 2 * b.col(c).tail(count) + b(j, c) / 2 * a.col(c).tail(count);
    }
  });
  return {train, std::move(r)};
}

LatentMarginals without_own_sites(LatentMarginals marginals, const Sites& sites) {
  auto variance = marginals.covariance.array();
  variance /= 1 - sites.precision.array() * variance;
  marginals.means.array() -= variance * sites.weights.array();
  return marginals;
}

}  // namespace gpclab
