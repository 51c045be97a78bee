#include "subset.hpp"

#include <algorithm>

#include "gpclab/base/random.hpp"
#include "gpclab/data/dataset.hpp"

namespace gpclab::tuners {
namespace {

constexpr Index kClumpRows = 32;

/// Halves the rows along their widest feature, and each half again, and takes `count` of the
/// leaves.
void take_clumps(const MatrixView& features, std::span<Index> rows, Index count,
                 RandomStream& random, std::vector<Index>& taken) {
  if (count == 0) {
    return;
  }
  if (std::ssize(rows) < 2 * kClumpRows || features.cols() == 0) {
    taken.insert(taken.end(), rows.begin(),
                 rows.begin() + std::min(count * kClumpRows, std::ssize(rows)));
    return;
  }
  std::vector<Index> some(kClumpRows);
  std::ranges::generate(some, [&] { return rows[random.below(std::ssize(rows))]; });
  Index widest = 0;
  column_moments(features(some, Eigen::all)).sd.maxCoeff(&widest);
  const Index half = std::ssize(rows) / 2;
  std::ranges::nth_element(rows, rows.begin() + half, {},
                           [&](Index row) { return features(row, widest); });
  const Index lower = (count + random.below(2)) / 2;
  take_clumps(features, rows.first(half), lower, random, taken);
  take_clumps(features, rows.subspan(half), count - lower, random, taken);
}

}  // namespace

std::vector<Index> spread_and_clumped_rows(const Inputs& train, Index count) {
  RandomStream random;
  std::vector<Index> rows = random.permutation(train.size());
  std::vector<Index> taken(rows.begin(), rows.begin() + count / 2);
  take_clumps(train.features(), std::span(rows).subspan(count / 2), count / 2 / kClumpRows, random,
              taken);
  return taken;
}

}  // namespace gpclab::tuners
