// Sixteen bytes as four little-endian words: the columns of an AES state. For host and kernels.
#pragma once

#include <array>
#include <cstdint>

#include "platform/portable.hpp"

namespace casemate::kernels {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

using Block = std::array<u32, 4>;

constexpr Block operator^(const Block& a, const Block& b) {
  return {a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]};
}

// `a` where the mask is set, else `b`.
constexpr Block select(u32 mask, const Block& a, const Block& b) {
  return {(a[0] & mask) | (b[0] & ~mask), (a[1] & mask) | (b[1] & ~mask),
          (a[2] & mask) | (b[2] & ~mask), (a[3] & mask) | (b[3] & ~mask)};
}

constexpr u32 rotate_left(u32 word, unsigned bits) {
  return word << bits | word >> ((32 - bits) % 32);
}

using platform::swap_bytes;

// The big-endian number in a counter block's last four bytes.
constexpr u32 count_of(const Block& counter) { return swap_bytes(counter[3]); }

constexpr Block with_count(const Block& counter, u32 count) {
  return {counter[0], counter[1], counter[2], swap_bytes(count)};
}

// SP 800-38A, appendix B.1, with m = 128.
constexpr Block count_on(const Block& counter, u64 blocks) {
  const u64 low = (u64{swap_bytes(counter[2])} << 32 | swap_bytes(counter[3])) + blocks;
  const u64 high = (u64{swap_bytes(counter[0])} << 32 | swap_bytes(counter[1])) + (low < blocks);
  return {swap_bytes(high >> 32), swap_bytes(high), swap_bytes(low >> 32), swap_bytes(low)};
}

constexpr bool is_zero(const Block& block) {
  return (block[0] | block[1] | block[2] | block[3]) == 0;
}

// GHASH's last block (SP 800-38D, section 7.1).
constexpr Block lengths(u64 aad_bytes, u64 text_bytes) {
  return {swap_bytes(aad_bytes >> 29), swap_bytes(aad_bytes << 3), swap_bytes(text_bytes >> 29),
          swap_bytes(text_bytes << 3)};
}

constexpr u64 blocks_in(u64 bytes) { return (bytes + sizeof(Block) - 1) / sizeof(Block); }

}  // namespace casemate::kernels
