#include "space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace gpclab::gp {

Space::Space(const Process& process, const Dataset& train)
    : hyperparameters_(process.hyperparameters()), typical_(process.typical_values(train)) {
  for (std::size_t k = 0; k < hyperparameters_.size(); ++k) {
    Hyperparameter& own = hyperparameters_[k];
    own.value = starting_value(own, typical_.at(k));
    own.is_list = typical_[k].is_list;
    const auto coordinate = [&](double value) { return to_coordinate(own.domain, value); };
    for (Index i = 0; i < own.value.size() && !own.fixed; ++i) {
      const double start = coordinate(own.value[i]);
      const double usual = coordinate(typical_[k].value[i]);
      const double lower =
          own.bounds ? coordinate(own.bounds->first) : std::min(start, usual) - typical_[k].reach;
      const double upper =
          own.bounds ? coordinate(own.bounds->second) : std::max(start, usual) + typical_[k].reach;
      axes_.push_back({k, i, start, std::clamp(usual, lower, upper), lower, upper});
    }
  }
}

Vector Space::gather(double Axis::*field) const {
  return Vector::NullaryExpr(dimension(), [&](Index j) { return axes_[j].*field; });
}

Vector Space::random_start(RandomStream random) const {
  // The entries of a list mostly move together, as the overall length scale matters most.
  const Vector shared = 1.5 * random.normals(std::ssize(hyperparameters_), 1);
  Vector point = start() + 0.5 * random.normals(dimension(), 1);
  for (Index j = 0; j < dimension(); ++j) {
    point[j] += shared[static_cast<Index>(axes_[j].hyperparameter)];
  }
  return point.cwiseMax(lower()).cwiseMin(upper());
}

Vector Space::halved(Vector point, const Positions& positions, const Vector& source,
                     double times) const {
  for (Index j = 0; j < dimension(); ++j) {
    if (const Axis& axis = axes_[j]; std::ranges::count(positions, axis.hyperparameter) > 0) {
      point[j] = std::clamp(source[j] - times * std::numbers::ln2, axis.lower, axis.upper);
    }
  }
  return point;
}

Values Space::values(const Vector& point) const {
  Values all(hyperparameters_.size());
  std::ranges::transform(hyperparameters_, all.begin(), &Hyperparameter::value);
  for (Index j = 0; j < dimension(); ++j) {
    const Axis& axis = axes_[j];
    const Hyperparameter& own = hyperparameters_[axis.hyperparameter];
    // exp(log x) need not be x, but a start and a bound should be the numbers that the user wrote.
    if (point[j] != axis.start) {
      const double value = from_coordinate(own.domain, point[j]);
      all[axis.hyperparameter][axis.entry] =
          own.bounds ? std::clamp(value, own.bounds->first, own.bounds->second) : value;
    }
  }
  return all;
}

Values Space::inherit(const std::vector<NamedValue>& fitted) const {
  Values all;
  for (const Hyperparameter& own : hyperparameters_) {
    const auto found = std::ranges::find(fitted, own.path, &NamedValue::path);
    if (!own.fixed && (found == fitted.end() || found->value.size() != own.value.size())) {
      throw InputError(fmt::format("the other method has no {} of {} value(s) to give", own.path,
                                   own.value.size()));
    }
    all.push_back(own.fixed ? own.value : found->value);
  }
  return all;
}

Vector Space::free_part(const Values& gradient) const {
  return Vector::NullaryExpr(
      dimension(), [&](Index j) { return gradient[axes_[j].hyperparameter][axes_[j].entry]; });
}

double Space::log_prior(const Vector& point, Vector* gradient) const {
  double total = 0;
  for (Index j = 0; j < dimension(); ++j) {
    if (const auto& prior = hyperparameters_[axes_[j].hyperparameter].prior) {
      const LogPrior term = prior(point[j]);
      total += term.value;
      if (gradient != nullptr) {
        (*gradient)[j] += term.slope;
      }
    }
  }
  return total;
}

std::vector<NamedValue> Space::named(const Values& values) const {
  std::vector<NamedValue> all;
  for (std::size_t k = 0; k < values.size(); ++k) {
    all.push_back({hyperparameters_[k].path, values[k], hyperparameters_[k].is_list});
  }
  return all;
}

std::vector<Table> Space::relevances(const Values& values, const Inputs& train) const {
  const Vector sd = column_moments(train.features()).sd;
  const std::vector<std::string>& names = train.feature_names();
  std::vector<Table> tables;
  for (std::size_t k = 0; k < values.size(); ++k) {
    Table table{"relevance by " + hyperparameters_[k].path};
    for (Index i = 0; const std::string& feature : typical_[k].features) {
      if (const Index column = std::ranges::find(names, feature) - names.begin();
          column < sd.size()) {
        table.entries.emplace_back(feature, sd[column] / values[k][i]);
      }
      ++i;
    }
    std::ranges::stable_sort(table.entries, std::greater(),
                             &std::pair<std::string, double>::second);
    if (!table.entries.empty()) {
      tables.push_back(std::move(table));
    }
  }
  return tables;
}

std::vector<std::string> Space::at_bounds(const Vector& point) const {
  std::vector<std::string> found;
  for (Index j = 0; j < dimension(); ++j) {
    const Axis& axis = axes_[j];
    const Hyperparameter& own = hyperparameters_[axis.hyperparameter];
    const bool at_upper = axis.upper - point[j] < 1e-6;
    if (at_upper || point[j] - axis.lower < 1e-6) {
      found.push_back(fmt::format(
          "{}{} ({}, {:.3g})", own.path, own.is_list ? fmt::format("[{}]", axis.entry) : "",
          at_upper ? "upper" : "lower", from_coordinate(own.domain, point[j])));
    }
  }
  return found;
}

}  // namespace gpclab::gp
