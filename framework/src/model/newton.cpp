#include "gpclab/model/newton.hpp"

#include <cmath>

namespace gpclab {

NewtonStep solve_iteratively(const NewtonSystem& system, Matrix residual, double accuracy) {
  const Matrix zero = Matrix::Zero(residual.rows(), residual.cols());
  NewtonStep step{zero, zero};
  NewtonStep direction = system.precondition(residual);
  double norm = inner(residual, direction.latent);
  double total_gain = 0;
  double last_gain = 0;
  while (true) {
    const Matrix image = direction.weights + system.curvature(direction.latent);
    const double length = norm / inner(direction.latent, image);
    if (!(norm > 0 && length > 0 && std::isfinite(length))) {
      return step;  // what is left of the residual lies in the null space of K
    }
    step.weights += length * direction.weights;
    step.latent += length * direction.latent;
    residual -= length * image;

    // The squared error, in the system's own norm, is the sum of the gains still to come. The last
    // two stand in for it.
    const double gain = length * norm;
    total_gain += gain;
    if (system.out_of_time() || gain + last_gain <= accuracy * accuracy * total_gain) {
      return step;
    }
    last_gain = gain;

    const NewtonStep next = system.precondition(residual);
    const double next_norm = inner(residual, next.latent);
    direction.weights = next.weights + next_norm / norm * direction.weights;
    direction.latent = next.latent + next_norm / norm * direction.latent;
    norm = next_norm;
  }
}

}  // namespace gpclab
