// Vectorised inner loops that are private to the numerics layer.
#pragma once

#include <cstddef>

namespace gpclab::simd {

/// Computes y += A x for one panel of a symmetric A. The panel is the lower trapezoid of the first
/// `columns` columns, `rows` high, and its mirror image. Each entry is read once and used twice.
void symmetric_panel(const double* a, std::ptrdiff_t rows, std::ptrdiff_t columns,
                     std::ptrdiff_t stride, const double* x, double* y);
void symmetric_panel(const float* a, std::ptrdiff_t rows, std::ptrdiff_t columns,
                     std::ptrdiff_t stride, const double* x, double* y);

}  // namespace gpclab::simd

namespace gpclab::vectorized {

/// Turns uniforms on (0, 1) into as many independent standard normals. `count` is a multiple of 8.
void box_muller(double* u, double* v, std::size_t count);

}  // namespace gpclab::vectorized
