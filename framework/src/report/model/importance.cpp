#include "report/model/importance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "gpclab/base/messages.hpp"
#include "gpclab/numerics/sampling.hpp"

namespace gpclab::explanation {
namespace {

constexpr double kMostShuffles = 10;
/// More shuffled rows than this would hardly sharpen an importance.
constexpr double kMostShuffledRows = 5e4;
constexpr double kFewestColumns = 4;
constexpr double kMostColumns = 300;
/// The budget is stretched by up to this factor before a column is left out.
constexpr double kOverrun = 3;

/// A permutation of the rows. Weighted rows occur in it as often as their weights say.
std::vector<Index> shuffled_rows(const Targets& rows, RandomStream random) {
  std::vector<Index> order = random.permutation(rows.size());
  if (rows.has(TargetColumn::weights)) {
    const std::vector<Index> drawn =
        resample_systematically(random, rows.weights / rows.total_weight(), rows.size());
    std::ranges::transform(order, order.begin(), [&](Index k) { return drawn[k]; });
  }
  return order;
}

Inputs with_cells_of(const std::vector<Index>& donors, const Feature& feature,
                     const Inputs& inputs) {
  Inputs::Columns columns = columns_of(inputs);
  if (feature.is_numeric()) {
    columns.features.col(feature.position) = inputs.features()(donors, feature.position);
  } else {
    std::ranges::transform(donors, columns.texts[feature.position].values.begin(),
                           [&](Index donor) { return inputs.text(feature.position)[donor]; });
  }
  return Inputs(std::move(columns));
}

/// The sum of squares of the centred predictions that lies between a feature's categories or
/// quintiles, less what would lie there by chance.
double association(const Feature& feature, const Dataset& rows, const Matrix& centred) {
  const std::vector<double> values =
      feature.is_numeric() ? sorted_values(rows, feature) : std::vector<double>();
  std::map<std::string, std::vector<Index>> bins;
  for (Index i = 0; i < rows.size(); ++i) {
    const auto quintile = [&] {
      const double value = rows.inputs.features()(i, feature.position);
      return 5 * (std::ranges::upper_bound(values, value) - values.begin()) /
             (std::ssize(values) + 1);
    };
    bins[feature.is_numeric() ? std::to_string(quintile()) : rows.inputs.text(feature.position)[i]]
        .push_back(i);
  }
  double between = 0;
  for (const auto& [name, members] : bins) {
    between += Matrix(centred(members, Eigen::all)).colwise().sum().squaredNorm() /
               static_cast<double>(members.size());
  }
  return between - centred.squaredNorm() * static_cast<double>(bins.size() - 1) /
                       static_cast<double>(rows.size() - 1);
}

std::vector<Feature> most_associated(const std::vector<Feature>& features, std::size_t count,
                                     const HeldOut& held_out, const Context& context) {
  const Prediction& prediction = held_out.prediction;
  Matrix centred = prediction.log_probabilities.size() > 0 ? prediction.probabilities()
                   : prediction.classifies()               ? prediction.labels
                                                           : prediction.mean;
  centred.rowwise() -= centred.colwise().mean().eval();
  std::multimap<double, Feature, std::greater<>> ranked;
  for (const Feature& feature : features) {
    ranked.emplace(association(feature, held_out.rows, centred), feature);
  }
  std::vector<Feature> kept;
  std::vector<std::string> left_out;
  for (const auto& [strength, feature] : ranked) {
    if (kept.size() < count) {
      kept.push_back(feature);
    } else {
      left_out.push_back(brief(feature.name));
    }
  }
  context.warn(
      fmt::format("to bound the work, importance is measured for the {} of {} columns that the "
                  "predictions follow most closely, and not for {}",
                  count, features.size(), list_names(left_out, 8)));
  return kept;
}

}  // namespace

// Two rises are dependent if they share a row or a group, as donor or as recipient. The dyadic
// variance sums the products of all such pairs. It is noisy in small samples, so the sum over
// shared recipients alone is its floor.
Average mean_rise(const Matrix& rises, const std::vector<std::vector<Index>>& donors,
                  const Targets& rows) {
  const Vector weights = Vector::NullaryExpr(rows.size(), [&](Index i) { return rows.weight(i); }) /
                         (rows.total_weight() * static_cast<double>(rises.cols()));
  const double mean = weights.dot(rises.rowwise().sum());
  const auto unit = [&](Index i) { return rows.has(TargetColumn::groups) ? rows.groups[i] : i; };
  std::map<Index, double> by_recipient;
  std::map<Index, double> by_unit;
  std::map<std::pair<Index, Index>, double> by_pair;
  for (Index k = 0; k < rises.cols(); ++k) {
    for (Index i = 0; i < rises.rows(); ++i) {
      if (weights[i] == 0) {
        continue;
      }
      const double deviation = weights[i] * (rises(i, k) - mean);
      const Index recipient = unit(i);
      const Index donor = unit(donors[k][i]);
      by_recipient[recipient] += deviation;
      by_unit[recipient] += deviation;
      if (donor != recipient) {
        by_unit[donor] += deviation;
        by_pair[std::minmax(recipient, donor)] += deviation;
      }
    }
  }
  const auto squares = [](const auto& sums) {
    double total = 0;
    for (const auto& [key, sum] : sums) {
      total += sum * sum;
    }
    return total;
  };
  Average rise{std::ssize(by_recipient), mean};
  if (const auto units = static_cast<double>(rise.count); units > 1) {
    rise.std_error = std::sqrt(
        std::max(squares(by_unit) - squares(by_pair), squares(by_recipient)) * units / (units - 1));
  }
  return rise;
}

Importances importances_of(std::vector<Feature> features, const HeldOut& held_out, double budget,
                           const Context& context) {
  const Dataset& rows = held_out.rows;
  const double passes = budget / held_out.operations;
  if (const double most = std::clamp(kOverrun * passes, kFewestColumns, kMostColumns);
      most < static_cast<double>(features.size())) {
    features = most_associated(features, static_cast<std::size_t>(most), held_out, context);
  }
  const Losses usual(rows.targets, held_out.prediction);
  Importances found{.loss = usual.name,
                    .shuffles = static_cast<Index>(
                        std::clamp(std::min(passes / static_cast<double>(features.size()),
                                            kMostShuffledRows / static_cast<double>(rows.size())),
                                   1.0, kMostShuffles))};
  // All the columns get the same shuffles, which sharpens their comparison.
  std::vector<std::vector<Index>> donors;
  for (Index k = 0; k < found.shuffles; ++k) {
    donors.push_back(shuffled_rows(rows.targets, context.random.fork("shuffles").fork(k)));
  }
  Index impossible = usual.impossible;
  for (const Feature& feature : features) {
    context.progress(fmt::format("report: shuffling column {} of {}", found.columns.size() + 1,
                                 features.size()));
    Matrix rises(rows.size(), found.shuffles);
    for (Index k = 0; k < found.shuffles; ++k) {
      context.checkpoint();
      const Losses shuffled(rows.targets,
                            held_out.predict_at(with_cells_of(donors[k], feature, rows.inputs)));
      rises.col(k) = shuffled.values - usual.values;
      impossible += shuffled.impossible;
    }
    found.columns.push_back({feature, mean_rise(rises, donors, rows.targets)});
  }
  if (impossible > 0) {
    context.warn(
        fmt::format("some targets get the probability 0; in the importances, their infinite log "
                    "loss counts as {}",
                    Losses::kImpossible));
  }
  std::ranges::stable_sort(found.columns, std::greater(),
                           [](const Importance& each) { return each.rise.mean; });
  return found;
}

}  // namespace gpclab::explanation
