#include "gpclab/base/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "base/control_groups.hpp"
#include "base/memory.hpp"
#include "base/threads.hpp"

namespace gpclab {
namespace {

/// Arenas that are not in use, by their number of threads. TBB can lose some memory with each arena
/// that ends, so a program that makes many small calls uses the same one again.
struct IdleArenas {
  std::mutex lock;
  std::map<int, std::unique_ptr<tbb::task_arena>> by_threads;
};

IdleArenas& idle_arenas() {
  static auto* const all = new IdleArenas;  // It must not end after TBB has.
  return *all;
}

std::unique_ptr<tbb::task_arena> swap_idle_arena(int threads,
                                                 std::unique_ptr<tbb::task_arena> arena) {
  const std::scoped_lock held(idle_arenas().lock);
  return std::exchange(idle_arenas().by_threads[threads], std::move(arena));
}

void call_concurrently(Index times, const auto& call) {
#ifdef __SANITIZE_THREAD__
  // The thread sanitizer cannot see how TBB's library orders its threads, so it gets plain ones.
  std::atomic<Index> begun = 0;
  std::vector<std::jthread> threads(2);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      while (begun.fetch_add(1, std::memory_order_relaxed) < times) {
        call();
      }
    });
  }
#else
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context group(tbb::task_group_context::isolated);
    tbb::parallel_for(
        Index{0}, times, [&](Index /*ticket*/) { call(); }, tbb::simple_partitioner(), group);
  });
#endif
}

}  // namespace

Index thread_count() { return tbb::this_task_arena::max_concurrency(); }

void parallel_for(Index count, const std::function<void(Index)>& job) {
  if (count <= 1 || thread_count() == 1) {
    for (Index index = 0; index < count; ++index) {
      job(index);
    }
    return;
  }
  // Jobs start in order, so the load is balanced if the longest come first. No exception may reach
  // TBB, which would cancel other loops and let them return with their work undone.
  std::atomic<Index> next = 0;
  std::atomic<bool> failed = false;
  std::vector<std::exception_ptr> errors(count);
  const auto run_next = [&] {
    if (failed) {
      return;
    }
    const Index index = next.fetch_add(1, std::memory_order_relaxed);
    try {
      job(index);
    } catch (...) {
      errors[index] = std::current_exception();
      failed = true;
    }
  };
  call_concurrently(count, run_next);
  for (const auto& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
}

void parallel_blocks(Index size, Index block, const std::function<void(Index, Index)>& job) {
  parallel_for(block_count(size, block), [&](Index index) {
    const Index begin = index * block;
    job(begin, std::min(block, size - begin));
  });
}

int default_threads(int cores, double quota_cores, double address_bytes) {
  // A thread maps about 200 MB for its stack, its heap and OpenBLAS. The data get as much again.
  constexpr double kBytesPerThread = 4e8;
  return static_cast<int>(
      std::clamp(std::min(std::ceil(quota_cores), address_bytes / kBytesPerThread), 1.0,
                 static_cast<double>(cores)));
}

void with_threads(int threads, const std::function<void()>& work) {
  limit_heaps();
  const int cores = tbb::info::default_concurrency();
  static const double quota = read_control_groups().cores;
  // TBB aborts if it cannot map a thread's stack of 4 MB, so the stacks get an eighth of any limit.
  const double most = std::max(address_space_limit() / 32e6, 1.0);
  const int count = threads > 0 ? static_cast<int>(std::min<double>(threads, most))
                                : default_threads(cores, quota, address_space_limit());
  // TBB's cap of one thread per core holds for the whole process. So it is only ever lifted, and
  // other work is not held to this number. The arena then asks for exactly `count`.
  std::optional<tbb::global_control> cap;
  if (count > cores) {
    cap.emplace(tbb::global_control::max_allowed_parallelism, count);
  }
  std::unique_ptr<tbb::task_arena> arena = swap_idle_arena(count, nullptr);
  if (!arena) {
    arena = std::make_unique<tbb::task_arena>(count);
  }
  arena->execute(work);
  if (!cap) {
    swap_idle_arena(count, std::move(arena));
  }
}

bool release_threads() {
  {
    const std::scoped_lock held(idle_arenas().lock);
    idle_arenas().by_threads.clear();
  }
  tbb::task_scheduler_handle pool{tbb::attach()};
  return tbb::finalize(pool, std::nothrow);
}

}  // namespace gpclab
