// Maximises a variational bound through its fixed-point conditions (Opper and Archambeau 2009). At
// the maximum, each weight a_i equals its term's slope, and each W_i equals its term's precision
// -2 ∂h/∂V. The inner loop holds W fixed and finds the weights by Newton's method, which needs no
// factorisation. The outer loop moves W towards the terms' precisions, with Anderson acceleration.
#include "ascent.hpp"

#include <fmt/format.h>

#include "gpclab/numerics/anderson.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab::variational {
namespace {

// The steps are damped, since full ones can oscillate for ever.
constexpr double kMixing = 0.7;
constexpr std::size_t kRemembered = 6;

/// Returns whether a's bound is NaN, or is below b's by more than rounding explains.
bool lower(const State& a, const State& b) {
  return !(a.bound >= b.bound - 1e-11 * (1 + std::abs(b.bound)) - b.factorization->rounding);
}

/// Solves with an earlier W in place of the sites' curvature.
struct Preconditioner {
  std::shared_ptr<const Factorization> factorization;
  /// This counts the solves of the last Newton step.
  Index solves = 0;
};

class BoundMaximizer {
 public:
  BoundMaximizer(const SiteBound& sites, const Family& family, double tolerance,
                 const Context& context)
      : sites_(sites),
        family_(family),
        prior_mean_(sites.prior_mean()),
        tolerance_(tolerance),
        context_(context) {}

  /// Starts from earlier sites, or else from those that match the likelihood at the prior mean.
  [[nodiscard]] State start(const NamedArrays* warm_start) const {
    NamedArrays cold;
    if (warm_start == nullptr) {
      const Index order = prior_mean_.cols();
      const Terms terms =
          sites_.evaluate({prior_mean_, Matrix::Zero(prior_mean_.rows(), order * order)});
      cold = {{"precision", order == 1 ? terms.precision.cwiseMax(0) : terms.precision},
              {"shift", terms.slope}};
      warm_start = &cold;
    }
    const auto factorization =
        family_.factorization(family_.parameters_for(warm_start->at("precision")));
    return with_best_mean(
        at(factorization, factorization->solve(warm_start->at("shift")).weights, nullptr));
  }

  /// Returns the state after one round, or nothing if every step lowers the bound.
  [[nodiscard]] std::optional<State> advance(const State& from) {
    const Matrix& x = from.factorization->parameters;
    const Matrix delta = family_.parameters_for(from.terms.precision) - x;
    if (delta.isZero(0)) {
      return with_best_mean(from);
    }
    if (family_.restricted()) {
      // Δ need not be a direction of ascent here, so the only sign of overshooting is that it
      // reverses.
      const bool turned =
          last_delta_.size() > 0 && inner(delta, last_delta_) < -0.5 * last_delta_.squaredNorm();
      share_ *= turned ? 0.7 : 1;
      last_delta_ = delta;
      return moved(from, x + share_ * delta);
    }
    // Two extrapolations are tried, then ever shorter steps along Δ, which is a direction of
    // ascent.
    for (int attempt = 0; attempt < 10; ++attempt) {
      try {
        State next = moved(
            from, attempt < 2 ? anderson_.next(x, delta, variances(from).replicate(1, x.cols()))
                              : Matrix(x + std::ldexp(kMixing, 1 - attempt) * delta));
        if (!lower(next, from)) {
          anderson_.remember(x, delta);
          return next;
        }
        // Failed steps are remembered too, since they best reveal the stiff directions.
        anderson_.remember(next.factorization->parameters,
                           next.terms.precision - next.factorization->parameters);
      } catch (const NumericalError&) {
        // The step made q improper. A second extrapolation would repeat it, so it is skipped.
        attempt = std::max(attempt, 1);
      }
    }
    return std::nullopt;
  }

