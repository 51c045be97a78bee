#include "gpclab/base/random.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace gpclab {
namespace {

// The last word of the counter keeps draws and the two kinds of fork apart.
enum class Purpose : std::uint32_t { draw, fork_by_index, fork_by_label };

constexpr std::uint32_t low(std::uint64_t word) { return static_cast<std::uint32_t>(word); }
constexpr std::uint32_t high(std::uint64_t word) { return low(word >> 32U); }

constexpr std::uint64_t joined(std::uint32_t low, std::uint32_t high) {
  return std::uint64_t{high} << 32U | low;
}

/// Philox on several counters at once, word by word, which the compiler can vectorise.
template <std::size_t Lanes>
void encrypt_lanes(std::array<std::array<std::uint32_t, Lanes>, 4>& words, std::uint64_t key) {
  std::uint32_t key0 = low(key);
  std::uint32_t key1 = high(key);
  for (int round = 0; round < 10; ++round) {
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
      const std::uint64_t first = std::uint64_t{0xD2511F53} * words[0][lane];
      const std::uint64_t second = std::uint64_t{0xCD9E8D57} * words[2][lane];
      words[0][lane] = high(second) ^ words[1][lane] ^ key0;
      words[1][lane] = low(second);
      words[2][lane] = high(first) ^ words[3][lane] ^ key1;
      words[3][lane] = low(first);
    }
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
}

std::array<std::uint64_t, 2> encrypt(std::uint64_t index, Purpose purpose, std::uint64_t key) {
  const auto block = philox({low(index), high(index), 0, static_cast<std::uint32_t>(purpose)}, key);
  return {joined(block[0], block[1]), joined(block[2], block[3])};
}

}  // namespace

PhiloxBlock philox(PhiloxBlock counter, std::uint64_t key) {
  auto words = std::bit_cast<std::array<std::array<std::uint32_t, 1>, 4>>(counter);
  encrypt_lanes(words, key);
  return std::bit_cast<PhiloxBlock>(words);
}

RandomStream RandomStream::fork(std::uint64_t index) const {
  return RandomStream(encrypt(index, Purpose::fork_by_index, key_)[0]);
}

RandomStream RandomStream::fork(std::string_view label) const {
  std::uint64_t key = encrypt(label.size(), Purpose::fork_by_label, key_)[0];
  for (const char letter : label) {
    key = encrypt(static_cast<unsigned char>(letter), Purpose::fork_by_label, key)[0];
  }
  return RandomStream(key);
}

std::uint64_t RandomStream::bits() {
  const std::uint64_t position = drawn_++;
  if (position % 2 == 1) {
    return spare_;
  }
  const auto [first, second] = encrypt(position / 2, Purpose::draw, key_);
  spare_ = second;
  return first;
}

std::vector<std::uint64_t> RandomStream::bits(Index count) {
  constexpr std::size_t kLanes = 32;
  std::vector<std::uint64_t> all(count);
  for (std::size_t done = 0; done < all.size();) {
    if (drawn_ % 2 == 1 || all.size() - done < 2 * kLanes) {
      all[done++] = bits();
      continue;
    }
    std::array<std::array<std::uint32_t, kLanes>, 4> words{};  // the purpose, `draw`, is 0
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      words[0][lane] = low(drawn_ / 2 + lane);
      words[1][lane] = high(drawn_ / 2 + lane);
    }
    encrypt_lanes(words, key_);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      all[done++] = joined(words[0][lane], words[1][lane]);
      all[done++] = joined(words[2][lane], words[3][lane]);
    }
    drawn_ += 2 * kLanes;
  }
  return all;
}

double RandomStream::uniform() { return to_uniform(bits()); }

double RandomStream::normal() {  // Box and Muller
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

Index RandomStream::below(Index count) {
  // The high word of bits x count. Its bias, count / 2^64, is far below anything measurable.
  return static_cast<Index>(static_cast<__uint128_t>(bits()) * static_cast<std::uint64_t>(count) >>
                            64U);
}

Matrix RandomStream::normals(Index rows, Index columns) {
  Matrix draws(rows, columns);
  for (double& draw : draws.reshaped()) {
    draw = normal();
  }
  return draws;
}

std::vector<Index> RandomStream::permutation(Index count) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Index last = count - 1; last > 0; --last) {
    std::swap(order[last], order[below(last + 1)]);
  }
  return order;
}

}  // namespace gpclab
