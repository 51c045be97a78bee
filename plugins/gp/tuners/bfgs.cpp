#include "bfgs.hpp"

#include <algorithm>
#include <utility>

namespace gpclab::tuners {
namespace {

/// BFGS's inverse curvature times the gradient, in the coordinates where `free` is 1. It is the
/// two-loop recursion of Nocedal (1980), over all the secants that curve the right way.
Vector ascent_direction(const Vector& gradient, const Vector& free,
                        const std::vector<Secant>& all) {
  std::vector<Secant> secants;
  for (const auto& [step, fall] : all) {
    Secant own{step.cwiseProduct(free), fall.cwiseProduct(free)};
    if (own.step.dot(own.fall) > 1e-3 * own.step.norm() * own.fall.norm()) {
      secants.push_back(std::move(own));
    }
  }
  Vector direction = gradient.cwiseProduct(free);
  if (secants.empty()) {
    return direction / std::max(direction.lpNorm<Eigen::Infinity>(), 1.0);
  }
  Vector shares(secants.size());
  for (Index k = shares.size() - 1; k >= 0; --k) {
    shares[k] = secants[k].step.dot(direction) / secants[k].step.dot(secants[k].fall);
    direction -= shares[k] * secants[k].fall;
  }
  direction *= secants.back().step.dot(secants.back().fall) / secants.back().fall.squaredNorm();
  for (Index k = 0; const auto& [step, fall] : secants) {
    direction += (shares[k++] - fall.dot(direction) / fall.dot(step)) * step;
  }
  return direction;
}

class Bfgs {
 public:
  Bfgs(const Search& search, const InexactObjective& objective, std::vector<Secant> secants)
      : search_(search), objective_(objective), secants_(std::move(secants)) {}

  Maximum run() {
    if (const auto first = evaluate(search_.start)) {
      here_ = *first;
    } else {
      return {.position = search_.start, .evaluations = evaluations_};
    }
    const double least_gain =
        search_.tolerance * std::min(kGainPerSquaredTolerance * search_.tolerance, 0.1);
    for (double last_gain = 0; true;) {
      const Vector direction = ascent_direction(here_.gradient, here_.free, secants_);
      const double gain = here_.gradient.dot(direction) / 2;
      // BFGS underrates what is left while it converges slowly, and before its steps have
      // corrected a guess of the curvature.
      double left = gain < last_gain / 5 ? gain : 5 * gain;
      // The caller's fit pays for a last short step. Once the steps outnumber the coordinates, it
      // shrinks what is left as the step before did.
      const bool is_short = direction.lpNorm<Eigen::Infinity>() <= kLongestLastStep;
      if (is_short && steps_ > direction.size() && gain < last_gain / 5) {
        left *= std::max(gain / last_gain, 0.1);
      }
      const bool is_level = here_.slope <= search_.tolerance || (left <= least_gain && steps_ > 2);
      // At unit curvature, the error of the gradient costs about this much.
      const bool is_precise = here_.is_exact || 2 * here_.error * here_.error <= least_gain;
      if (is_level && is_precise) {
        if (is_short && here_.slope > search_.tolerance) {
          here_.x = within_bounds(here_.x + direction);
        }
        return result(Maximum::Stop::converged);
      }
      if (evaluations_ >= search_.max_evaluations) {
        return result(Maximum::Stop::out_of_evaluations);
      }
      exact_ =
          exact_ || (!is_precise && (gain <= 10 * least_gain || here_.slope <= 4 * here_.error));
      last_gain = gain;
      if (!take_step(direction) && evaluations_ < search_.max_evaluations && !make_exact()) {
        return result(Maximum::Stop::stalled);
      }
    }
  }

 private:
  // Far from the data's scales the evidence is flat, and often higher than at the start. Steps are
  // kept short, so that none crosses the peak onto such a plateau.
  static constexpr double kLongestStep = 2;
  // A gradient of the tolerance leaves this gain along a direction whose curvature is 1/200.
  static constexpr double kGainPerSquaredTolerance = 100;
  static constexpr int kMostTrials = 4;
  // Even an exact value comes from an iteration, which leaves an error of this order.
  static constexpr double kLeastError = 1e-6;

