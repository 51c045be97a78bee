// At the maximum, each weight a_i is its term's slope and each W_i is the precision that its term
// asks for. The two are found in nested loops. Inside, W is held and Newton's method finds the
// weights, which needs no factorisation. Outside, W moves towards what is asked, with Anderson's
// acceleration.
#include "ascent.hpp"

#include <fmt/format.h>

#include <Eigen/QR>
#include <deque>

#include "gpclab/numerics/blocks.hpp"

namespace gpclab::variational {
namespace {

constexpr double kMixing = 0.7;  // whole steps can oscillate for ever
constexpr std::size_t kRemembered = 4;

/// Extrapolates a fixed-point iteration x → x + Δ(x) from its last few steps.
class Anderson {
 public:
  [[nodiscard]] Matrix next(const Matrix& x, const Matrix& delta) {
    Matrix moves(x.size(), std::ssize(past_));
    Matrix changes = moves;
    for (Index k = 0; k < moves.cols(); ++k) {
      moves.col(k) = (x - past_[k].first).reshaped();
      changes.col(k) = (delta - past_[k].second).reshaped();
    }
    Matrix result = x + kMixing * delta;
    if (!past_.empty()) {
      Eigen::ColPivHouseholderQR<Matrix> qr;
      const Vector shares = qr.setThreshold(1e-10).compute(changes).solve(delta.reshaped());
      result.reshaped() -= (moves + kMixing * changes) * shares;
    }
    past_.emplace_back(x, delta);
    if (past_.size() > kRemembered) {
      past_.pop_front();
    }
    return result;
  }

  void forget() { past_.clear(); }

 private:
  std::deque<std::pair<Matrix, Matrix>> past_;
};

class Climber {
 public:
  Climber(const SiteBound& sites, const Family& family, double tolerance, const Context& context)
      : sites_(sites),
        family_(family),
        prior_mean_(sites.prior_mean()),
        tolerance_(tolerance),
        context_(context) {}

  /// From earlier sites, or from those that match the likelihood at the prior mean.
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
    auto spread = family_.spread(family_.parameters_for(warm_start->at("precision")));
    const NewtonStep mean = spread->solve(warm_start->at("shift"));
    return with_best_mean(at(std::move(spread), mean.weights, prior_mean_ + mean.latent, nullptr));
  }

  /// The state after a round, or nothing if no step keeps the bound from falling.
  [[nodiscard]] std::optional<State> advance(const State& from) {
    const Matrix& x = from.spread->parameters;
    const Matrix delta = family_.parameters_for(from.terms.precision) - x;
    if (delta.isZero(0)) {
      return with_best_mean(from);
    }
    if (family_.restricted()) {  // what is asked is then no direction of ascent
      return moved(from, x + delta / 2);
    }
    Matrix trial = anderson_.next(x, delta);
    for (double length = kMixing; length > 1e-3; length /= 2) {
      try {
        if (State next = moved(from, trial); !fell(from, next)) {
          return next;
        }
      } catch (const NumericalError&) {  // NOLINT(bugprone-empty-catch): an improper trial fell too
      }
      anderson_.forget();
      trial = x + length * delta;
    }
    return std::nullopt;
  }

  /// How far the state is from the maximum, by the measure of Stopping::tolerance.
  [[nodiscard]] double residual(const State& state) const {
    const Matrix gap = family_.precision_for(family_.parameters_for(state.terms.precision)) -
                       family_.precision_for(state.spread->parameters);
    return std::max(mean_residual(state),
                    (variances(state).asDiagonal() * gap).cwiseAbs().maxCoeff());
  }

 private:
  [[nodiscard]] State at(std::shared_ptr<const Spread> spread, Matrix weights, Matrix mean,
                         const Terms* nearby) const {
    context_.checkpoint();
    State state{spread, std::move(weights), {std::move(mean), spread->covariance}};
    state.terms = sites_.evaluate(state.q, nearby);
    state.bound = state.terms.value.sum() - spread->divergence -
                  inner(state.weights, state.q.mean - prior_mean_) / 2;
    return state;
  }

  [[nodiscard]] State moved(const State& from, const Matrix& parameters) const {
    return with_best_mean(at(family_.spread(parameters), from.weights, from.q.mean, &from.terms));
  }

  /// Newton's method on the weights, until their residual has dropped a hundredfold.
  [[nodiscard]] State with_best_mean(State state) const {
    const double goal = std::max(mean_residual(state) / 100, tolerance_ / 10);
    for (int iteration = 0; iteration < 30 && mean_residual(state) > goal; ++iteration) {
      const NewtonStep step = newton_step(state);
      for (double length = 1;; length /= 2) {
        State next = at(state.spread, state.weights + length * step.weights,
                        state.q.mean + length * step.latent, &state.terms);
        if (!fell(state, next)) {
          state = std::move(next);
          break;
        }
        if (length < 1e-6) {
          return state;
        }
      }
    }
    return state;
  }

  /// Conjugate gradients do not see the weights that K annihilates, so a plain step mends those.
  [[nodiscard]] static NewtonStep newton_step(const State& state) {
    const Matrix residual = state.terms.slope - state.weights;
    int iterations = 0;
    const NewtonSystem system{
        [&](const Matrix& x) { return multiply_blocks(state.terms.curvature, x); },
        [&](const Matrix& r) { return state.spread->solve(r); },
        [&] { return ++iterations == 50; }};
    const NewtonStep most = solve_iteratively(system, residual, 1e-2);
    const NewtonStep rest =
        state.spread->solve(residual - most.weights - system.curvature(most.latent));
    return {most.weights + rest.weights, most.latent + rest.latent};
  }

  [[nodiscard]] static Vector variances(const State& state) {
    return block_diagonals(state.q.covariance).cwiseAbs().rowwise().mean();
  }

  [[nodiscard]] static double mean_residual(const State& state) {
    return (variances(state).cwiseSqrt().asDiagonal() * (state.terms.slope - state.weights))
        .cwiseAbs()
        .maxCoeff();
  }

  /// By more than rounding explains.
  [[nodiscard]] static bool fell(const State& from, const State& to) {
    return !(to.bound >= from.bound - 1e-11 * (1 + std::abs(from.bound)) - from.spread->rounding);
  }

  const SiteBound& sites_;
  const Family& family_;
  Matrix prior_mean_;
  double tolerance_;
  const Context& context_;
  Anderson anderson_;
};

}  // namespace

NamedArrays State::warm_start(const SiteBound& sites) const {
  return {{"precision", terms.precision},
          {"shift", weights + multiply_blocks(terms.precision, q.mean - sites.prior_mean())}};
}

Ascent ascend(const SiteBound& sites, const Family& family, const NamedArrays* warm_start,
              const Stopping& stopping, const Context& context) {
  Climber climber(sites, family, stopping.tolerance, context);
  State state;
  try {
    state = climber.start(warm_start);
  } catch (const NumericalError&) {  // negative sites can be improper under another prior
    state = climber.start(nullptr);
  }
  Index rounds = 1;
  double residual = climber.residual(state);
  for (; residual > stopping.tolerance && rounds < stopping.max_iterations; ++rounds) {
    std::optional<State> next = climber.advance(state);
    if (!next) {
      break;
    }
    state = std::move(*next);
    residual = climber.residual(state);
  }
  const bool converged = residual <= stopping.tolerance;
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
