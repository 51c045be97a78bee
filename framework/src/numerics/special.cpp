#include "gpclab/numerics/special.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace gpclab {
namespace {

constexpr double kLowerTail = -3;

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

// Uses Laplace's continued fraction: with x = -z and t_k = k / (x + t_(k+1)), φ/Φ = x + t_1. The
// usual formulas for the higher derivatives suffer cancellation in this tail. Written in t_1, t_2
// and t_3, they do not.
Derivatives lower_tail(double z) {
  const double x = -z;
  double t3 = 0;
  for (int k = 12 + static_cast<int>(200 / x); k >= 3; --k) {
    t3 = k / (x + t3);
  }
  const double t2 = 2 / (x + t3);
  const double t1 = 1 / (x + t2);
  const double ratio = x + t1;
  return {.value = -z * z / 2 - kLogSqrtTwoPi - std::log(ratio),
          .first = ratio,
          .second = -ratio * t1,
          .third = ratio * t1 * t1 * t2 * (t3 - t2)};
}

}  // namespace

double log_normal_cdf(double z) {
  if (z > 0) {
    return std::log1p(-normal_cdf(-z));
  }
  // erfc underflows near z = -38.
  return z <= -30 ? lower_tail(z).value : std::log(normal_cdf(z));
}

Derivatives log_normal_cdf_derivatives(double z) {
  if (z < kLowerTail) {
    return lower_tail(z);
  }
  const double value = log_normal_cdf(z);
  const double ratio = std::exp(-z * z / 2 - kLogSqrtTwoPi - value);
  if (ratio == 0) {
    return {.value = value};
  }
  return {.value = value,
          .first = ratio,
          .second = -ratio * (z + ratio),
          .third = ratio * ((z + ratio) * (z + 2 * ratio) - 1)};
}

double log_sigmoid(double z) { return std::min(z, 0.0) - std::log1p(std::exp(-std::abs(z))); }

Derivatives log_sigmoid_derivatives(double z) {
  const double decay = std::exp(-std::abs(z));
  const double larger = 1 / (1 + decay);  // σ(|z|)
  const double smaller = decay * larger;  // σ(-|z|)
  return {.value = log_sigmoid(z),
          .first = z > 0 ? smaller : larger,
          .second = -larger * smaller,
          .third = larger * smaller * std::tanh(z / 2)};
}

double log_sum_exp(const VectorView& x) {
  const double peak = x.maxCoeff();
  if (std::isinf(peak)) {
    return peak;
  }
  Array terms = x.array() - peak;
  vectorized::exp(entries(terms));
  return peak + std::log(terms.sum());
}

Vector row_log_sum_exp(Matrix x) {
  Vector peaks = Vector::Constant(x.rows(), std::numeric_limits<double>::lowest());
  for (const auto& column : x.colwise()) {
    peaks = peaks.cwiseMax(column);
  }
  x.colwise() -= peaks;
  vectorized::exp(entries(x));
  Vector sums = x * Vector::Ones(x.cols());
  vectorized::log(entries(sums));
  return peaks + sums;
}

// log σ(z) = min(z, 0) - log(1 + exp(-|z|)).
void vectorized::log_sigmoid(std::span<double> x) {
  Eigen::Map<Array> z(x.data(), std::ssize(x));
  Array tail = -z.abs();
  exp(entries(tail));
  log1p(entries(tail));
  z = z.min(0) - tail;
}

}  // namespace gpclab
