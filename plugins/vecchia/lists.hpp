// Lists of earlier rows, and the loops over rows that read them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "gpclab/base/parallel.hpp"

namespace gpclab::vecchia {

/// A row's place in the order of conditioning.
using Position = std::int32_t;
using Positions = std::span<const Position>;

/// A list for each row, one after another.
template <class Entry>
struct ListsOf {
  using List = std::span<const Entry>;

  [[nodiscard]] Index size() const { return std::ssize(starts) - 1; }
  [[nodiscard]] List operator[](Index i) const {
    return {entries.data() + starts[i], entries.data() + starts[i + 1]};
  }
  /// The start of a list, with at most that many entries.
  [[nodiscard]] List first(Index i, Index most) const {
    return (*this)[i].first(std::min(most, starts[i + 1] - starts[i]));
  }

  void append(List list) {
    entries.insert(entries.end(), list.begin(), list.end());
    starts.push_back(std::ssize(entries));
  }

  std::vector<Index> starts{0};
  std::vector<Entry> entries{};
};
using Lists = ListsOf<Position>;

/// Tells in one step where a row stands in a short list.
class Slots {
 public:
  explicit Slots(Index rows) : slots_(rows, kNone) {}

  [[nodiscard]] Index operator[](Position row) const { return slots_[row]; }
  [[nodiscard]] bool holds(Position row) const { return slots_[row] != kNone; }

  void set(Position row, Index k) { slots_[row] = static_cast<std::uint16_t>(k); }
  void set(Positions list) {
    for (Index k = 0; const Position row : list) {
      set(row, k++);
    }
  }
  void remove(Position row) { slots_[row] = kNone; }
  void remove(Positions list) {
    std::ranges::for_each(list, [&](Position row) { remove(row); });
  }

 private:
  static constexpr std::uint16_t kNone = 0xFFFF;

  std::vector<std::uint16_t> slots_;
};

/// Runs job(0, worker), ..., job(count - 1, worker) in parallel. No two jobs have the same worker
/// at once, so they can share scratch space. The workers count from 0 to thread_count() - 1.
inline void share_out(Index count, const std::function<void(Index k, Index worker)>& job) {
  std::atomic<Index> next = 0;
  parallel_for(std::min(count, thread_count()), [&](Index worker) {
    for (Index k = next++; k < count; k = next++) {
      job(k, worker);
    }
  });
}

inline std::vector<Slots> slots_for_workers(Index rows) {
  return {static_cast<std::size_t>(thread_count()), Slots(rows)};
}

}  // namespace gpclab::vecchia
