// Which entries the factors of the prior and of the posterior have, and which rows can be worked on
// at the same time.
#pragma once

#include <bit>

#include "ordering.hpp"

namespace gpclab::vecchia {

enum class Direction { coarse_to_fine, fine_to_coarse };

/// A row's list starts with its neighbours, on which the prior conditions it. The list goes on with
/// the earlier rows that share a later row's neighbourhood with it, so it covers the larger entries
/// of the prior's precision matrix. The posterior's factor needs those too: on the neighbours
/// alone, its log determinant can be off by several per cent.
class Pattern {
 public:
  Pattern(std::shared_ptr<const Ordering> ordering, Index neighbours, const Context& context);

  [[nodiscard]] const std::shared_ptr<const Ordering>& ordering() const { return ordering_; }
  [[nodiscard]] Index size() const { return lists_.size(); }
  [[nodiscard]] Index neighbours() const { return neighbours_; }
  [[nodiscard]] const Lists& lists() const { return lists_; }
  [[nodiscard]] Positions neighbours_of(Index i) const { return lists_.first(i, neighbours_); }
  /// The neighbours after this many are far. They have small coefficients, so the lists leave out a
  /// pair of them, which halves the work.
  [[nodiscard]] Index near_neighbours() const { return (2 * neighbours_ + 4) / 5; }
  /// No list is longer. The rows up to this position list all the earlier ones.
  [[nodiscard]] Index longest() const { return std::min(4 * neighbours_, size() - 1); }

  /// Calls job(i, worker) for each row; see share_out. A job may use its own row and those on its
  /// list, and the result is that of going through the rows one by one in this direction.
  void for_each_row(Direction direction, const auto& job) const {
    const bool is_forward = direction == Direction::coarse_to_fine;
    for (std::size_t k = 0; k < waves_.size(); ++k) {
      const std::vector<Tile>& wave = waves_[is_forward ? k : waves_.size() - 1 - k];
      share_out(std::ssize(wave), [&](Index tile, Index worker) {
        const auto [begin, end] = wave[tile];
        for (Position step = 0; step < end - begin; ++step) {
          job(is_forward ? begin + step : end - 1 - step, worker);
        }
      });
    }
  }

  /// Goes through the entries of the pattern that link two rows on the list of row i. For the k-th
  /// of those rows, `pairs_of(k)` gives a function. That gets the other row and the entry's index
  /// in the lists, for each such entry on the k-th row's own list.
  void for_each_pair(Index i, const auto& pairs_of) const {
    const std::uint64_t* word = shared_.entries.data() + shared_.starts[i];
    for (Index k = 0; const Position j : lists_[i]) {
      const auto job = pairs_of(k++);
      for (Index first = lists_.starts[j]; first < lists_.starts[j + 1]; first += kWordBits) {
        for (std::uint64_t bits = *word++; bits != 0; bits &= bits - 1) {
          const Index entry = first + std::countr_zero(bits);
          job(lists_.entries[entry], entry);
        }
      }
    }
  }

 private:
  static constexpr Index kWordBits = 64;

  [[nodiscard]] Lists with_shared_neighbours(const Lists& nearest, const Context& context) const;
  [[nodiscard]] ListsOf<std::uint64_t> find_shared(const Context& context) const;
  void schedule();

  std::shared_ptr<const Ordering> ordering_;
  Index neighbours_;
  Lists lists_;
  /// For each row j on the list of row i, bits say which rows of j's list are on i's too. A third
  /// of them are.
  ListsOf<std::uint64_t> shared_;
  /// No two tiles of a wave use the same row.
  std::vector<std::vector<Tile>> waves_;
};

}  // namespace gpclab::vecchia
