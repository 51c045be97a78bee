#include "model/solvers/dense_sweeps.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "gpclab/base/parallel.hpp"
#include "gpclab/base/random.hpp"

namespace gpclab {
namespace {

// A sweep in single precision leaves errors in Σ of about this share of K's entries.
constexpr double kSingleRounding = 3 * std::numeric_limits<float>::epsilon();

constexpr double kTiny = std::numeric_limits<double>::min();

// Sweeps that leave Σ as it is converge only while its relative change is below 1.
constexpr double kMostChange = 0.5;

template <class Scalar>
Vector times(const MatrixOf<Scalar>& lower, const Vector& x) {
  return Tiled<Scalar>::times_vector(lower, x);
}

}  // namespace

DenseSweeps::DenseSweeps(const Vector& mean, Gram gram)
    : SequentialSweeps(mean.size()),
      prior_mean_(mean),
      gram_(gram),
      prior_variance_(std::visit(
          [](const auto* lower) -> Vector { return lower->diagonal().template cast<double>(); },
          gram)),
      mean_(mean),
      variance_(prior_variance_),
      uses_single_(std::holds_alternative<const MatrixOf<float>*>(gram)) {}

void DenseSweeps::start_from_prior() {
  const auto copy = [&]<class Scalar>(Scalar /*precision*/) {
    const Index n = mean_.size();
    covariance_ = Matrix();  // Two would not fit in the memory that was estimated.
    auto& covariance = covariance_.emplace<MatrixOf<Scalar>>(Tiled<Scalar>::allocate(n, n));
    for_each_lower_column(covariance, [&](Index j, auto column) {
      std::visit([&](const auto* lower) { std::copy_n(&lower->coeff(j, j), n - j, column.data()); },
                 gram_);
    });
  };
  uses_single_ ? copy(float{}) : copy(double{});
  mean_ = prior_mean_;
}

void DenseSweeps::sweep_blocks(const BlockRule& rule, const Context& context) {
  if (!has_started()) {
    start_from_prior();
  }
  if (std::exchange(keeps_covariance_, false)) {
    context.checkpoint();
    std::visit([&](const auto& covariance) { sweep_marginals(covariance, rule); }, covariance_);
    return;
  }
  if (base_) {
    catch_up(context);
  }
  std::visit([&](auto& covariance) { sweep_fully(covariance, rule, context); }, covariance_);
  if (const auto* const single = std::get_if<MatrixOf<float>>(&covariance_)) {
    refine_mean(*single);
  }
}

template <class Scalar>
void DenseSweeps::sweep_fully(MatrixOf<Scalar>& covariance, const BlockRule& rule,
                              const Context& context) {
  const Index n = mean_.size();
  const Index block = block_size(n);
  VectorOf<Scalar> moved(n);
  for (Index begin = 0; begin < n; begin += block) {
    context.checkpoint();
    const Index count = std::min(block, n - begin);
    MatrixOf<Scalar> columns = Tiled<Scalar>::columns(covariance, begin, count);
    const BlockUpdate update =
        update_block(begin, mean_.segment(begin, count),
                     columns.middleRows(begin, count).template cast<double>(), rule);
    Tiled<Scalar>::solve_triangular(Side::right, update.lower.cast<Scalar>(), Use::transposed,
                                    columns);
    Tiled<Scalar>::multiply(1, columns, Use::plain, update.d.cast<Scalar>(), Use::plain, 0, moved);
    mean_ += moved.template cast<double>();
    Tiled<Scalar>::add_outer_products(covariance, columns, -update.c.cast<Scalar>());
  }
  variance_ = covariance.diagonal().template cast<double>();
}

// For any weights a, the mean is m + K a + Σ r with the residual r = ν - τ (m + K a) - a. The
// errors of Σ then meet only r, where they had met all of a.
void DenseSweeps::refine_mean(const MatrixOf<float>& covariance) {
  const Vector weights = shift_ - precision_.cwiseProduct(mean_);
  const Vector latent =
      prior_mean_ + std::visit([&](const auto* lower) { return times(*lower, weights); }, gram_);
  const Vector residual = precision_.cwiseProduct(mean_ - latent);
  inexact_weights_ = std::min(residual.norm(), weights.norm());
  if (residual.norm() < weights.norm()) {
    mean_ = latent + times(covariance, residual);
  }
}

// The mean solves (Σ⁻¹ + Δτ) μ = Σ⁻¹ μ₀ + Δν, so it has moved by Σ b with b = Δν - Δτ μ. A sweep is
// a Gauss-Seidel step for b, and so the means become exact as the sites settle. A marginal's
// precision grows by ((Σ ∘ Σ) Δτ)_i / Σ_ii², which is right to first order.
template <class Scalar>
void DenseSweeps::sweep_marginals(const MatrixOf<Scalar>& covariance, const BlockRule& rule) {
  const Index n = mean_.size();
  Base& base = base_ ? *base_ : base_.emplace(Base{precision_, shift_, mean_, variance_});
  VectorOf<Scalar> b_steps(n);
  VectorOf<Scalar> precision_steps(n);
  const auto renew_variances = [&](Index first, Index count) {
    variance_.segment(first, count) =
        base.variance.segment(first, count).array() / (1 + base.growth(first, count));
  };
  const auto spread = [&](Index j, Index first, Index end) {
    const double b_step = b_steps[j];
    const double precision_step = precision_steps[j];
    for (Index i = first; i < end; ++i) {
      const double entry = covariance(i, j);
      mean_[i] += b_step * entry;
      base.fall[i] += precision_step * entry * entry;
    }
  };
  const auto update = [&](Index j, Index end) {
    renew_variances(j, end - j);
    const Site next = rule(j, mean_.segment(j, end - j), variance_.segment(j, end - j));
    const double own = covariance(j, j);
    const double change = next.precision - base.precision[j];
    const double b =
        (next.shift - base.shift[j] - change * (mean_[j] - own * base.b[j])) / (1 + change * own);
    b_steps[j] = static_cast<Scalar>(b - std::exchange(base.b[j], b));
    precision_steps[j] =
        static_cast<Scalar>(next.precision - std::exchange(precision_[j], next.precision));
    shift_[j] = next.shift;
    spread(j, j, end);
  };
  constexpr Index kBlock = 64;
  for (Index begin = 0; begin < n; begin += kBlock) {
    const Index end = std::min(begin + kBlock, n);
    for (Index j = begin; j < end; ++j) {
      update(j, end);
    }
    parallel_blocks(n - end, 16 * kBlock, [&](Index first, Index count) {
      for (Index j = begin; j < end; ++j) {
        spread(j, end + first, end + first + count);
      }
    });
  }
  // The earlier rows take these changes last, so that all the columns are read in their order.
  for_each_lower_column(covariance, [&](Index j, auto column) {
    const auto below = column.tail(n - j - 1);
    mean_[j] += below.dot(b_steps.tail(below.size()));
    base.fall[j] += below.cwiseAbs2().dot(precision_steps.tail(below.size()));
  });
  renew_variances(0, n);
  // Each b was found before the later sites moved its mean, so all take one more step together.
  const Vector b = shift_ - base.shift - (precision_ - base.precision).cwiseProduct(mean_);
  base.last_move = times(covariance, b - std::exchange(base.b, b));
  mean_ += base.last_move;
}

void DenseSweeps::catch_up(const Context& context) {
  const Vector precision = precision_;
  const Vector shift = shift_;
  if (uses_single_ != std::holds_alternative<MatrixOf<float>>(covariance_)) {
    start_from_prior();
    precision_.setZero();
    shift_.setZero();
  } else {
    precision_ = base_->precision;
    shift_ = base_->shift;
    mean_ = base_->mean;
  }
  base_.reset();
  keeps_covariance_ = false;
  start_from(precision, shift, context);
}

// This is the power method on Δτ Σ, which is symmetric under the inner product of Σ.
double DenseSweeps::relative_change(const Vector& precision) const {
  constexpr int kProducts = 4;
  const Vector change = precision - (base_ ? base_->precision : precision_);
  Vector x = change.cwiseProduct(RandomStream().normals(change.size(), 1));
  double norm = 0;
  for (int k = 0; k < kProducts; ++k) {
    const Vector image =
        std::visit([&](const auto& lower) { return times(lower, x); }, covariance_);
    norm = std::sqrt(x.dot(image));
    if (!(norm > 0)) {
      break;
    }
    x = change.cwiseProduct(image) / norm;
  }
  return std::max(change.cwiseProduct(variance_).lpNorm<Eigen::Infinity>(), norm);
}

// A variance is Σ_ii E[1 / (1 + x)], for a distribution of x over the eigenvalues of Σ^½ Δτ Σ^½.
// The sweeps take Σ_ii / (1 + E[x]), whose relative error is var x. And Σ_ii E[x²] = (Σ Δτ Σ Δτ
// Σ)_ii.
template <class Scalar>
Array DenseSweeps::variance_errors(const MatrixOf<Scalar>& covariance,
                                   const std::vector<Index>& sites) const {
  const VectorOf<Scalar> change = (precision_ - base_->precision).cast<Scalar>();
  MatrixOf<Scalar> columns(change.size(), std::ssize(sites));
  for (Index k = 0; k < columns.cols(); ++k) {
    columns.col(k) = change.cwiseProduct(Tiled<Scalar>::columns(covariance, sites[k], 1));
  }
  const MatrixOf<Scalar> images = Tiled<Scalar>::times(covariance, columns);
  return Array::NullaryExpr(columns.cols(), [&](Index k) {
    const double variance = std::max(base_->variance[sites[k]], kTiny);
    return columns.col(k).dot(images.col(k)) / variance - base_->growth(sites[k], 1).square()[0];
  });
}

// With ρ for the relative change, the next term of a mean is about ρ times its last. If the changes
// have one sign, var x is at most E[x] (ρ - E[x]), and it is computed where that bound is worst.
// Opposite signs can cancel in E[x], so there is a floor.
double DenseSweeps::truncation_error() const {
  constexpr Index kChecked = 16;
  constexpr double kMargin = 1.25;
  if (!base_) {
    return 0;
  }
  const Array growth = base_->growth(0, mean_.size()).abs();
  const double change = std::max(relative_change(precision_), growth.maxCoeff());
  const Array sd = base_->variance.cwiseMax(kTiny).cwiseSqrt();
  // A cavity magnifies both errors, and its mean takes that of its variance times the site's slope.
  const Array kept = (1 - precision_.array() * variance_.array()).max(1e-6);
  const Array slope = (shift_ - precision_.cwiseProduct(mean_)).array().abs() * sd / kept.sqrt();
  const Array magnification = slope.max(0.5) / kept;
  const Array bound = magnification * growth * (change - growth);
  if (!bound.allFinite()) {
    return std::numeric_limits<double>::infinity();
  }
  std::vector<Index> worst(bound.size());
  std::iota(worst.begin(), worst.end(), 0);
  std::ranges::stable_sort(worst, std::greater(), [&](Index i) { return bound[i]; });
  worst.resize(std::min(kChecked, bound.size()));
  const Array errors =
      std::visit([&](const auto& lower) { return variance_errors(lower, worst); }, covariance_);
  return kMargin * std::max({(magnification(worst) * errors).maxCoeff(),
                             change * (base_->last_move.array().abs() / (sd * kept)).maxCoeff(),
                             change * change / 16});
}

// An error E in Σ moves the mean by E times the weights that it meets, and a variance by E_ii. A
// cavity magnifies both by 1 / (1 - τ Σ_ii).
double DenseSweeps::rounding_error() const {
  if (!uses_single_ || std::holds_alternative<const MatrixOf<float>*>(gram_)) {
    return 0;
  }
  const Array sd = variance_.cwiseMax(0).cwiseSqrt();
  const Array kept = (1 - precision_.array() * variance_.array()).max(0);
  return kSingleRounding *
         (prior_variance_.array() * (inexact_weights_ + 1 / sd) / (sd * kept)).maxCoeff();
}

bool DenseSweeps::adapt(const SweepProgress& progress, const Context& context) {
  if (!has_started()) {
    // No variance falls below 1 / Σ τ, and rounding must stay well under that. Sites that are weak
    // under a wide prior may yet reach a precision near 1.
    const double total = progress.next_precision.cwiseMax(0.25).sum();
    uses_single_ = uses_single_ || kSingleRounding * prior_variance_.maxCoeff() * total < 0.3;
    return false;
  }
  const double rounding = rounding_error();
  const double truncation = truncation_error();
  // The last sweep should see accurate marginals, or its sites would keep their bias.
  const bool is_near = progress.residual < 20 * progress.tolerance;
  if (!(std::hypot(rounding, truncation) <= (is_near ? progress.tolerance : progress.residual))) {
    uses_single_ =
        uses_single_ && rounding <= std::max(progress.residual / 100, progress.tolerance);
    catch_up(context);
    return true;
  }
  // A small residual adds little to a change that has just proved small enough.
  keeps_covariance_ =
      progress.residual < 0.01 || relative_change(progress.next_precision) < kMostChange;
  return false;
}

}  // namespace gpclab
