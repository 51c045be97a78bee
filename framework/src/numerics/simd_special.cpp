// The vectorised special functions. Highway compiles this file once for each instruction set, and
// picks among them at run time. Its exp and log give no sign of an argument outside their domains,
// so every special argument is masked here.
#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "gpclab/numerics/special.hpp"
#include "numerics/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/simd_special.cpp"
#include <hwy/foreach_target.h>
// These includes must come after foreach_target.h.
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

/// Evaluates a polynomial whose coefficients run from the highest power down. The even and odd
/// powers form two independent chains.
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
  // The argument is clamped just beyond where the result underflows to 0 or overflows.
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

/// Computes the Mills ratio R(x) = Φ(-x) / φ(x). For all x ≥ 0, (x + 5) R(x) is smooth in
/// t = (x - 5) / (x + 5). The polynomial is its Chebyshev interpolant of degree 23 on [-1, 1],
/// whose error is 5e-17.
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

// A long formula is one chain of dependent instructions, which the processor cannot overlap with
// those of the next pack. So each formula runs as a few short passes over a chunk that stays in the
// cache.
constexpr std::size_t kChunk = 256;
using Chunk = std::array<double, kChunk>;

/// Sets out = Function(in...) for the first `count` entries, rounded up to a whole pack.
template <auto Function>
HWY_INLINE void pass(std::size_t count, Chunk& out, const auto&... in) {
  for (std::size_t i = 0; i < count; i += hn::Lanes(Tag())) {
    hn::StoreU(Function(hn::LoadU(Tag(), in.data() + i)...), Tag(), out.data() + i);
  }
}

/// Applies a short formula in place. As below, the last pack is padded.
template <auto Function>
void in_place(double* values, std::size_t count) {
  const std::size_t whole = count / 8 * 8;
  std::array<double, 8> last{};
  std::copy(values + whole, values + count, last.begin());
  for (std::size_t i = 0; i < count; i += hn::Lanes(Tag())) {
    double* const pack = i < whole ? values + i : last.data() + (i - whole);
    hn::StoreU(Function(hn::LoadU(Tag(), pack)), Tag(), pack);
  }
  std::copy_n(last.begin(), count - whole, values + whole);
}

/// Runs the passes over each chunk. The last pack is padded, so that every entry goes through the
/// same instructions.
template <void (*Passes)(std::size_t, Chunk&)>
void in_chunks(double* values, std::size_t count) {
  alignas(64) Chunk chunk;
  for (std::size_t done = 0; done < count; done += kChunk) {
    const std::size_t size = std::min(kChunk, count - done);
    std::fill_n(std::copy_n(values + done, size, chunk.begin()), (kChunk - size) % 8, 0.0);
    Passes(size, chunk);
    std::copy_n(chunk.begin(), size, values + done);
  }
}

// log Φ(z) is log φ(z) + log R(-z) below zero, and log(1 - φ(z) R(z)) above it. Either case needs
// only one logarithm.

HWY_INLINE Pack mills_of_size(Pack z) { return mills(hn::Abs(z)); }

HWY_INLINE Pack scaled_tail(Pack z, Pack ratio) {
  return ratio * exp_of(hn::IfThenZeroElse(z < all(0), log_density(z)));
}

HWY_INLINE Pack log_cdf_from(Pack z, Pack tail) {
  const auto negative = z < all(0);
  const Pack rest = all(1) - tail;
  // This is the rounding error of `rest`. It is divided by `rest` below, with 1 / rest ≈ 1 + tail.
  const Pack lost = (all(1) - rest) - tail;
  return log_of(hn::IfThenElse(negative, tail, rest)) +
         hn::IfThenElse(negative, log_density(z), hn::MulAdd(lost, tail, lost));
}

void log_normal_cdf_passes(std::size_t count, Chunk& z) {
  alignas(64) Chunk tail;
  pass<mills_of_size>(count, tail, z);
  pass<scaled_tail>(count, tail, z, tail);
  pass<log_cdf_from>(count, z, z, tail);
}

