// Searches for the points near a given one.
#pragma once

#include <memory>

#include "lists.hpp"

namespace gpclab::vecchia {

/// It has a column for each point.
using Points = Eigen::MatrixXf;

/// All its distances are squared.
class KdTree {
 public:
  /// It refers to the first `count` points.
  KdTree(const Points& points, Index count);
  KdTree(KdTree&& other) noexcept;
  ~KdTree();

  [[nodiscard]] Index size() const;

  /// Returns the `count` points that are nearest to x among the first `end`, the nearest first.
  [[nodiscard]] std::vector<Position> nearest(const float* x, Index count, Index end) const;

  /// Gives each point within `radius` of the point `centre` to that centre, unless its own is as
  /// near. `distances` holds the distance from each point to its centre.
  void claim(Position centre, float radius, std::span<Position> centres,
             std::span<float> distances) const;

 private:
  struct Tree;
  std::unique_ptr<const Tree> tree_;
};

/// Returns the points in the order of a balanced tree's leaves, so that each run of them is
/// compact.
std::vector<Position> spatial_order(const Points& points);

}  // namespace gpclab::vecchia
