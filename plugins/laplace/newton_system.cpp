#include "newton_system.hpp"

namespace gpclab::laplace {
namespace {

// A factorisation takes as long as n / 20 products or so: it has n / 6 times their operations, but
// they wait for memory.
constexpr Index kRowsPerProduct = 20;
constexpr Index kProductsPerFactorSolve = 3;
constexpr Index kFewestWorthTrying = 8;

}  // namespace

NewtonSystem::NewtonSystem(const Symmetric& gram)
    : gram_(gram),
      budget_(gram.size() / kRowsPerProduct),
      too_slow_(budget_ < kFewestWorthTrying) {}

Step NewtonSystem::precondition(const Vector& residual) {
  products_ += factor_ ? 1 + kProductsPerFactorSolve : 1;
  Vector weights = factor_ ? factor_->weights(gram_, residual) : residual;
  Vector latent = gram_ * weights;
  return {std::move(weights), std::move(latent)};
}

Step NewtonSystem::solve_exactly(const Vector& curvature, const Vector& residual) {
  factor_.emplace(gram_, curvature);
  ++factorizations_;
  solved_exactly_ = true;
  too_slow_ = budget_ < kFewestWorthTrying;
  return precondition(residual);
}

// Conjugate gradients on (K⁻¹ + W) δf = r, in which K⁻¹ times a direction is just its weights.
Step NewtonSystem::solve(const Vector& curvature, const Vector& residual, double accuracy,
                         const Context& context) {
  if (too_slow_) {
    return solve_exactly(curvature, residual);
  }
  solved_exactly_ = false;
  const Index allowed = products_ + budget_;
  Step step{Vector::Zero(residual.size()), Vector::Zero(residual.size())};
  Vector r = residual;
  Step direction = precondition(r);
  double norm = r.dot(direction.latent);
  double total_gain = 0;
  double last_gain = 0;
  while (true) {
    const Vector image = direction.weights + curvature.cwiseProduct(direction.latent);
    const double length = norm / direction.latent.dot(image);
    if (!(norm > 0 && length > 0 && std::isfinite(length))) {
      break;  // what is left of r lies in the null space of K
    }
    step.weights += length * direction.weights;
    step.latent += length * direction.latent;
    r -= length * image;

    // The squared error, in the system's own norm, is the sum of the gains still to come. The last
    // two stand in for it.
    const double gain = length * norm;
    total_gain += gain;
    too_slow_ = products_ >= allowed;
    if (too_slow_ || gain + last_gain <= accuracy * accuracy * total_gain) {
      break;
    }
    last_gain = gain;
    context.checkpoint();

    const Step next = precondition(r);
    const double next_norm = r.dot(next.latent);
    direction.weights = next.weights + next_norm / norm * direction.weights;
    direction.latent = next.latent + next_norm / norm * direction.latent;
    norm = next_norm;
  }
  return step;
}

}  // namespace gpclab::laplace
