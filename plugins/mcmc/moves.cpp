#include "moves.hpp"

#include <algorithm>
#include <numbers>

#include "gpclab/numerics/sampling.hpp"

namespace gpclab::mcmc {
namespace {

constexpr double kQuarterTurn = std::numbers::pi / 2;
constexpr double kDivergence = 1000;  // an error in the energy that only instability explains
constexpr double kMostLeapfrogs = 256;

Matrix standard_normal(RandomStream& random, Index rows, Index columns) {
  Matrix draws(rows, columns);
  fill_normal(random, entries(draws));
  return draws;
}

// A quarter turn takes an exactly Gaussian target to an independent draw. The step is jittered, so
// that no trajectory length resonates and a stiff spot is sometimes met with a shorter step.
MoveResult hamiltonian(const Target& target, Walkers& walkers, double beta, double step_size) {
  const double angle = step_size * (0.6 + 0.8 * walkers.random.uniform());
  const auto leapfrogs =
      static_cast<int>(std::clamp(std::round(kQuarterTurn / step_size), 1.0, kMostLeapfrogs));
  Matrix x = walkers.x;
  Matrix d = walkers.d;
  Matrix p = standard_normal(walkers.random, x.rows(), x.cols());
  const auto gaussian_energy = [&]() -> Vector {
    return (x.colwise().squaredNorm() + p.colwise().squaredNorm()) / 2;
  };
  const Vector energy_before = gaussian_energy();

  p += angle / 2 * target.forces(d, beta);
  for (int step = 1; step <= leapfrogs; ++step) {
    Matrix turned = std::cos(angle) * x + std::sin(angle) * p;
    p = std::cos(angle) * p - std::sin(angle) * x;
    x = std::move(turned);
    d = target.deviations(x);
    p += (step < leapfrogs ? angle : angle / 2) * target.forces(d, beta);
  }

  MoveResult result;
  const Vector energy_after = gaussian_energy();
  for (Index chain = 0; chain < x.cols(); ++chain) {
    const Excess excess = target.excess(d.col(chain));
    const double error = energy_after[chain] - excess.at(beta) - energy_before[chain] +
                         walkers.excess[chain].at(beta);
    const double chance = error < kDivergence ? std::exp(std::min(-error, 0.0)) : 0;
    result.divergences += error < kDivergence ? 0 : 1;
    result.acceptance += chance / static_cast<double>(x.cols());
    if (walkers.random.uniform() < chance) {
      walkers.x.col(chain) = x.col(chain);
      walkers.d.col(chain) = d.col(chain);
      walkers.excess[chain] = excess;
    }
  }
  return result;
}

MoveResult elliptical(const Target& target, Walkers& walkers, double beta, double step_size) {
  constexpr int kMostShrinks = 100;  // by then the bracket is narrower than rounding
  const Matrix axis = standard_normal(walkers.random, walkers.x.rows(), walkers.x.cols());
  const Matrix axis_deviations = target.deviations(axis);
  double proposals = 0;
  Vector d;
  for (Index chain = 0; chain < axis.cols(); ++chain) {
    const double level = walkers.excess[chain].at(beta) + std::log(walkers.random.uniform());
    double lower = -step_size * walkers.random.uniform();
    double upper = lower + step_size;
    for (int shrink = 0; shrink < kMostShrinks; ++shrink) {
      const double angle = std::lerp(lower, upper, walkers.random.uniform());
      d = std::cos(angle) * walkers.d.col(chain) + std::sin(angle) * axis_deviations.col(chain);
      const Excess excess = target.excess(d);
      ++proposals;
      if (excess.at(beta) > level) {
        walkers.x.col(chain) =
            std::cos(angle) * walkers.x.col(chain) + std::sin(angle) * axis.col(chain);
        walkers.d.col(chain) = d;
        walkers.excess[chain] = excess;
        break;
      }
      (angle < 0 ? lower : upper) = angle;
    }
  }
  return {.acceptance = static_cast<double>(axis.cols()) / proposals};
}

}  // namespace

Walkers::Walkers(const Target& target, Index count, RandomStream stream, Index wide)
    : random(stream), x(standard_normal(random, target.dimension(), count)) {
  if (wide > 0) {
    target.widen(x.rightCols(wide));
  }
  d = target.deviations(x);
  for (Index chain = 0; chain < count; ++chain) {
    excess.push_back(target.excess(d.col(chain)));
    // Far out a likelihood may underflow, which only gives a wide run the weight zero.
    if (chain < count - wide && !std::isfinite(excess.back().posterior)) {
      throw NumericalError(
          "the likelihood is zero where a chain starts; Markov chains need one that is positive "
          "everywhere");
    }
  }
}

Move hamiltonian_move() { return {hamiltonian, kQuarterTurn / 2}; }

Move elliptical_move() { return {elliptical, 2 * std::numbers::pi}; }

}  // namespace gpclab::mcmc
