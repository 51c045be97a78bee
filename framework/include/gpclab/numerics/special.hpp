// Special functions that keep their relative accuracy in the far tails. Φ and φ are the standard
// normal distribution function and density, and σ(z) = 1 / (1 + exp(-z)).
#pragma once

#include <span>

#include "gpclab/base/matrix.hpp"

namespace gpclab {

inline constexpr double kLogSqrtTwoPi = 0.918938533204672741780;

/// A function and its first three derivatives at one point.
struct Derivatives {
  double value = 0;
  double first = 0;
  double second = 0;
  double third = 0;

  [[nodiscard]] Derivatives times(double factor) const {
    return {factor * value, factor * first, factor * second, factor * third};
  }
};

double log_normal_cdf(double z);
Derivatives log_normal_cdf_derivatives(double z);

double log_sigmoid(double z);
Derivatives log_sigmoid_derivatives(double z);

/// log Σ exp(x_i).
double log_sum_exp(const VectorView& x);
/// The same for each row.
Vector row_log_sum_exp(Matrix x);

/// The entries of a vector, array or matrix that owns them.
template <class Derived>
std::span<double> entries(Eigen::PlainObjectBase<Derived>& x) {
  return {x.data(), static_cast<std::size_t>(x.size())};
}

/// Functions applied in place to every entry, with the widest instructions that the processor has.
/// An entry's result does not depend on its position. Outside a function's domain it is NaN.
namespace vectorized {

void exp(std::span<double> x);
void log(std::span<double> x);
void log1p(std::span<double> x);
void log_normal_cdf(std::span<double> x);
void log_sigmoid(std::span<double> x);
/// Φ(-x) / φ(x), for x ≥ 0.
void mills_ratio(std::span<double> x);
/// The z with log Φ(z) = x.
void normal_quantile_of_log(std::span<double> x);

}  // namespace vectorized
}  // namespace gpclab
