#include "pattern.hpp"

#include <numeric>

namespace gpclab::vecchia {
namespace {

/// Collects list_of(i, worker) for all the rows, in parallel.
auto lists_of(const Ordering& ordering, const Context& context, const auto& list_of) {
  using Result = ListsOf<typename decltype(list_of(0, 0))::value_type>;
  std::vector<Result> parts(ordering.tiles().size());
  share_out(std::ssize(parts), [&](Index k, Index worker) {
    context.checkpoint();
    for (Position i = ordering.tiles()[k].begin; i < ordering.tiles()[k].end; ++i) {
      parts[k].append(list_of(i, worker));
    }
    parts[k].entries.shrink_to_fit();
  });
  Result all;
  all.entries.reserve(
      std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus(),
                            [](const Result& part) { return part.entries.size(); }));
  for (Result& part : parts) {
    for (Index i = 0; i < part.size(); ++i) {
      all.append(part[i]);
    }
    part = Result();
  }
  return all;
}

/// Lists for each row the rows that have it among the entries from `begin` to `end` of their lists.
Lists transposed(const Lists& lists, Index begin, Index end) {
  const auto for_each_entry = [&](const auto& job) {
    for (Position i = 0; i < lists.size(); ++i) {
      const auto entries = lists.first(i, end);
      for (Index k = begin; k < std::ssize(entries); ++k) {
        job(i, entries[k]);
      }
    }
  };
  Lists later{std::vector<Index>(lists.size() + 2)};
  for_each_entry([&](Position /*i*/, Position j) { ++later.starts[j + 2]; });
  std::partial_sum(later.starts.begin(), later.starts.end(), later.starts.begin());
  later.entries.resize(later.starts.back());
  for_each_entry([&](Position i, Position j) { later.entries[later.starts[j + 1]++] = i; });
  later.starts.pop_back();
  return later;
}

}  // namespace

Pattern::Pattern(std::shared_ptr<const Ordering> ordering, Index neighbours, const Context& context)
    : ordering_(std::move(ordering)), neighbours_(std::min(neighbours, ordering_->size() - 1)) {
  lists_ = lists_of(*ordering_, context, [&](Position i, Index /*worker*/) {
    return ordering_->neighbours(i, neighbours_);
  });
  lists_ = with_shared_neighbours(lists_, context);
  shared_ = find_shared(context);
  schedule();
}

Lists Pattern::with_shared_neighbours(const Lists& nearest, const Context& context) const {
  const Index near = near_neighbours();
  const Lists near_to = transposed(nearest, 0, near);
  const Lists far_to = transposed(nearest, near, neighbours_);
  std::vector<Slots> all_slots = slots_for_workers(size());
  return lists_of(*ordering_, context, [&](Position j, Index worker) {
    Slots& slots = all_slots[worker];
    std::vector<Position> list;
    // Whether a row is new cannot be predicted, so this has no branch.
    const auto add = [&](Positions rows) {
      std::size_t size = list.size();
      list.resize(size + rows.size());
      for (const Position row : rows) {
        list[size] = row;
        size += static_cast<std::size_t>(row < j) & static_cast<std::size_t>(!slots.holds(row));
      }
      const std::size_t old = list.size() - rows.size();
      list.resize(size);
      slots.set(Positions(list).subspan(old));
    };
    list.reserve(longest() + neighbours_);
    add(nearest[j]);
    for (const Position i : near_to[j]) {
      add(nearest[i]);
    }
    for (const Position i : far_to[j]) {
      add(nearest.first(i, near));
    }
    for (Position row = 0; j <= longest() && row < j; ++row) {
      add({&row, 1});
    }
    slots.remove(list);
    if (std::ssize(list) > longest()) {
      std::ranges::nth_element(list.begin() + neighbours_, list.begin() + longest(), list.end(), {},
                               [&](Position row) { return ordering_->distance(j, row); });
      list.resize(longest());
    }
    return list;
  });
}

ListsOf<std::uint64_t> Pattern::find_shared(const Context& context) const {
  std::vector<Slots> all_slots = slots_for_workers(size());
  return lists_of(*ordering_, context, [&](Position i, Index worker) {
    Slots& slots = all_slots[worker];
    std::vector<std::uint64_t> words;
    words.reserve(lists_[i].size());
    slots.set(lists_[i]);
    for (const Position j : lists_[i]) {
      const Positions list = lists_[j];
      for (Index first = 0; first < std::ssize(list); first += kWordBits) {
        std::uint64_t bits = 0;
        for (Index k = std::min(first + kWordBits, std::ssize(list)) - 1; k >= first; --k) {
          bits = 2 * bits + static_cast<std::uint64_t>(slots.holds(list[k]));
        }
        words.push_back(bits);
      }
    }
    slots.remove(lists_[i]);
    return words;
  });
}

// A tile comes in the wave after the last one that used any of its rows.
void Pattern::schedule() {
  std::vector<Position> first_free(size());
  for (const Tile& tile : ordering_->tiles()) {
    const Positions used(lists_.entries.data() + lists_.starts[tile.begin],
                         lists_.entries.data() + lists_.starts[tile.end]);
    Position wave = 0;
    for (const Position row : used) {
      wave = std::max(wave, first_free[row]);
    }
    for (const Position row : used) {
      first_free[row] = wave + 1;
    }
    std::fill(first_free.begin() + tile.begin, first_free.begin() + tile.end, wave + 1);
    waves_.resize(std::max<std::size_t>(waves_.size(), wave + 1));
    waves_[wave].push_back(tile);
  }
}

}  // namespace gpclab::vecchia
