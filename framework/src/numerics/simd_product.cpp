// A vectorised symmetric matrix-vector product. Highway compiles this file once for each
// instruction set, and picks among them at run time.
#include "numerics/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/simd_product.cpp"
#include <hwy/foreach_target.h>
// This include must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpclab::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using std::ptrdiff_t;

/// Adds the products of rows [begin, end) of column j, one entry at a time. The rows lie in the
/// lower triangle.
template <class Entry>
void add_entries(const Entry* column, ptrdiff_t j, ptrdiff_t begin, ptrdiff_t end, const double* x,
                 double* y) {
  for (ptrdiff_t i = begin; i < end; ++i) {
    y[i] += column[i] * x[j];
    if (i != j) {
      y[j] += column[i] * x[i];
    }
  }
}

using Tag = hn::CappedTag<double, 8>;

HWY_INLINE hn::Vec<Tag> load(const double* entries) { return hn::LoadU(Tag(), entries); }

HWY_INLINE hn::Vec<Tag> load(const float* entries) {
  return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), entries));
}

template <class Entry>
void add_panel(const Entry* a, ptrdiff_t rows, ptrdiff_t columns, ptrdiff_t stride, const double* x,
               double* y) {
  // This many columns share one pass over x and y.
  constexpr ptrdiff_t kGroup = 8;
  const Tag d;
  const auto lanes = static_cast<ptrdiff_t>(hn::Lanes(d));
  ptrdiff_t j = 0;
  for (; j + kGroup <= columns; j += kGroup) {
    // On Arm, std::array is compiled for other instructions than the vectors' constructor.
    hn::Vec<decltype(d)> dots[kGroup];  // NOLINT(modernize-avoid-c-arrays)
    for (auto& dot : dots) {
      dot = hn::Zero(d);
    }
    ptrdiff_t i = j + kGroup;
    for (; i + lanes <= rows; i += lanes) {
      const auto xi = hn::LoadU(d, x + i);
      auto yi = hn::LoadU(d, y + i);
#pragma GCC unroll 8
      for (ptrdiff_t k = 0; k < kGroup; ++k) {
        const auto entry = load(a + (j + k) * stride + i);
        yi = hn::MulAdd(entry, hn::Set(d, x[j + k]), yi);
        dots[k] = hn::MulAdd(entry, xi, dots[k]);
      }
      hn::StoreU(yi, d, y + i);
    }
    for (ptrdiff_t k = 0; k < kGroup; ++k) {
      const Entry* const column = a + (j + k) * stride;
      y[j + k] += hn::GetLane(hn::SumOfLanes(d, dots[k]));
      add_entries(column, j + k, j + k, j + kGroup, x, y);
      add_entries(column, j + k, i, rows, x, y);
    }
  }
  for (; j < columns; ++j) {
    add_entries(a + j * stride, j, j, rows, x, y);
  }
}

void double_panel(const double* a, ptrdiff_t rows, ptrdiff_t columns, ptrdiff_t stride,
                  const double* x, double* y) {
  add_panel(a, rows, columns, stride, x, y);
}

void float_panel(const float* a, ptrdiff_t rows, ptrdiff_t columns, ptrdiff_t stride,
                 const double* x, double* y) {
  add_panel(a, rows, columns, stride, x, y);
}

}  // namespace gpclab::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpclab::simd {

HWY_EXPORT(double_panel);
HWY_EXPORT(float_panel);

void symmetric_panel(const double* a, std::ptrdiff_t rows, std::ptrdiff_t columns,
                     std::ptrdiff_t stride, const double* x, double* y) {
  HWY_DYNAMIC_DISPATCH(double_panel)(a, rows, columns, stride, x, y);
}

void symmetric_panel(const float* a, std::ptrdiff_t rows, std::ptrdiff_t columns,
                     std::ptrdiff_t stride, const double* x, double* y) {
  HWY_DYNAMIC_DISPATCH(float_panel)(a, rows, columns, stride, x, y);
}

}  // namespace gpclab::simd
#endif