  /// Returns the state's distance from the maximum, in the measure of Stopping::tolerance.
  [[nodiscard]] double residual(const State& state) const {
    const Matrix gap = family_.precision_for(family_.parameters_for(state.terms.precision)) -
                       family_.precision_for(state.factorization->parameters);
    return std::max(state.mean_residual,
                    (variances(state).asDiagonal() * gap).cwiseAbs().maxCoeff());
  }

 private:
  /// Computes everything afresh from the weights, so the bound holds however they were found.
  [[nodiscard]] State at(const std::shared_ptr<const Factorization>& factorization,
                         const Matrix& weights, const Terms* nearby) const {
    return evaluated({factorization, weights, family_.shift(weights)}, nearby);
  }

  /// A small step brings its own change of the means, whose error is then below their rounding.
  [[nodiscard]] State along(const State& from, const NewtonStep& step, double length) const {
    const Matrix weights = from.weights + length * step.weights;
    if (from.mean_residual > 0.01) {
      return at(from.factorization, weights, &from.terms);
    }
    const double growth = length * inner(from.weights + length / 2 * step.weights, step.latent);
    return evaluated({from.factorization,
                      weights,
                      {from.shift.latent + length * step.latent, from.shift.divergence + growth}},
                     &from.terms);
  }

  [[nodiscard]] State evaluated(State state, const Terms* nearby) const {
    context_.checkpoint();
    state.q = {prior_mean_ + state.shift.latent, state.factorization->covariance};
    state.terms = sites_.evaluate(state.q, nearby);
    state.bound =
        state.terms.value.sum() - state.factorization->divergence - state.shift.divergence;
    return state;
  }

  [[nodiscard]] State moved(const State& from, const Matrix& parameters) const {
    return with_best_mean(
        evaluated({family_.factorization(parameters), from.weights, from.shift}, &from.terms));
  }

  /// Runs Newton's method on the weights until their residual has dropped a hundredfold. If that
  /// takes more than a few steps, W is far off and should move first.
  [[nodiscard]] State with_best_mean(State state) const {
    Preconditioner preconditioner{state.factorization};
    NewtonStep step = plan_step(state, preconditioner, tolerance_ / 10);
    const double goal = std::max(state.mean_residual / 100, tolerance_ / 10);
    for (int iteration = 0; iteration < 6 && state.mean_residual > goal; ++iteration) {
      State next;
      for (double length = 1; length > 1e-6 && (!next.factorization || lower(next, state));
           length /= 2) {
        next = along(state, step, length);
      }
      if (lower(next, state)) {
        break;
      }
      renew_if_stale(preconditioner, next);
      step = plan_step(next, preconditioner, goal);
      const bool gained = lower(state, next) || next.mean_residual < state.mean_residual;
      state = std::move(next);
      if (!gained) {
        break;
      }
    }

    return state;
  }

  void renew_if_stale(Preconditioner& preconditioner, const State& state) const {
    try {
      if (preconditioner.solves > family_.solves_per_factorization()) {
        preconditioner.factorization = family_.factorization(state.terms.curvature);
      }
    } catch (const NumericalError&) {
      // The curvature is indefinite here, so the old preconditioner is kept.
    }
  }

