#include "quantile_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpclab::orthant {
namespace {

using Quantiles = QuantileTable::Quantiles;
constexpr int kLevels = QuantileTable::kLevels;
constexpr int kMedian = kLevels / 2;
constexpr double kLevelStep = 2 * QuantileTable::kReach / (kLevels - 1);
constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr double level(int k) { return (k - kMedian) * kLevelStep; }

/// The tilted density at one centre.
struct TiltedQuantiles {
  double centre;
  double log_mass;
  Quantiles quantiles;
};

/// On each piece of the polyline the tilted density is a Gaussian with the same s. In units of s
/// from the centre, this one has its mean at `mean`, and spans `mean` + `sign` [lower, upper]. The
/// sign puts that interval mostly below 0, where log Φ and its inverse are accurate.
struct GaussianPiece {
  double mean;
  double sign;
  double log_height;
  double lower;
  double upper;
};

std::vector<GaussianPiece> pieces_that_matter(const Polyline& line, double centre, double sd) {
  constexpr double kNegligible = 22;
  std::vector<GaussianPiece> pieces;
  std::vector<double> peaks;
  const std::size_t last = line.knots.size() - 2;
  for (std::size_t k = 0; k <= last; ++k) {
    const double start = (line.knots[k] - centre) / sd;
    const double slope =
        (line.values[k + 1] - line.values[k]) / (line.knots[k + 1] - line.knots[k]) * sd;
    const double lower = k == 0 ? -kInfinity : start;
    const double upper = k == last ? kInfinity : (line.knots[k + 1] - centre) / sd;
    const double mode = std::clamp(slope, lower, upper);
    peaks.push_back(line.values[k] + slope * (mode - start) - mode * mode / 2);
    const double log_height = line.values[k] + slope * (slope / 2 - start);
    pieces.push_back(lower + upper > 2 * slope
                         ? GaussianPiece{slope, -1, log_height, slope - upper, slope - lower}
                         : GaussianPiece{slope, 1, log_height, lower - slope, upper - slope});
  }
  const double least = std::ranges::max(peaks) - kNegligible;
  std::size_t k = 0;
  std::erase_if(pieces, [&](const GaussianPiece&) { return !(peaks[k++] >= least); });
  return pieces;
}

TiltedQuantiles tilted_quantiles(const Polyline& line, double centre, double sd) {
  static const Array levels = Array::NullaryExpr(
      kLevels, [](Index k) { return std::exp(log_normal_cdf(level(static_cast<int>(k)))); });
  const std::vector<GaussianPiece> pieces = pieces_that_matter(line, centre, sd);
  const Index count = std::ssize(pieces);
  Array log_cdf(2 * count);
  for (Index k = 0; k < count; ++k) {
    log_cdf[k] = pieces[k].upper;
    log_cdf[count + k] = std::max(pieces[k].lower, std::min(pieces[k].upper, 0.0) - 10);
  }
  vectorized::log_normal_cdf(entries(log_cdf));
  // Each piece holds this share of the mass below its upper end.
  const Array held = -(log_cdf.tail(count) - log_cdf.head(count)).unaryExpr([](double x) {
    return std::expm1(x);
  });
  Array masses =
      Array::NullaryExpr(count, [&](Index k) { return pieces[k].log_height + log_cdf[k]; });
  const double peak = count > 0 ? masses.maxCoeff() : 0;
  masses = (masses - peak).exp() * held;
  const double total = masses.sum();

  TiltedQuantiles found{centre, peak + std::log(total), {}};
  Quantiles& q = found.quantiles;
  if (total > 0) {
    std::array<const GaussianPiece*, kLevels> owners{};
    double below = 0;
    for (Index j = 0, k = 0; j < kLevels; ++j) {
      for (; k + 1 < count && below + masses[k] <= levels[j] * total; ++k) {
        below += masses[k];
      }
      const double share = (levels[j] * total - below) / masses[k];
      q[j] = log_cdf[k] + std::log1p(-held[k] * (pieces[k].sign > 0 ? 1 - share : share));
      owners[j] = &pieces[k];
    }
    vectorized::normal_quantile_of_log(q);
    for (int j = 0; j < kLevels; ++j) {
      q[j] = owners[j]->mean + owners[j]->sign * q[j];
    }
  }
  // Far beyond a steep wall, rounding may spoil the quantiles. Any increasing ones are valid.
  const auto is_flat = [](double a, double b) { return !(b - a > 1e-12 && b - a < kInfinity); };
  if (std::ranges::adjacent_find(q, is_flat) != q.end()) {
    found.log_mass = -kInfinity;
    for (int j = 0; j < kLevels; ++j) {
      q[j] = level(j);
    }
  }
  return found;
}

/// Whether the quantiles halfway are off the line between their neighbours by enough to matter.
bool is_bent(const TiltedQuantiles& left, const TiltedQuantiles& middle,
             const TiltedQuantiles& right) {
  constexpr double kMostShift = 0.05;  // in standard deviations
  const Quantiles& q = middle.quantiles;
  return std::ranges::any_of(std::array{kMedian - 6, kMedian, kMedian + 6}, [&](int j) {
    return std::abs(q[j] - (left.quantiles[j] + right.quantiles[j]) / 2) >
           kMostShift * (q[j + 2] - q[j - 2]) / (4 * kLevelStep);
  });
}

}  // namespace

