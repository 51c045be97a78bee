// Keeps OpenBLAS within a limit on the address space, such as `ulimit -v` sets. Each call that is
// under way takes a large buffer from its pool. If it cannot map a new one, it tries for ever.
#pragma once

#include <sys/mman.h>

#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "base/address_space.hpp"

extern "C" {
void* blas_memory_alloc(int);
void blas_memory_free(void*);
}

namespace gpclab::blas {

/// While it lives, OpenBLAS has a buffer for one more call. Without a limit it does nothing.
class BufferClaim {
 public:
  BufferClaim() {
    Pool& pool = shared_pool();
    if (pool.limit == RLIM_INFINITY) {
      return;
    }
    std::unique_lock held(pool.lock);
    pool.changed.wait(held, [&] { return !pool.is_growing; });
    if (pool.claimed == pool.buffers && pool.may_grow()) {
      pool.is_growing = true;
      pool.changed.wait(held, [&] { return pool.claimed == 0; });
      pool.grow();
      pool.is_growing = false;
      pool.changed.notify_all();
    }
    if (pool.buffers == 0) {
      throw std::runtime_error(
          "the limit on the address space leaves no room for the 128 MB that OpenBLAS needs; raise "
          "'ulimit -v' or 'ulimit -d'");
    }
    pool.changed.wait(held, [&] { return !pool.is_growing && pool.claimed < pool.buffers; });
    ++pool.claimed;
  }
  BufferClaim(const BufferClaim&) = delete;
  BufferClaim& operator=(const BufferClaim&) = delete;

  ~BufferClaim() {
    if (Pool& pool = shared_pool(); pool.limit != RLIM_INFINITY) {
      const std::scoped_lock held(pool.lock);
      --pool.claimed;
      pool.changed.notify_all();
    }
  }

 private:
  /// This is BUFFER_SIZE of OpenBLAS on x86-64, with some room for its alignment.
  static constexpr std::size_t kBytes = std::size_t{130} << 20U;

  struct Pool {
    rlim_t limit;
    std::mutex lock{};
    std::condition_variable changed{};
    std::size_t buffers = 0;
    std::size_t claimed = 0;
    bool is_growing = false;

    /// Further buffers may take a third of the limit. Beyond that, calls take turns.
    [[nodiscard]] bool may_grow() const {
      return (buffers == 0 || 3 * (buffers + 1) * kBytes <= limit) && has_room();
    }

    static bool has_room() {
      void* const trial =
          mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      return trial != MAP_FAILED && munmap(trial, kBytes) == 0;
    }

    /// OpenBLAS keeps a buffer mapped once it has been used. No call may be under way.
    void grow() {
      if (!has_room()) {
        return;
      }
      std::vector<void*> all(++buffers);
      for (void*& buffer : all) {
        buffer = blas_memory_alloc(0);
      }
      for (void* const buffer : all) {
        blas_memory_free(buffer);
      }
    }
  };

  static Pool& shared_pool() {
    static Pool pool{mapping_limit()};
    return pool;
  }
};

}  // namespace gpclab::blas
