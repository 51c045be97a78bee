#include "gpclab/base/parallel.hpp"

#include <atomic>
#include <mutex>

#include "support/support.hpp"

namespace gpclab::tests {

TEST_CASE("Blocks cover a range once") {
  std::vector<int> visits(1003);
  with_threads(8, [&] {
    parallel_blocks(1003, 10, [&](Index begin, Index count) {
      std::for_each_n(visits.begin() + begin, count, [](int& visited) { ++visited; });
    });
  });
  CHECK(visits == std::vector(1003, 1));
}

TEST_CASE("A loop under a lock that its siblings share does not deadlock") {
  std::mutex lock;
  std::atomic<Index> total = 0;
  with_threads(8, [&] {
    parallel_for(200, [&](Index) {
      const std::scoped_lock held(lock);
      parallel_for(50, [&](Index k) { total += std::ssize(RandomStream().permutation(k)); });
    });
  });
  CHECK(total == Index{200} * 49 * 25);
}

TEST_CASE("The first failing job throws and inner loops of the others still finish") {
  std::atomic<int> unfinished = 0;
  const auto job = [&](Index outer) {
    std::atomic<int> done = 0;
    parallel_for(100, [&](Index) { ++done; });
    unfinished += 100 - done;
    if (outer >= 37) {
      throw std::runtime_error(std::to_string(outer));
    }
  };
  for (const int threads : {1, 8}) {
    CHECK_THROWS_WITH(with_threads(threads, [&] { parallel_for(100, job); }), "37");
  }
  CHECK(unfinished == 0);
}

}  // namespace gpclab::tests
