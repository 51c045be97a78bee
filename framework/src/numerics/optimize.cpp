#include "gpclab/numerics/optimize.hpp"

#include <nlopt.h>

#include <cmath>
#include <exception>
#include <memory>
#include <new>

#include "gpclab/base/error.hpp"

namespace gpclab {
namespace {

using Stop = Maximum::Stop;

// Far from the data's scales an evidence is flat, and often higher than at the start. One run stays
// within this distance of where it began, so that a long step cannot leap the peak onto such a
// plateau.
constexpr double kFirstReach = 3;

// A noisy search ends after this many evaluations in a row without a gain above the noise.
constexpr Index kPatience = 5;

/// Throws if NLopt could not work. Two of its codes only mean that no step gains: rounding, and the
/// failure without a message by which L-BFGS ends a fruitless line search.
void require_no_error(nlopt_result result, nlopt_opt optimizer) {
  if (result == NLOPT_OUT_OF_MEMORY) {
    throw std::bad_alloc();
  }
  const char* const message = nlopt_get_errmsg(optimizer);
  if (result == NLOPT_INVALID_ARGS || (result == NLOPT_FAILURE && message != nullptr)) {
    throw NumericalError(std::string("the optimiser NLopt failed: ") +
                         (message != nullptr ? message : "invalid arguments"));
  }
}

/// Keeps the best point and decides when to stop: NLopt's own tests are relative to the value,
/// whose zero means nothing here, and it may report failure at a perfectly good point.
class Climber {
 public:
  explicit Climber(const Search& search) : search_(search) { evaluate(search.start); }

  Maximum run() {
    // A fresh start drops curvature estimates gone stale; give up when that gains nothing.
    while (goes_on()) {
      const double before = best_.value;
      const bool settled = climb();
      if (best_.stop == Stop::stalled && settled && !search_.has_gradient && !at_edge()) {
        best_.stop = Stop::converged;
      }
      if (at_edge()) {
        reach_ *= 1.25;
      } else if (best_.value - before <= search_.tolerance * search_.tolerance + best_.error) {
        break;
      }
    }
    return best_;
  }

 private:
  struct Point {
    double value = 0;
    Vector gradient{};
  };

  [[nodiscard]] double free_slope(const Vector& x, const Vector& gradient) const {
    const Vector stepped = (x + gradient).cwiseMax(search_.lower).cwiseMin(search_.upper);
    const auto blocked = (stepped - x).array().abs() <= 1e-9;
    return blocked.select(0, gradient.array().abs()).maxCoeff();
  }

  [[nodiscard]] bool goes_on() const {
    const bool lost_in_noise = search_.has_gradient && best_.error > 0 && idle_ >= kPatience;
    return best_.stop == Stop::stalled && !error_ && !lost_in_noise;
  }

  /// Whether the best point has gone as far as this run may take it.
  [[nodiscard]] bool at_edge() const {
    return (best_.position - origin_).lpNorm<Eigen::Infinity>() >= reach_ - 1e-9;
  }

  std::optional<Point> evaluate(const Vector& x) {
    const bool first = best_.evaluations == 0;
    if (!first && x == best_.position) {
      return Point{best_.value, best_gradient_};
    }
    Vector gradient = Vector::Zero(x.size());
    const auto height = search_.objective(x, search_.has_gradient ? &gradient : nullptr);
    ++best_.evaluations;
    const bool defined = height && std::isfinite(height->value) && gradient.allFinite();
    idle_ = defined && (first || height->value > best_.value + best_.error) ? 0 : idle_ + 1;
    if (defined && (first || height->value > best_.value)) {
      best_.position = x;
      best_.value = height->value;
      best_.error = height->error;
      best_.slope = free_slope(x, gradient);
      best_gradient_ = gradient;
      const bool level = search_.has_gradient && best_.slope <= search_.tolerance;
      best_.stop = level ? Stop::converged : Stop::stalled;
    }
    if (best_.stop == Stop::stalled && best_.evaluations >= search_.max_evaluations) {
      best_.stop = Stop::out_of_evaluations;
    }
    return defined ? std::optional(Point{height->value, gradient}) : std::nullopt;
  }

  static double callback(unsigned size, const double* x, double* gradient, void* data) {
    auto& self = *static_cast<Climber*>(data);
    // Where there is no value, a cliff sends the line search back.
    Point point{self.best_.value - 1e3 * self.scale_, Vector::Zero(size)};
    try {
      if (self.goes_on() && !self.at_edge()) {
        point = self.evaluate(Eigen::Map<const Vector>(x, size)).value_or(point);
      }
    } catch (...) {
      self.error_ = std::current_exception();  // it must not unwind through C
    }
    if (!self.goes_on() || self.at_edge()) {
      nlopt_force_stop(self.optimizer_);
    }
    if (gradient != nullptr) {
      Eigen::Map<Vector>(gradient, size) = point.gradient / self.scale_;
    }
    return point.value / self.scale_;
  }

  /// One run of NLopt from the best point. True if it ended by its own tests.
  bool climb() {
    Vector x = origin_ = best_.position;
    const Vector lower = search_.lower.array().max(x.array() - reach_);
    const Vector upper = search_.upper.array().min(x.array() + reach_);
    const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> owner(
        nlopt_create(search_.has_gradient ? NLOPT_LD_LBFGS : NLOPT_LN_SBPLX,
                     static_cast<unsigned>(x.size())),
        nlopt_destroy);
    optimizer_ = owner.get();
    if (optimizer_ == nullptr) {
      throw std::bad_alloc();
    }
    // The first step of L-BFGS is the gradient itself; scaled, it is one unit long.
    scale_ = search_.has_gradient ? best_.slope : 1;
    nlopt_set_max_objective(optimizer_, callback, this);
    nlopt_set_lower_bounds(optimizer_, lower.data());
    nlopt_set_upper_bounds(optimizer_, upper.data());
    if (search_.has_gradient) {
      nlopt_set_vector_storage(optimizer_, 30);
      nlopt_set_ftol_abs(
          optimizer_, (1e-3 * search_.tolerance * search_.tolerance + best_.error / 10) / scale_);
    } else {
      nlopt_set_initial_step1(optimizer_, 0.5);
      nlopt_set_xtol_abs1(optimizer_, search_.tolerance);
    }
    double value = 0;
    const nlopt_result result = nlopt_optimize(optimizer_, x.data(), &value);
    if (error_) {
      std::rethrow_exception(error_);
    }
    require_no_error(result, optimizer_);
    return result > 0;
  }

  const Search& search_;
  Maximum best_;  // `stalled` until there is a better reason to stop
  Vector best_gradient_;
  Index idle_ = 0;
  Vector origin_;
  double reach_ = kFirstReach;
  nlopt_opt optimizer_ = nullptr;
  double scale_ = 1;
  std::exception_ptr error_;
};

}  // namespace

Maximum maximize(const Search& search) { return Climber(search).run(); }

}  // namespace gpclab
