#include "starts.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numbers>

namespace gpclab::tuners {
namespace {

/// A point some way from the start, within the bounds.
Vector random_start(const HyperparameterSpace& space, RandomStream random) {
  // The entries of a list mostly move together, as the overall length scale matters most.
  const Vector shared = 1.5 * random.normals(std::ssize(space.hyperparameters()), 1);
  Vector point = space.start() + 0.5 * random.normals(space.dimension(), 1);
  for (Index j = 0; j < space.dimension(); ++j) {
    point[j] += shared[static_cast<Index>(space.axes()[j].hyperparameter)];
  }
  return point.cwiseMax(space.lower()).cwiseMin(space.upper());
}

/// The point with some hyperparameters taken from `source` and halved that many times, within the
/// bounds.
Vector halved(const HyperparameterSpace& space, Vector point, const Positions& positions,
              const Vector& source, double times) {
  for (Index j = 0; j < space.dimension(); ++j) {
    if (const auto& axis = space.axes()[j];
        std::ranges::count(positions, axis.hyperparameter) > 0) {
      point[j] = std::clamp(source[j] - times * std::numbers::ln2, axis.lower, axis.upper);
    }
  }
  return point;
}

/// Whether each of a kernel's hyperparameters is a length scale: it is named so, or its typical
/// value is in the units of the features.
std::vector<bool> are_length_scales(const Kernel& kernel, const Dataset& train) {
  const std::vector<TypicalValue> plain = kernel.typical_values(train);
  const std::vector<TypicalValue> doubled = kernel.typical_values(
      {train.inputs.with_features(2 * train.inputs.features()), train.targets, train.target_names});
  std::vector<bool> found;
  for (const Hyperparameter& own : kernel.hyperparameters()) {
    const bool is_length =
        doubled.at(found.size()).value.isApprox(2 * plain.at(found.size()).value);
    found.push_back(
        own.domain == Domain::positive &&
        (own.path.ends_with("lengthscale") || (is_length && !own.path.ends_with("period"))));
  }
  return found;
}

/// The free length scales, in groups that have the same path within the classes' kernels.
std::vector<Positions> free_length_scales(const Process& process, const Dataset& train) {
  std::map<std::string, Positions> by_path;
  std::size_t position = 0;
  for (const auto& kernel : process.kernels) {
    const std::vector<bool> found = are_length_scales(*kernel, train);
    position += process.mean->hyperparameters().size();
    for (std::size_t k = 0; k < found.size(); ++k, ++position) {
      if (const Hyperparameter& own = kernel->hyperparameters()[k]; found[k] && !own.fixed) {
        by_path[own.path].push_back(position);
      }
    }
  }
  std::vector<Positions> groups;
  std::ranges::transform(by_path, std::back_inserter(groups),
                         [](const auto& entry) { return entry.second; });
  return groups;
}

/// The longest level that scores near the best, since residuals keep the finer part of a pattern.
/// If that is the first, the pattern is wider than the scan's blocks of rows, where all long levels
/// score alike. Then it is the shortest such level, or 0 if that is hardly shorter.
Index likeliest_level(const std::vector<double>& scores) {
  const auto is_near = [best = std::ranges::max(scores)](double own) { return own >= 0.8 * best; };
  if (!is_near(scores.front())) {
    return std::ranges::find_if(scores, is_near) - scores.begin();
  }
  const Index last = std::ranges::find_if_not(scores, is_near) - scores.begin() - 1;
  return last > 1 ? last : 0;
}

}  // namespace

Starts::Starts(const Process& process, const Dataset& train, const HyperparameterSpace& space)
    : process_(process),
      train_(train),
      space_(space),
      scan_(train.inputs),
      length_scales_(free_length_scales(process, train.select(scan_.rows()))) {
  const std::vector<Hyperparameter> given = process.hyperparameters();
  Positions together;
  for (Positions scales : length_scales_) {
    std::erase_if(scales, [&](std::size_t k) { return given[k].value.size() > 0; });
    if (!scales.empty()) {
      together.insert(together.end(), scales.begin(), scales.end());
      left_to_data_.push_back(std::move(scales));
    }
  }
  if (left_to_data_.size() > 1) {
    left_to_data_.push_back(std::move(together));
  }
}

std::vector<double> Starts::scores(const Positions& scales, const Matrix& residuals,
                                   const Context& context) const {
  const ParameterValues top =
      space_.values(halved(space_, space_.start(), scales, space_.typical(), 0));
  const auto priors = [&](double factor) {
    ParameterValues values = top;
    for (const std::size_t k : scales) {
      values[k] *= factor;
    }
    return process_.priors(values);
  };
  return scan_.scores(priors, residuals, context);
}

// The weights of a posterior with sites are the likelihood's slopes, averaged over that posterior.
Matrix Starts::residuals(const Matrix& weights) const { return weights(scan_.rows(), Eigen::all); }

Matrix Starts::residuals(const Posterior& posterior, const Vector& point) const {
  if (const auto sites = posterior.sites()) {
    return residuals(sites->weights);
  }
  constexpr Index kBatch = 256;
  const ParameterValues values = space_.values(point);
  const std::span<const Index> rows = scan_.rows();
  Matrix slopes(rows.size(), process_.likelihood->latent_count(train_.targets));
  for (Index begin = 0; begin < slopes.rows(); begin += kBatch) {
    const Dataset batch =
        train_.select(rows.subspan(begin, std::min(kBatch, slopes.rows() - begin)));
    slopes.middleRows(begin, batch.size()) =
        process_.likelihood->slopes({batch.targets, process_.likelihood_values(values)},
                                    posterior.marginals(batch.inputs).mean());
  }
  return slopes;
}

// The optimum's mean still holds, but much of what it took for noise is now to be signal.
Vector Starts::start_on(Index level, const Positions& scales, const Vector& optimum) const {
  Vector point =
      halved(space_, space_.start(), scales, space_.typical(), static_cast<double>(level));
  const std::vector<Hyperparameter> given = process_.hyperparameters();
  for (std::size_t k = 0; k < given.size(); ++k) {
    const std::string& path = given[k].path;
    const bool is_noise = path == "likelihood.noise_variance";
    const bool in_mean = path.starts_with("mean.") || path.find("].mean.") != std::string::npos;
    if (given[k].value.size() == 0 && (is_noise || in_mean)) {
      point = halved(space_, point, {k}, optimum, is_noise ? 2 : 0);
    }
  }
  return point;
}

FinerStart Starts::finer(const Optimum& optimum,
                         const std::function<double(const Vector&)>& gain_at,
                         const Context& context) const {
  // Of sets of length scales that score about alike, the first and smallest is shortened.
  const Positions* scales = nullptr;
  std::vector<double> levels;
  double score = 0;
  for (const Positions& each : left_to_data_) {
    std::vector<double> own = scores(each, optimum.residuals, context);
    if (own.size() > 1 && std::ranges::max(own) > 1.1 * score) {
      scales = &each;
      score = std::ranges::max(own);
      levels = std::move(own);
    }
  }
  // A pattern with the score z is worth about z² / 2 in log evidence. But a shorter length scale
  // pays more for all that is already explained, so the pattern must be worth a tenth of that or,
  // if it is beyond chance, a fiftieth.
  constexpr double kClearScore = 3;
  const double worth = score * score / 2;
  if (scales == nullptr || worth < optimum.gain / (score > kClearScore ? 50 : 10)) {
    return {};
  }

  // Most of what there is to find has been found, so the likeliest level gets one
  // evaluation to come close to it. Real targets need more room, since their evidence is much more
  // sensitive to a start that is a little off.
  constexpr double kClearGain = 10;
  if (const double surplus = optimum.gain - worth - kClearGain; surplus > 0) {
    const Index level = likeliest_level(levels);
    const Vector point = start_on(level, *scales, optimum.point);
    const double needed = train_.targets.classes.empty() ? surplus / 3 : surplus;
    return {level > 0 && gain_at(point) > needed ? std::optional(point) : std::nullopt, score};
  }

  // Otherwise the evidence chooses among the good levels. Unlike their scores, it knows how much a
  // sparse model can follow. Short length scales cost most, so it stops once it is past a peak.
  FinerStart found{.score = score};
  double best = -std::numeric_limits<double>::infinity();
  for (Index level = 1; level < std::ssize(levels); ++level) {
    if (levels[level] < score / 2) {
      continue;
    }
    const Vector point = start_on(level, *scales, optimum.point);
    if (const double gain = gain_at(point); gain > best) {
      best = gain;
      found.point = point;
    } else if (best > optimum.gain) {
      break;
    }
  }
  return found;
}

// Each length scale takes one value in each of `count` equal stretches of the scan, in an order
// of its own: a Latin hypercube.
std::vector<Vector> Starts::random(Index count, const Context& context) const {
  RandomStream random = context.random.fork("starts");
  std::vector<Vector> points;
  for (Index k = 1; k <= count; ++k) {
    points.push_back(random_start(space_, random.fork(k)));
  }
  if (count == 0) {
    return points;
  }
  const Matrix none = Matrix::Zero(std::ssize(scan_.rows()), std::ssize(process_.kernels));
  for (const Positions& scales : length_scales_) {
    const auto levels = static_cast<double>(scores(scales, none, context).size());
    const std::vector<Index> order = random.permutation(count);
    for (Index k = 0; k < count && levels > 0; ++k) {
      const double share =
          (static_cast<double>(order[k]) + random.uniform()) / static_cast<double>(count);
      const Vector top = space_.typical() + 0.25 * random.normals(space_.dimension(), 1);
      points[k] = halved(space_, points[k], scales, top, share * levels - 1);
    }
  }
  return points;
}

}  // namespace gpclab::tuners
