#pragma once

#include <cstddef>

namespace gpclab::simd {

/// y += A x for the part of a symmetric A that its first `columns` columns stand for: their lower
/// trapezoid, `rows` high, and its mirror image. Each entry is read once, for both of its uses.
void symmetric_panel(const double* a, std::ptrdiff_t rows, std::ptrdiff_t columns,
                     std::ptrdiff_t stride, const double* x, double* y);

}  // namespace gpclab::simd

namespace gpclab::vectorized {

/// Turns uniforms on (0, 1) into as many independent standard normals. `count` is a multiple of 8.
void box_muller(double* u, double* v, std::size_t count);

}  // namespace gpclab::vectorized
