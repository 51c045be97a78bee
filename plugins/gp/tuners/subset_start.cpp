#include "subset_start.hpp"

#include <fmt/format.h>

#include "featureless.hpp"
#include "subset.hpp"

namespace gpclab::tuners {
namespace {

/// A column for each free hyperparameter, with a 1 at each of its axes.
Matrix list_directions(const HyperparameterSpace& space) {
  Matrix directions(space.dimension(), 0);
  for (Index j = 0; j < space.dimension(); ++j) {
    if (j == 0 || space.axes()[j].hyperparameter != space.axes()[j - 1].hyperparameter) {
      directions.conservativeResizeLike(Matrix::Zero(directions.rows(), directions.cols() + 1));
    }
    directions(j, directions.cols() - 1) = 1;
  }
  return directions;
}

}  // namespace

InformedStart start_from_subset(const TuningProblem& problem, Index max_evaluations,
                                const Context& context) {
  constexpr Index kRatio = 3;
  constexpr Index kFewestRows = 300;
  // These are in log evidence: over a model without features, and over the start.
  constexpr double kClearGain = 20;
  constexpr double kWorthMoving = 2;
  // More rows in the same region tell less than as many in a new one would.
  constexpr double kCurvatureGrowth = 3;
  const HyperparameterSpace& space = problem.space;
  InformedStart given{space.start()};
  if (problem.train.size() / kRatio < kFewestRows) {
    return given;
  }
  const Dataset some = problem.train.select(
      spread_and_clumped_rows(problem.train.inputs, problem.train.size() / kRatio));
  context.progress(fmt::format("tuning on {} of the rows", some.size()));
  Process process = problem.process;
  // A budget counts these evaluations by their work, and without their evidence.
  double work = 0;
  process.on_evaluation = [&](const ParameterValues& values, const Summary& summary) {
    work += std::pow(kRatio, summary.diagnostics.contains("rank") ? -1 : -2.5);
    if (work >= 1 && problem.process.on_evaluation) {
      --work;
      problem.process.on_evaluation(
          values, {.status = Status::not_converged, .diagnostics = summary.diagnostics});
    }
  };
  const TuningProblem part{process, some, space, problem.inference};

  const Matrix lists = list_directions(space);
  const auto point_at = [&](const Vector& moves) -> Vector {
    return (given.point + lists.lazyProduct(moves)).cwiseMax(space.lower()).cwiseMin(space.upper());
  };
  std::optional<double> first_value;
  std::vector<std::pair<Vector, Vector>> path;  // It holds each point and its gradient.
  const auto objective = [&](const Vector& moves, Vector& gradient, bool /*exact*/) {
    Vector full(space.dimension());
    auto found = part.objective(point_at(moves), &full, context);
    if (found) {
      first_value = first_value.value_or(found->value);
      gradient = lists.transpose().lazyProduct(full);
      path.emplace_back(point_at(moves), full);
    }
    return found;
  };
  const auto furthest = [&](const Vector& bound) -> Vector {
    return ((bound - given.point).cwiseAbs().asDiagonal() * lists).colwise().maxCoeff();
  };
  const Maximum top = maximize_by_bfgs({.objective = {},
                                        .start = Vector::Zero(lists.cols()),
                                        .lower = -furthest(space.lower()),
                                        .upper = furthest(space.upper()),
                                        .tolerance = 0.2,
                                        .max_evaluations = std::min<Index>(max_evaluations, 30)},
                                       objective, {});
  InformedStart found{point_at(top.position)};
  if (!first_value || top.value < *first_value + kWorthMoving ||
      top.value - space.log_prior(found.point, nullptr) <
          featureless_log_evidence(*process.likelihood, some) + kClearGain) {
    return given;
  }
  for (std::size_t k = std::max<std::size_t>(path.size(), 4) - 3; k < path.size(); ++k) {
    found.secants.push_back({path[k].first - path[k - 1].first,
                             kCurvatureGrowth * (path[k - 1].second - path[k].second)});
  }
  return found;
}

}  // namespace gpclab::tuners
