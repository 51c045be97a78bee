#include "model/solvers/dense_sweeps.hpp"

#include <utility>

#include "gpclab/base/parallel.hpp"
#include "gpclab/base/random.hpp"

namespace gpclab {
namespace {

// A sweep in single precision leaves errors in Σ of about this share of K's entries.
constexpr double kSingleRounding = 3 * std::numeric_limits<float>::epsilon();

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
  has_started_ = true;
}

void DenseSweeps::sweep_blocks(const BlockRule& rule, const Context& context) {
  if (!has_started_) {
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
// a Gauss-Seidel step for b, and so the means become exact as the sites settle. The variances take
// each site's change as if it were the only one, which is right to first order.
template <class Scalar>
void DenseSweeps::sweep_marginals(const MatrixOf<Scalar>& covariance, const BlockRule& rule) {
  const Index n = mean_.size();
  Base& base = base_ ? *base_ : base_.emplace(Base{precision_, shift_, mean_, variance_});
  VectorOf<Scalar> b_steps(n);
  VectorOf<Scalar> c_steps(n);
  for (Index j = 0; j < n; ++j) {
    const Site next = rule(j, mean_.tail(n - j), variance_.tail(n - j));
    precision_[j] = next.precision;
    shift_[j] = next.shift;
    const double own = covariance(j, j);
    const double change = next.precision - base.precision[j];
    const double g = 1 / (1 + change * own);
    const double b = g * (next.shift - base.shift[j] - change * (mean_[j] - own * base.b[j]));
    const double b_step = b - std::exchange(base.b[j], b);
    const double c_step = g * change - std::exchange(base.c[j], g * change);
    b_steps[j] = static_cast<Scalar>(b_step);
    c_steps[j] = static_cast<Scalar>(c_step);
    for (Index i = j; i < n; ++i) {
      const double entry = covariance(i, j);
      mean_[i] += b_step * entry;
      variance_[i] -= c_step * entry * entry;
    }
  }
  // The earlier rows take these changes last, so that all the columns are read in their order.
  for_each_lower_column(covariance, [&](Index j, auto column) {
    const auto below = column.tail(n - j - 1);
    mean_[j] += below.dot(b_steps.tail(below.size()));
    variance_[j] -= below.cwiseAbs2().dot(c_steps.tail(below.size()));
  });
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

// The next term of a mean or a variance is about its last term times the relative change. Changes
// of opposite signs can cancel in a variance's first term, but not in its second. A site's effect
// on its own variance is exact.
double DenseSweeps::truncation_error() const {
  if (!base_) {
    return 0;
  }
  const double change = relative_change(precision_);
  const Array variance = base_->variance.cwiseMax(std::numeric_limits<double>::min());
  return change *
         std::max({(base_->last_move.array().abs() / variance.sqrt()).maxCoeff(),
                   ((variance_.array() - variance) / variance + base_->c.array() * variance)
                           .abs()
                           .maxCoeff() /
                       2,
                   change / 16});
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
  if (!has_started_) {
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
  keeps_covariance_ = progress.residual > progress.tolerance &&
                      relative_change(progress.next_precision) < kMostChange;
  return false;
}

}  // namespace gpclab