Polyline::Polyline(const std::function<double(double)>& log_likelihood, const Gaussian& bulk,
                   Interval range, double feature) {
  constexpr double kTolerance = 0.006;
  constexpr int kMostHalvings = 24;
  // Below this the likelihood is as good as zero, and may have underflowed.
  constexpr double kFloor = -1e4;
  const double base = log_likelihood(bulk.mean);
  const auto at = [&](double f) {
    const double value = log_likelihood(f) - (std::isfinite(base) ? base : 0);
    return value > kFloor ? value : kFloor;
  };

  const double sd = std::max(std::sqrt(bulk.variance), 1e-9 * (1 + std::abs(bulk.mean)));
  std::vector<double> seeds{bulk.mean, feature};
  for (const double sign : {-1, 1}) {
    const double reach =
        std::max({sign * (range.lower - bulk.mean), sign * (range.upper - bulk.mean),
                  sign * (feature - bulk.mean), sd});
    for (double step = sd; step < 3 * reach; step *= 3) {
      seeds.push_back(bulk.mean + sign * step);
    }
  }
  std::ranges::sort(seeds);
  seeds.erase(std::unique(seeds.begin(), seeds.end(),
                          [&](double a, double b) { return b - a < 1e-3 * sd; }),
              seeds.end());

  // This adds the knots after the last one, up to `end`.
  const auto extend = [&](const auto& self, double end, double end_value, int halvings) -> void {
    const double middle = std::midpoint(knots.back(), end);
    const double value = at(middle);
    const auto [least, most] = std::minmax({values.back(), value, end_value});
    const double distance = std::max({least, -most, 0.0});
    if (halvings < kMostHalvings && std::abs(value - (values.back() + end_value) / 2) >
                                        kTolerance * std::pow(1 + distance / 2, 2)) {
      self(self, middle, value, halvings + 1);
      self(self, end, end_value, halvings + 1);
    } else {
      knots.push_back(end);
      values.push_back(end_value);
    }
  };
  knots = {seeds.front()};
  values = {at(seeds.front())};
  for (const double seed : std::span(seeds).subspan(1)) {
    extend(extend, seed, at(seed), 0);
  }
}

double Polyline::curvature() const {
  constexpr double kWithinReach = 5;
  const auto slope = [&](std::size_t k) {
    return (values[k + 1] - values[k]) / (knots[k + 1] - knots[k]);
  };
  double largest = 0;
  for (std::size_t k = 1; k + 1 < knots.size(); ++k) {
    if (std::abs(values[k]) < kWithinReach) {
      largest =
          std::max(largest, 2 * std::abs(slope(k) - slope(k - 1)) / (knots[k + 1] - knots[k - 1]));
    }
  }
  return largest;
}