  /// Returns Newton's step for the weights, and records its size as the state's mean residual. The
  /// gap between slopes and weights would be a poor residual, since K magnifies their rounding.
  /// A step that is smaller than `negligible` will not be taken, so it is not refined.
  static NewtonStep plan_step(State& state, Preconditioner& preconditioner, double negligible) {
    // A step need be no better than the quadratic model behind it, whose error grows with it.
    const auto accuracy_for = [](double size) { return std::clamp(10 * size, 0.01, 0.1); };
    int iterations = 0;
    preconditioner.solves = 0;
    const NewtonSystem system{
        [&](const Matrix& x) { return multiply_blocks(state.terms.curvature, x); },
        [&](const Matrix& r) {
          ++preconditioner.solves;
          return preconditioner.factorization->solve(r);
        },
        [&] { return ++iterations == 200; }};
    const Vector sd = variances(state).cwiseMax(1e-200).cwiseSqrt();
    const auto size = [&](const NewtonStep& change) {
      return std::max((sd.asDiagonal() * change.weights).cwiseAbs().maxCoeff(),
                      (sd.cwiseInverse().asDiagonal() * change.latent).cwiseAbs().maxCoeff());
    };
    const Matrix gap = state.terms.slope - state.weights;
    NewtonStep step = system.precondition(gap);
    const auto left = [&]() -> Matrix {
      return gap - step.weights - system.curvature(step.latent);
    };
    const auto add = [&](const NewtonStep& more) {
      step.weights += more.weights;
      step.latent += more.latent;
    };
    // If W matches the curvature along the step, nothing is left to correct. If it is near, one
    // plain correction is enough. Otherwise conjugate gradients come first. They miss the weights
    // in the null space of K, which the plain correction sets.
    const double matched = 0.005 * system.curvature(step.latent).norm() + 1e-10 * gap.norm();
    if (size(step) > negligible / 2 && left().norm() > matched) {
      NewtonStep correction = system.precondition(left());
      if (const double accuracy = accuracy_for(size(step));
          size(correction) > std::sqrt(accuracy) * size(step)) {
        add(solve_iteratively(system, left(), accuracy));
        correction = system.precondition(left());
      }
      add(correction);
    }
    state.mean_residual = size(step);
    return step;
  }

  [[nodiscard]] static Vector variances(const State& state) {
    return block_diagonals(state.q.covariance).cwiseAbs().rowwise().mean();
  }

  const SiteBound& sites_;
  const Family& family_;
  Matrix prior_mean_;
  double tolerance_;
  const Context& context_;
  Anderson anderson_{kMixing, kRemembered};
  // These two serve only a restricted family.
  double share_ = 0.5;
  Matrix last_delta_;
};

}  // namespace

NamedArrays State::warm_start(const SiteBound& sites) const {
  return {{"precision", terms.precision},
          {"shift", weights + multiply_blocks(terms.precision, q.mean - sites.prior_mean())}};
}

Ascent ascend(const SiteBound& sites, const Family& family, const NamedArrays* warm_start,
              const Stopping& stopping, const Context& context) {
  BoundMaximizer maximizer(sites, family, stopping.tolerance, context);
  State state;
  try {
    state = maximizer.start(warm_start);
  } catch (const NumericalError&) {
    // Negative sites that were proper under one prior can be improper under another.
    state = maximizer.start(nullptr);
  }
  Index rounds = 1;
  double residual = maximizer.residual(state);
  // The search gives up after some rounds in which neither the bound nor the residual improves.
  constexpr Index kPatience = 10;
  double least = residual;
  for (Index idle = 0;
       residual > stopping.tolerance && rounds < stopping.max_iterations && idle < kPatience;
       ++rounds) {
    std::optional<State> next = maximizer.advance(state);
    if (!next) {
      break;
    }
    residual = maximizer.residual(*next);
    idle = lower(state, *next) || residual < least ? 0 : idle + 1;
    least = std::min(least, residual);
    state = std::move(*next);
  }
  // Sites as sharp as those of large counts leave rounding errors above the usual tolerance.
  const bool converged = residual <= std::clamp(state.factorization->rounding, stopping.tolerance,
                                                100 * stopping.tolerance);
  if (!converged) {
    context.warn(
        fmt::format("the bound holds, but its search {} after {} rounds, {:.2g} from the maximum "
                    "(tolerance {:g})",
                    rounds < stopping.max_iterations ? "stalled" : "stopped", rounds, residual,
                    stopping.tolerance));
  }
  Summary summary{.status = converged ? Status::converged : Status::not_converged,
                  .log_evidence = {{state.bound, Evidence::Kind::lower_bound}},
                  .iterations = rounds,
                  .diagnostics = {{"residual", residual}}};
  return {std::move(state), std::move(summary)};
}

}  // namespace gpclab::variational