  struct Point {
    Vector x{};
    double value = 0;
    double error = 0;
    Vector gradient{};
    /// It is 0 where the gradient points out of the box, and 1 elsewhere.
    Vector free{};
    double slope = 0;
    /// Whether the objective can do no better here.
    bool is_exact = false;
  };

  [[nodiscard]] Vector within_bounds(const Vector& x) const {
    return x.cwiseMax(search_.lower).cwiseMin(search_.upper);
  }

  std::optional<Point> evaluate(const Vector& x) {
    ++evaluations_;
    Vector gradient(x.size());
    const auto found = objective_(x, gradient, exact_);
    if (!found) {
      return std::nullopt;
    }
    const Vector room = (gradient.array() > 0).select(search_.upper - x, x - search_.lower);
    const Vector free = (room.array() > 1e-9).cast<double>();
    return Point{x,
                 found->value,
                 found->error,
                 gradient,
                 free,
                 gradient.cwiseProduct(free).lpNorm<Eigen::Infinity>(),
                 exact_ || found->error == 0};
  }

  /// The change of the value. Where errors could hide it, the trapezoid rule gives it from the
  /// gradients, as in the line search of Hager and Zhang (2005).
  [[nodiscard]] double gain_at(const Point& next) const {
    const double measured = next.value - here_.value;
    return std::abs(measured) > here_.error + next.error + kLeastError
               ? measured
               : (next.gradient + here_.gradient).dot(next.x - here_.x) / 2;
  }

  /// Returns whether it found a higher point.
  bool take_step(Vector direction) {
    direction /= std::max(direction.lpNorm<Eigen::Infinity>() / radius_, 1.0);
    for (int trial = 0; trial < kMostTrials && evaluations_ < search_.max_evaluations; ++trial) {
      const auto next = evaluate(within_bounds(here_.x + direction));
      double shortening = 0.25;
      if (next) {
        const Vector step = next->x - here_.x;
        const double linear = here_.gradient.dot(step);
        const double gain = gain_at(*next);
        secants_.push_back({step, here_.gradient - next->gradient});
        // So close to the peak, an exact point is worth more than an inexact one.
        const bool is_surer = next->is_exact && !here_.is_exact && gain > -here_.error;
        if (gain > 0 || is_surer) {
          if (gain > linear / 2 && step.lpNorm<Eigen::Infinity>() > 0.99 * radius_) {
            radius_ = std::min(2 * radius_, kLongestStep);
          }
          here_ = *next;
          ++steps_;
          return true;
        }
        // This is the peak of the parabola with that slope and that gain.
        shortening = linear > 0 ? std::clamp(linear / (2 * (linear - gain)), 0.1, 0.5) : 0.25;
      }
      direction *= shortening;
      radius_ = std::max(radius_ / 2, 0.5);
    }
    return false;
  }

  /// Evaluates the present point exactly. Returns false if it was exact already, or if that fails.
  bool make_exact() {
    exact_ = true;
    const auto again = here_.is_exact ? std::nullopt : evaluate(here_.x);
    here_ = again.value_or(here_);
    return again.has_value();
  }

  [[nodiscard]] Maximum result(Maximum::Stop stop) const {
    return {here_.x, here_.value, here_.error, here_.slope, stop, evaluations_};
  }

  const Search& search_;
  const InexactObjective& objective_;
  std::vector<Secant> secants_;
  Point here_;
  double radius_ = 1;
  bool exact_ = false;
  Index steps_ = 0;
  Index evaluations_ = 0;
};

}  // namespace

Maximum maximize_by_bfgs(const Search& search, const InexactObjective& objective,
                         std::vector<Secant> secants) {
  return Bfgs(search, objective, std::move(secants)).run();
}

}  // namespace gpclab::tuners