QuantileTable::QuantileTable(const Polyline& log_likelihood, double sd, Interval range,
                             double feature) {
  // Where a particle would lose this much of its log weight, its draw no longer matters.
  constexpr double kHopeless = 9;
  constexpr int kMostHalvings = 12;
  constexpr std::size_t kMostCentres = 100;
  const auto at = [&](double centre) { return tilted_quantiles(log_likelihood, centre, sd); };
  const TiltedQuantiles usual = at(std::midpoint(range.lower, range.upper));
  std::vector<TiltedQuantiles> seeds{at(range.lower), usual, at(range.upper)};
  if (feature > range.lower && feature < range.upper && std::abs(feature - usual.centre) > sd) {
    seeds.insert(seeds.begin() + (feature < usual.centre ? 1 : 2), at(feature));
  }

  const auto add = [&](const TiltedQuantiles& each) {
    centres_.push_back(each.centre);
    quantiles_.push_back(each.quantiles);
  };
  const auto fill = [&](const auto& self, const TiltedQuantiles& left, const TiltedQuantiles& right,
                        int halvings) -> void {
    const TiltedQuantiles middle = at(std::midpoint(left.centre, right.centre));
    const bool goes_on =
        halvings < kMostHalvings && centres_.size() < kMostCentres &&
        std::max({left.log_mass, middle.log_mass, right.log_mass}) > usual.log_mass - kHopeless &&
        is_bent(left, middle, right);
    if (goes_on) {
      self(self, left, middle, halvings + 1);
      self(self, middle, right, halvings + 1);
    } else {
      add(middle);
      add(right);
    }
  };
  add(seeds.front());
  for (std::size_t k = 1; k < seeds.size(); ++k) {
    fill(fill, seeds[k - 1], seeds[k], 0);
  }
}

void QuantileTable::prefetch() const {
  __builtin_prefetch(centres_.data());
  for (const Quantiles& row : quantiles_) {
    for (const int j : {kMedian - 8, kMedian, kMedian + 8}) {
      __builtin_prefetch(&row[j]);
    }
  }
}

void QuantileTable::transform(const Array& centres, const Array& z, Array& draws,
                              Array& slopes) const {
  draws.resize(z.size());
  slopes.resize(z.size());
  for (Index k = 0; k < z.size(); ++k) {
    // This binary search has no branch to mispredict.
    std::size_t cell = 0;
    for (std::size_t cells = centres_.size() - 1; cells > 1; cells -= cells / 2) {
      cell += static_cast<std::size_t>(centres_[cell + cells / 2] <= centres[k]) * (cells / 2);
    }
    const Quantiles& left = quantiles_[cell];
    const Quantiles& right = quantiles_[cell + 1];
    const double position = (centres[k] - centres_[cell]) / (centres_[cell + 1] - centres_[cell]);
    const double t = std::clamp(position, 0.0, 1.0);

    const double inside = std::clamp(z[k], -kReach, kReach);
    const int j = std::min(static_cast<int>((inside + kReach) / kLevelStep), kLevels - 2);
    const double low = left[j] + t * (right[j] - left[j]);
    const double slope = (left[j + 1] + t * (right[j + 1] - left[j + 1]) - low) / kLevelStep;
    // Beyond the last centre, only the median moves on. Beyond the last level, the tail is at least
    // as wide as the Gaussian's, which keeps the weights bounded.
    slopes[k] = inside == z[k] ? slope : std::max(slope, 1.0);
    draws[k] = low + slope * (inside - level(j)) + slopes[k] * (z[k] - inside) +
               (position - t) * (right[kMedian] - left[kMedian]);
  }
}

}  // namespace gpclab::orthant
