// The vectorised special functions. Highway compiles this file once for each instruction set, and
// picks among them at run time. Its own exp and log are silent outside their domains, so every
// special argument is masked here.
#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "gpclab/numerics/special.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/simd_special.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpclab::vectorized::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Pack = hn::Vec<Tag>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

HWY_INLINE Pack all(double value) { return hn::Set(Tag(), value); }

/// Coefficients from the highest power down. Even and odd powers form two independent chains.
template <std::size_t N>
HWY_INLINE Pack polynomial(Pack t, const std::array<double, N>& coefficients) {
  static_assert(N % 2 == 0);
  const Pack square = t * t;
  Pack odd = all(coefficients[0]);
  Pack even = all(coefficients[1]);
#pragma GCC unroll 16
  for (std::size_t k = 2; k < N; k += 2) {
    odd = hn::MulAdd(odd, square, all(coefficients[k]));
    even = hn::MulAdd(even, square, all(coefficients[k + 1]));
  }
  return hn::MulAdd(odd, t, even);
}

HWY_INLINE Pack exp_of(Pack x) {
  // Clamped just beyond the ends of the range of doubles, where the result is 0 or overflows.
  const Pack result = hn::Exp(Tag(), hn::Min(hn::Max(x, all(-746)), all(710)));
  return hn::IfThenElse(hn::IsNaN(x), x, result);
}

/// Corrects the result of a logarithm where its argument is not positive and finite.
HWY_INLINE Pack mask_logarithm(Pack argument, Pack result) {
  result = hn::IfThenElse(argument > all(0), result, all(kNan));
  result = hn::IfThenElse(argument == all(0), all(-kInfinity), result);
  return hn::IfThenElse(argument == all(kInfinity), argument, result);
}

HWY_INLINE Pack log_of(Pack x) { return mask_logarithm(x, hn::Log(Tag(), x)); }

HWY_INLINE Pack log1p_of(Pack x) { return mask_logarithm(x + all(1), hn::Log1p(Tag(), x)); }

/// R(x) = Φ(-x) / φ(x). The function (x + 5) R(x) is smooth in t = (x - 5) / (x + 5) for all
/// x ≥ 0. This is its Chebyshev interpolant of degree 23 on [-1, 1], whose error is 5e-17.
HWY_INLINE Pack mills(Pack x) {
  static constexpr std::array kCoefficients{
      -3.5573872689803867e-10, -1.9658975117262993e-09, 3.314020668482012e-09,
      2.3233082810126316e-08,  -1.7716963082651302e-08, -1.6895078588786814e-07,
      9.714014063729512e-08,   1.0865133209531299e-06,  -8.364769829555506e-07,
      -6.940506858753588e-06,  9.975019887056722e-06,   4.1812674011026156e-05,
      -0.00012473575030704642, -0.00014883252059344195, 0.0013658591836822514,
      -0.001999962068763271,   -0.007503282824110726,   0.05212550242204108,
      -0.17325473408686237,    0.4136447157321585,      -0.7859110755465564,
      1.2415470615738775,      -1.66786659518896,       1.9280810471531575};
  const Pack reciprocal = all(1) / (x + all(5));
  return reciprocal * polynomial(hn::NegMulAdd(all(10), reciprocal, all(1)), kCoefficients);
}

HWY_INLINE Pack log_density(Pack z) { return hn::NegMulAdd(all(0.5) * z, z, all(-kLogSqrtTwoPi)); }

HWY_INLINE Pack mills_ratio_of(Pack x) { return hn::IfThenElse(x < all(0), all(kNan), mills(x)); }

/// log φ(z) + log R(-z) below zero and log(1 - φ(z) R(z)) above it, through one logarithm.
HWY_INLINE Pack log_normal_cdf_of(Pack z) {
  const auto negative = z < all(0);
  const Pack ratio = mills(hn::Abs(z));
  const Pack exponent = log_density(z);
  const Pack tail = ratio * exp_of(hn::IfThenZeroElse(negative, exponent));
  const Pack rest = all(1) - tail;
  const Pack lost = (all(1) - rest) - tail;  // what rounding took from `rest`
  return log_of(hn::IfThenElse(negative, ratio, rest)) +
         hn::IfThenElse(negative, exponent, lost / rest);
}

