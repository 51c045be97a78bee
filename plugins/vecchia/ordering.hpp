// The order in which the rows are conditioned, and the search for their neighbours.
#pragma once

#include "kd_tree.hpp"
#include "terms.hpp"

namespace gpclab::vecchia {

/// A run of positions that are close together in space, and so share most of their neighbours.
struct Tile {
  Position begin;
  Position end;
};

/// The rows come in levels, from coarse to fine, as in the maximin order. Each row of a level is at
/// least its radius away from all earlier rows, and each level halves the squared radius. Repeats
/// of an input come last. Within a level the order is free, so it is chosen for speed: each tile is
/// compact for the cache, and the tiles are shuffled so that many are independent.
class Ordering {
 public:
  /// Only the first `most_neighbours` rows at one input can be neighbours.
  Ordering(LocalTerms metric, const Inputs& train, Index most_neighbours, const Context& context);
  Ordering(const Ordering&) = delete;

  [[nodiscard]] Index size() const { return std::ssize(rows_); }
  /// The training row at each position.
  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
  [[nodiscard]] const std::vector<Tile>& tiles() const { return tiles_; }

  /// The nearest earlier positions, the nearest first.
  [[nodiscard]] std::vector<Position> neighbours(Position i, Index count) const;
  /// Each new input gets the `count` nearest distinct inputs. Those may all lie in one clump, so it
  /// also gets the nearest of those that would come before it in the order, and the nearest of all.
  [[nodiscard]] Lists neighbours(const Inputs& inputs, Index count) const;

  /// The squared distance between two positions.
  [[nodiscard]] float distance(Position i, Position j) const {
    return (points_.col(i) - points_.col(j)).squaredNorm();
  }

 private:
  struct Level {
    float radius;  // It is squared.
    Position end;
  };

  void choose_units(const Matrix& coordinates);
  [[nodiscard]] Points points_at(const Matrix& coordinates) const;
  void add_level(Positions level, float radius);
  void add_levels(Index most_neighbours, const Context& context);
  [[nodiscard]] std::vector<Position> nearest(const float* x, Index count, Index end) const;

  LocalTerms metric_;
  Eigen::RowVectorXd origin_;
  Eigen::RowVectorXd scales_;
  Points points_;
  std::vector<Index> rows_;
  /// The last two hold the repeats.
  std::vector<Level> levels_;
  std::vector<Tile> tiles_;
  /// The first holds every position that can be a neighbour, and each next one the first half.
  std::vector<KdTree> trees_;
};

}  // namespace gpclab::vecchia
