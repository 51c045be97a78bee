#include "ordering.hpp"

#include <limits>
#include <numeric>

namespace gpclab::vecchia {
namespace {

template <class Order>
Points in_order(const Points& points, const Order& order) {
  return points(Eigen::seqN(0, points.rows()), order);
}

}  // namespace

Ordering::Ordering(LocalTerms metric, const Inputs& train, Index most_neighbours,
                   const Context& context)
    : metric_(std::move(metric)) {
  const Matrix coordinates = metric_.coordinates(train);
  choose_units(coordinates);
  points_ = points_at(coordinates);

  const std::vector<Position> spatial = spatial_order(points_);
  points_ = in_order(points_, spatial);
  add_levels(most_neighbours, context);
  points_ = in_order(points_, rows_);
  std::ranges::transform(rows_, rows_.begin(), [&](Index k) { return spatial[k]; });

  // The last level has only the repeats that no row needs.
  for (Index count = levels_[levels_.size() - 2].end; count > 0; count /= 2) {
    context.checkpoint();
    trees_.emplace_back(points_, count);
  }
}

// The neighbours should not change with each small step of the length scales. So each axis is
// scaled to its own extent, and only a rounded ratio tells how long it is beside the longest.
void Ordering::choose_units(const Matrix& coordinates) {
  constexpr double kStepsInOctave = 4;
  origin_.resize(coordinates.cols());
  for (Index axis = 0; axis < coordinates.cols(); ++axis) {
    Vector values = coordinates.col(axis);
    std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
    origin_[axis] = values[values.size() / 2];
  }
  const Eigen::RowVectorXd extents =
      (coordinates.rowwise() - origin_).cwiseAbs().colwise().maxCoeff();
  const double longest = extents.maxCoeff() > 0 ? extents.maxCoeff() : 1;
  scales_ = extents.unaryExpr([&](double extent) {
    return extent > 0 ? std::exp2(std::round(kStepsInOctave * std::log2(extent / longest)) /
                                  kStepsInOctave) /
                            extent
                      : 1 / longest;
  });
}

// Single precision hides the rounding of the length scales, which would break a grid's ties anew
// for each value.
Points Ordering::points_at(const Matrix& coordinates) const {
  constexpr double kFarthest = 1e15;  // Its square is still a float.
  const Matrix scaled = (coordinates.rowwise() - origin_) * scales_.asDiagonal();
  return scaled.cwiseMax(-kFarthest).cwiseMin(kFarthest).transpose().cast<float>();
}

void Ordering::add_level(Positions level, float radius) {
  const Index count = std::ssize(level);
  // Larger tiles read fewer rows twice, and smaller ones leave more to do in parallel.
  const Index rows = std::clamp<Index>(count / 16, 256, 4096);
  for (const Index k : RandomStream().permutation(block_count(count, rows))) {
    const Positions tile = level.subspan(k * rows, std::min(rows, count - k * rows));
    const auto begin = static_cast<Position>(size());
    rows_.insert(rows_.end(), tile.begin(), tile.end());
    tiles_.push_back({begin, static_cast<Position>(size())});
  }
  levels_.push_back({radius, static_cast<Position>(size())});
}

void Ordering::add_levels(Index most_neighbours, const Context& context) {
  const KdTree tree(points_, points_.cols());
  std::vector<Position> left(points_.cols());
  std::iota(left.begin(), left.end(), 0);
  // Each point has a centre: the nearest one that has been taken.
  std::vector<Position> centres(left.size());
  std::vector<float> distances(left.size(), std::numeric_limits<float>::max());
  const auto take_level = [&](float radius, const auto& takes) {
    std::vector<Position> level;
    std::vector<Position> others;
    for (const Position point : left) {
      (takes(point) ? level : others).push_back(point);
    }
    left = std::move(others);
    add_level(level, radius);
  };

  for (float farthest = distances[0]; farthest >= std::numeric_limits<float>::min();
       farthest = std::ranges::max(distances)) {
    context.checkpoint();
    const float radius = farthest / 2;
    take_level(radius, [&](Position point) {
      const bool is_far = distances[point] >= radius;
      if (is_far) {
        tree.claim(point, radius, centres, distances);
      }
      return is_far;
    });
  }
  // The first repeats of an input are as near as any later ones. Searches can so leave those out,
  // and never meet many ties.
  std::vector<Index> repeats(centres.size());
  take_level(0, [&](Position point) { return ++repeats[centres[point]] < most_neighbours; });
  take_level(0, [](Position /*point*/) { return true; });
}

std::vector<Position> Ordering::nearest(const float* x, Index count, Index end) const {
  auto tree = trees_.begin();
  while (tree + 1 != trees_.end() && tree[1].size() >= end) {
    ++tree;
  }
  return tree->nearest(x, count, std::min(end, tree->size()));
}

std::vector<Position> Ordering::neighbours(Position i, Index count) const {
  return nearest(&points_(0, i), count, i);
}

Lists Ordering::neighbours(const Inputs& inputs, Index count) const {
  const Points points = points_at(metric_.coordinates(inputs));
  const Index distinct = levels_[levels_.size() - 3].end;
  Lists lists;
  for (Index k = 0; k < points.cols(); ++k) {
    std::vector<Position> list = nearest(&points(0, k), count, distinct);
    const float gap = (points_.col(list[0]) - points.col(k)).squaredNorm();
    const auto finer =
        std::ranges::find_if(levels_, [&](const Level& level) { return level.radius <= gap / 4; });
    for (const Index end : {finer == levels_.begin() ? distinct : finer[-1].end, size()}) {
      if (end == distinct) {
        continue;
      }
      for (const Position other : nearest(&points(0, k), count, end)) {
        if (std::ranges::find(list, other) == list.end()) {
          list.push_back(other);
        }
      }
    }
    lists.append(list);
  }
  return lists;
}

}  // namespace gpclab::vecchia
