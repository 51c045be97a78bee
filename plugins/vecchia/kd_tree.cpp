#include "kd_tree.hpp"

#include <nanoflann.hpp>
#include <numeric>

namespace gpclab::vecchia {

using PointIndex = std::uint32_t;

// nanoflann calls the members of these three types by its own names.
// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)
struct Cloud {
  [[nodiscard]] std::size_t kdtree_get_point_count() const { return count; }
  [[nodiscard]] float kdtree_get_pt(Index point, Index axis) const { return points(axis, point); }
  static bool kdtree_get_bbox(const auto& /*box*/) { return false; }

  const Points& points;
  Index count;
};

struct EarlierPoints : nanoflann::KNNResultSet<float, PointIndex> {
  bool addPoint(float distance, PointIndex point) {
    return point >= end || !(distance < worstDist()) || KNNResultSet::addPoint(distance, point);
  }

  PointIndex end;
};

struct ClaimedPoints {
  using DistanceType = float;

  [[nodiscard]] float worstDist() const { return radius; }
  static bool full() { return true; }
  static void sort() {}
  [[nodiscard]] bool addPoint(float distance, PointIndex point) const {
    if (distance < distances[point]) {
      distances[point] = distance;
      centres[point] = centre;
    }
    return true;
  }

  Position centre;
  float radius;
  std::span<Position> centres;
  std::span<float> distances;
};
// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

namespace {

/// Halves the points along their widest axis, and each half again.
void sort_spatially(const Points& points, std::span<Position> some) {
  if (some.size() < 2) {
    return;
  }
  Index widest = 0;
  float width = 0;
  for (Index axis = 0; axis < points.rows(); ++axis) {
    const auto coordinate = [&](Position point) { return points(axis, point); };
    const auto [low, high] = std::ranges::minmax(some, {}, coordinate);
    if (const float range = coordinate(high) - coordinate(low); range > width) {
      width = range;
      widest = axis;
    }
  }
  const std::size_t half = some.size() / 2;
  std::ranges::nth_element(some, some.begin() + std::ssize(some) / 2, {},
                           [&](Position point) { return points(widest, point); });
  const auto sort_half = [&](Index k) {
    sort_spatially(points, k == 0 ? some.first(half) : some.subspan(half));
  };
  if (half > 4096) {
    parallel_for(2, sort_half);
  } else {
    sort_half(0);
    sort_half(1);
  }
}

}  // namespace

struct KdTree::Tree {
  explicit Tree(Cloud given) : cloud(given), index(static_cast<int>(cloud.points.rows()), cloud) {}

  Cloud cloud;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud> index;
};

KdTree::KdTree(const Points& points, Index count)
    : tree_(std::make_unique<Tree>(Cloud{points, count})) {}
KdTree::KdTree(KdTree&& other) noexcept = default;
KdTree::~KdTree() = default;

Index KdTree::size() const { return tree_->cloud.count; }

std::vector<Position> KdTree::nearest(const float* x, Index count, Index end) const {
  count = std::min(count, end);
  if (count == 0) {
    return {};
  }
  std::vector<PointIndex> points(count);
  std::vector<float> distances(count);
  EarlierPoints found{nanoflann::KNNResultSet<float, PointIndex>(count),
                      static_cast<PointIndex>(end)};
  found.init(points.data(), distances.data());
  tree_->index.findNeighbors(found, x, {});
  return {points.begin(), points.begin() + static_cast<Index>(found.size())};
}

void KdTree::claim(Position centre, float radius, std::span<Position> centres,
                   std::span<float> distances) const {
  ClaimedPoints claimed{centre, radius, centres, distances};
  tree_->index.findNeighbors(claimed, &tree_->cloud.points(0, centre), {});
}

std::vector<Position> spatial_order(const Points& points) {
  std::vector<Position> order(points.cols());
  std::iota(order.begin(), order.end(), 0);
  sort_spatially(points, order);
  return order;
}

}  // namespace gpclab::vecchia
