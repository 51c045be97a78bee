// Labels on the unit square, from the logit of a Matérn 3/2 field with the variance 4.
#pragma once

#include <numbers>

#include "gpclab/base/random.hpp"
#include "gpclab/data/dataset.hpp"
#include "gpclab/numerics/linalg.hpp"

namespace gpclab::tests {

/// The field is a sum of waves whose frequencies follow Student's t with 3 degrees of freedom. It
/// is the same for every seed, which chooses only the places and the labels.
inline Dataset made_map(Index rows, double lengthscale, std::uint64_t seed, Index waves = 200) {
  RandomStream field(0);
  const Vector spreads = field.normals(waves, 3).rowwise().norm() * lengthscale / std::sqrt(3);
  const Matrix frequencies = field.normals(2, waves) * spreads.cwiseInverse().asDiagonal();
  const Array phases =
      Array::NullaryExpr(waves, [&] { return 2 * std::numbers::pi * field.uniform(); });
  RandomStream random(seed);
  Matrix places(rows, 2);
  Matrix labels(rows, 1);
  for (Index i = 0; i < rows; ++i) {
    const double x = places(i, 0) = random.uniform();
    const double y = places(i, 1) = random.uniform();
    const double* frequency = frequencies.data();
    double sum = 0;
    for (const double phase : std::span(phases.data(), waves)) {
      sum += std::cos(x * frequency[0] + y * frequency[1] + phase);
      frequency += 2;
    }
    const double latent = 2 * std::sqrt(2 / static_cast<double>(waves)) * sum;
    labels(i) = random.uniform() * (1 + std::exp(-latent)) < 1 ? 1 : 0;
  }
  return {Inputs(places), {labels, {"absent", "present"}}, {"present"}};
}

}  // namespace gpclab::tests