/// The x ≥ 0 with g(x) = -log Φ(-x) = q, for q ≥ log 2. A rational function of √(2q), fitted to
/// within 3e-5, is corrected by reverting the cubic Taylor series of g, with g' = h = 1 / R.
HWY_INLINE Pack tail_quantile(Pack q) {
  static constexpr std::array kNumerator{0.0, 0.09578244724691917, 2.0478683242315703,
                                         2.7358863241573963};
  static constexpr std::array kDenominator{0.0151286763432612, 0.6274975602506307,
                                           2.1995609520816735, 1.0};
  const Pack s = hn::Sqrt(q) * all(std::numbers::sqrt2);
  const Pack x = s - polynomial(s, kNumerator) / polynomial(s, kDenominator);
  const Pack ratio = mills(x);
  const Pack step = (q + log_density(x) + hn::Log(Tag(), ratio)) * ratio;
  const Pack hazard = all(1) / ratio;
  const Pack a = all(0.5) * (hazard - x);                                       // g''/2g'
  const Pack b = hn::MulAdd(a, hazard + hazard - x, all(-0.5)) * all(1.0 / 3);  // g'''/6g'
  const Pack series =
      hn::MulAdd(hn::MulAdd(hn::MulSub(a + a, a, b), step, hn::Neg(a)), step, all(1));
  return hn::IfThenElse(s > all(1e9), s, hn::MulAdd(series, step, x));  // there x rounds to s
}

HWY_INLINE Pack normal_quantile_of(Pack log_p) {
  const auto lower = log_p < all(-std::numbers::ln2);
  const Pack complement = hn::Neg(hn::Expm1(Tag(), hn::Max(log_p, all(-1))));
  const Pack x = tail_quantile(hn::Neg(hn::IfThenElse(lower, log_p, log_of(complement))));
  return hn::IfThenElse(log_p <= all(0), hn::IfThenElse(lower, hn::Neg(x), x), all(kNan));
}

/// The remainder is padded to a whole pack, so that every entry meets the same instructions.
template <Pack (*Function)(Pack)>
void transform(double* values, std::size_t count) {
  const Tag tag;
  const std::size_t lanes = hn::Lanes(tag);
  std::array<double, 8> padded{};
  for (std::size_t done = 0; done < count; done += lanes) {
    const bool whole = done + lanes <= count;
    if (!whole) {
      std::copy(values + done, values + count, padded.begin());
    }
    double* const pack = whole ? values + done : padded.data();
    hn::StoreU(Function(hn::LoadU(tag, pack)), tag, pack);
    if (!whole) {
      std::copy_n(padded.begin(), count - done, values + done);
    }
  }
}

void exp(double* x, std::size_t n) { transform<exp_of>(x, n); }
void log(double* x, std::size_t n) { transform<log_of>(x, n); }
void log1p(double* x, std::size_t n) { transform<log1p_of>(x, n); }
void mills_ratio(double* x, std::size_t n) { transform<mills_ratio_of>(x, n); }
void log_normal_cdf(double* x, std::size_t n) { transform<log_normal_cdf_of>(x, n); }
void normal_quantile_of_log(double* x, std::size_t n) { transform<normal_quantile_of>(x, n); }

}  // namespace gpclab::vectorized::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpclab::vectorized {

#define GPCLAB_DISPATCH(function) \
  HWY_EXPORT(function);           \
  void function(std::span<double> x) { HWY_DYNAMIC_DISPATCH(function)(x.data(), x.size()); }

GPCLAB_DISPATCH(exp)
GPCLAB_DISPATCH(log)
GPCLAB_DISPATCH(log1p)
GPCLAB_DISPATCH(mills_ratio)
GPCLAB_DISPATCH(log_normal_cdf)
GPCLAB_DISPATCH(normal_quantile_of_log)

}  // namespace gpclab::vectorized
#endif
