// Vecchia's approximation to the prior: each latent value depends on the earlier ones only through
// its neighbours. With the rows (1, -b) in B and the variances d in D, K = B⁻¹ D B⁻ᵀ. Nothing ever
// divides by d, which is all but zero for a repeated input. All vectors are in the pattern's order.
#pragma once

#include "conditionals.hpp"
#include "pattern.hpp"

namespace gpclab::vecchia {

/// Σ_k values[k] x[list[k]].
inline double gather(const double* values, Positions list, const double* x) {
  // Two sums halve the wait for the last addition.
  double even = 0;
  double odd = 0;
  std::size_t k = 0;
  for (; k + 1 < list.size(); k += 2) {
    even += values[k] * x[list[k]];
    odd += values[k + 1] * x[list[k + 1]];
  }
  return even + odd + (k < list.size() ? values[k] * x[list[k]] : 0);
}

/// x[list[k]] += factor values[k].
inline void scatter(double factor, const double* values, Positions list, double* x) {
#pragma GCC unroll 4
  for (std::size_t k = 0; k < list.size(); ++k) {
    x[list[k]] += factor * values[k];
  }
}

struct SparsePrior {
  [[nodiscard]] const double* b(Index i) const { return conditionals.coefficients.col(i).data(); }
  [[nodiscard]] double d(Index i) const { return conditionals.variances[i]; }

  /// B⁻ᵀ a.
  [[nodiscard]] Vector solve_transposed(Vector a) const {
    pattern->for_each_row(Direction::fine_to_coarse, [&](Position i, Index /*worker*/) {
      scatter(a[i], b(i), pattern->neighbours_of(i), a.data());
    });
    return a;
  }

  /// B⁻¹ D z.
  [[nodiscard]] Vector latent(Vector z) const {
    pattern->for_each_row(Direction::coarse_to_fine, [&](Position i, Index /*worker*/) {
      z[i] = d(i) * z[i] + gather(b(i), pattern->neighbours_of(i), z.data());
    });
    return z;
  }

  /// Bᵀ z.
  [[nodiscard]] Vector weights(const Vector& z) const {
    Vector a = z;
    pattern->for_each_row(Direction::fine_to_coarse, [&](Position i, Index /*worker*/) {
      scatter(-z[i], b(i), pattern->neighbours_of(i), a.data());
    });
    return a;
  }

  /// K a.
  [[nodiscard]] Vector operator*(Vector a) const { return latent(solve_transposed(std::move(a))); }

  std::shared_ptr<const Pattern> pattern;
  Conditionals conditionals;
};

}  // namespace gpclab::vecchia
