#include "mode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "newton_system.hpp"

namespace gpclab::laplace {
namespace {

class LogPosterior {
 public:
  explicit LogPosterior(const Problem& problem)
      : likelihood_(dynamic_cast<const SmoothLikelihood&>(problem.likelihood)),
        observations_(problem.observations),
        mean_(problem.prior().mean(problem.inputs)) {}

  [[nodiscard]] Point at_prior_mean() const { return at(Vector::Zero(mean_.size()), mean_); }

  [[nodiscard]] Point along(const Point& from, const Step& step, double length) const {
    return at(from.weights + length * step.weights, from.latent + length * step.latent);
  }

  /// Nearly the maximum along a line, by Newton's method within a bracket. At large variances the
  /// best length is often well above 1, and taking it saves whole iterations.
  [[nodiscard]] Point line_search(const Point& from, const Step& step) const {
    const auto rise = [&](const Point& p) { return step.latent.dot(p.slope - p.weights); };
    const double first_rise = rise(from);
    const double floor = from.objective - 1e-12 * (1 + std::abs(from.objective));
    Point best = from;
    double short_of = 0;
    double beyond = std::numeric_limits<double>::infinity();
    double length = 1;
    for (int trial = 0; trial < 50 && first_rise > 0; ++trial) {
      Point next = along(from, step, length);
      const double slope = rise(next);
      if (std::abs(slope) <= 0.02 * first_rise && next.objective >= floor) {
        return next;
      }
      (slope > 0 ? short_of : beyond) = length;
      const double bend = step.latent.dot(step.weights + next.curvature.cwiseProduct(step.latent));
      length = std::min(length + slope / bend, 4 * length);
      if (!(length > short_of && length < beyond)) {
        length = std::min((short_of + beyond) / 2, std::max(2 * short_of, beyond / 2));
      }
      if (slope > 0) {
        best = std::move(next);
      }
    }
    return best;
  }

 private:
  [[nodiscard]] Point at(Vector weights, Vector latent) const {
    const Index n = latent.size();
    Point point{std::move(weights), std::move(latent), 0, Vector(n), Vector(n), Vector(n)};
    point.objective = -point.weights.dot(point.latent - mean_) / 2;
    for (Index i = 0; i < n; ++i) {
      const Derivatives term = likelihood_.derivatives(observations_[i], point.latent[i]);
      point.objective += term.value;
      point.slope[i] = term.first;
      point.curvature[i] = -term.second;
      point.third[i] = term.third;
    }
    return point;
  }

  const SmoothLikelihood& likelihood_;
  Observations observations_;
  Vector mean_;
};

}  // namespace

Mode find_mode(const Problem& problem, const Symmetric& gram, const Stopping& stopping,
               const Context& context) {
  const LogPosterior posterior(problem);
  Point point = posterior.at_prior_mean();
  if (problem.warm_start != nullptr) {
    const Vector weights = problem.warm_start->at("weights");
    point = posterior.line_search(point, {weights, gram * weights});
  }

  // Only a step through the factor can end the search, so the factor that the evidence needs also
  // certifies the mode.
  NewtonSystem system(gram);
  Index iterations = 0;
  double change = std::numeric_limits<double>::infinity();
  while (true) {
    context.checkpoint();
    const bool last_chance = ++iterations >= stopping.max_iterations;
    const double accuracy = std::clamp(change, 0.01, 0.1);
    const bool probably_there = change * accuracy <= stopping.tolerance / 10;
    const Vector residual = point.slope - point.weights;
    const Step step = last_chance || probably_there
                          ? system.solve_exactly(point.curvature, residual)
                          : system.solve(point.curvature, residual, accuracy, context);
    change = step.latent.lpNorm<Eigen::Infinity>();
    if (system.solved_exactly() && change <= stopping.tolerance) {
      point = posterior.along(point, step, 1);
      break;
    }
    if (last_chance) {
      context.warn(fmt::format(
          "Laplace's method stopped after {} iterations, {:.2g} from the mode (tolerance {:g})",
          iterations, change, stopping.tolerance));
      break;
    }
    // Close to the mode a whole step is right, and rounding could hide its gain from a line search.
    const bool close = system.solved_exactly() && change < 0.05;
    point = close ? posterior.along(point, step, 1) : posterior.line_search(point, step);
  }
  Summary summary{
      .status = change <= stopping.tolerance ? Status::converged : Status::not_converged,
      .iterations = iterations,
      .diagnostics = {{"residual", change},
                      {"products", system.products()},
                      {"factorizations", system.factorizations()}}};
  return {std::move(point), system.take_factor(), std::move(summary)};
}

}  // namespace gpclab::laplace
