#pragma once

#include <cstddef>
#include <cstdint>

namespace gpclab::simd {

inline constexpr std::uint32_t kPhiloxMultiplier0 = 0xD2511F53;
inline constexpr std::uint32_t kPhiloxMultiplier1 = 0xCD9E8D57;
inline constexpr std::uint32_t kPhiloxIncrement0 = 0x9E3779B9;
inline constexpr std::uint32_t kPhiloxIncrement1 = 0xBB67AE85;

/// Philox on the counters first, first + 1, ..., as two words each, for as many of `blocks` as fill
/// whole vectors. Returns how many that is.
std::size_t philox_blocks(std::uint64_t key, std::uint64_t first, std::size_t blocks,
                          std::uint64_t* words);

}  // namespace gpclab::simd
