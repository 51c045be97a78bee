#include "pattern.hpp"

#include <numeric>

namespace gpclab::vecchia {
namespace {

/// Collects list_of(i, worker) for all the rows, in parallel.
Lists lists_of(const Ordering& ordering, const Context& context, const auto& list_of) {
  std::vector<Lists> parts(ordering.tiles().size());
  share_out(std::ssize(parts), [&](Index k, Index worker) {
    context.checkpoint();
    for (Position i = ordering.tiles()[k].begin; i < ordering.tiles()[k].end; ++i) {
      parts[k].append(list_of(i, worker));
    }
    parts[k].entries.shrink_to_fit();
  });
  Lists all;
  all.entries.reserve(std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus(),
                                            [](const Lists& part) { return part.entries.size(); }));
  for (const Lists& part : parts) {
    for (Index i = 0; i < part.size(); ++i) {
      all.append(part[i]);
    }
  }
  return all;
}

/// Lists for each row the rows that list it.
Lists transposed(const Lists& lists) {
  Lists later{std::vector<Index>(lists.size() + 2), std::vector<Position>(lists.entries.size())};
  for (const Position j : lists.entries) {
    ++later.starts[j + 2];
  }
  std::partial_sum(later.starts.begin(), later.starts.end(), later.starts.begin());
  for (Position i = 0; i < lists.size(); ++i) {
    for (const Position j : lists[i]) {
      later.entries[later.starts[j + 1]++] = i;
    }
  }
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
  schedule();
}

Lists Pattern::with_shared_neighbours(const Lists& nearest, const Context& context) const {
  const Lists later = transposed(nearest);
  std::vector<Slots> all_slots = slots_for_workers(size());
  return lists_of(*ordering_, context, [&](Position j, Index worker) {
    Slots& slots = all_slots[worker];
    std::vector<Position> list;
    list.reserve(longest());
    const auto add = [&](Position row) {
      if (!slots.holds(row) && row < j) {
        slots.set(row, 0);
        list.push_back(row);
      }
    };
    std::ranges::for_each(nearest[j], add);
    for (const Position i : later[j]) {
      std::ranges::for_each(nearest[i], add);
    }
    for (Position row = 0; j <= longest() && row < j; ++row) {
      add(row);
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