// The quantile's magnitude x solves g(x) = -log Φ(-x) = q, where q is minus the log probability of
// the smaller tail. The first guess is a rational function of √(2q), accurate to 3e-5. Reverting
// the cubic Taylor series of g then corrects it.

HWY_INLINE auto in_lower_tail(Pack log_p) { return log_p < all(-std::numbers::ln2); }

HWY_INLINE Pack complement(Pack log_p) {
  return hn::Neg(hn::Expm1(Tag(), hn::Max(log_p, all(-1))));
}

HWY_INLINE Pack tail_depth(Pack log_p, Pack rest) {
  return hn::Neg(hn::IfThenElse(in_lower_tail(log_p), log_p, log_of(rest)));
}

HWY_INLINE Pack first_guess(Pack q) {
  static constexpr std::array kNumerator{0.0, 0.09578244724691917, 2.0478683242315703,
                                         2.7358863241573963};
  static constexpr std::array kDenominator{0.0151286763432612, 0.6274975602506307,
                                           2.1995609520816735, 1.0};
  const Pack s = hn::Sqrt(q) * all(std::numbers::sqrt2);
  return hn::IfThenElse(s > all(1e9), s,
                        s - polynomial(s, kNumerator) / polynomial(s, kDenominator));
}

/// Returns (q - g) / g', where g' = 1 / R.
HWY_INLINE Pack newton_step(Pack q, Pack x, Pack ratio) {
  return (q + log_density(x) + hn::Log(Tag(), ratio)) * ratio;
}

HWY_INLINE Pack corrected(Pack log_p, Pack x, Pack ratio, Pack step) {
  const Pack hazard = all(1) / ratio;
  const Pack a = all(0.5) * (hazard - x);                                       // g''/2g'
  const Pack b = hn::MulAdd(a, hazard + hazard - x, all(-0.5)) * all(1.0 / 3);  // g'''/6g'
  const Pack series =
      hn::MulAdd(hn::MulAdd(hn::MulSub(a + a, a, b), step, hn::Neg(a)), step, all(1));
  // Beyond 9e8 the guess is exact.
  const Pack size = hn::IfThenElse(x > all(9e8), x, hn::MulAdd(series, step, x));
  return hn::IfThenElse(log_p <= all(0), hn::IfThenElse(in_lower_tail(log_p), hn::Neg(size), size),
                        all(kNan));
}

void quantile_passes(std::size_t count, Chunk& log_p) {
  alignas(64) Chunk q;
  alignas(64) Chunk x;
  alignas(64) Chunk ratio;
  pass<complement>(count, q, log_p);
  pass<tail_depth>(count, q, log_p, q);
  pass<first_guess>(count, x, q);
  pass<mills>(count, ratio, x);
  pass<newton_step>(count, q, q, x, ratio);
  pass<corrected>(count, log_p, log_p, x, ratio, q);
}

void exp(double* x, std::size_t n) { in_place<exp_of>(x, n); }
void log(double* x, std::size_t n) { in_place<log_of>(x, n); }
void log1p(double* x, std::size_t n) { in_place<log1p_of>(x, n); }

/// Applies the Box-Muller transform to the uniforms u and v, in place.
void box_muller(double* u, double* v, std::size_t count) {
  const Tag tag;
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const Pack radius = hn::Sqrt(all(-2) * hn::Log(tag, hn::LoadU(tag, u + i)));
    const Pack angle = all(2 * std::numbers::pi) * hn::LoadU(tag, v + i);
    hn::StoreU(radius * hn::Cos(tag, angle), tag, u + i);
    hn::StoreU(radius * hn::Sin(tag, angle), tag, v + i);
  }
}

void mills_ratio(double* x, std::size_t n) { in_place<mills_ratio_of>(x, n); }
void log_normal_cdf(double* x, std::size_t n) { in_chunks<log_normal_cdf_passes>(x, n); }
void normal_quantile_of_log(double* x, std::size_t n) { in_chunks<quantile_passes>(x, n); }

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

HWY_EXPORT(box_muller);
void box_muller(double* u, double* v, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(box_muller)(u, v, count);
}

}  // namespace gpclab::vectorized
#endif
