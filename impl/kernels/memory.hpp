// Reads and writes blocks of global memory at any alignment.
#pragma once

#include "kernels/block.hpp"
#include "platform/kernel.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

namespace target = platform::CASEMATE_TARGET;
using target::group_lanes;

CASEMATE_INLINE bool is_aligned(const u8* address) {
  return reinterpret_cast<std::uintptr_t>(address) % sizeof(Block) == 0;
}

// The first `size` bytes of a block, padded with zeros.
CASEMATE_INLINE Block load_bytes(const u8* address, u32 size) {
  Block block{};
  CASEMATE_UNROLL
  for (u32 i = 0; i < sizeof(Block); ++i) {
    if (i < size) block[i / 4] |= u32{address[i]} << i % 4 * 8;
  }
  return block;
}

CASEMATE_INLINE void store_bytes(u8* address, u32 size, const Block& block) {
  CASEMATE_UNROLL
  for (u32 i = 0; i < sizeof(Block); ++i) {
    if (i < size) address[i] = static_cast<u8>(block[i / 4] >> i % 4 * 8);
  }
}

CASEMATE_INLINE Block load(const u8* address, u32 size = sizeof(Block)) {
  return size == sizeof(Block) && is_aligned(address) ? target::load_aligned(address)
                                                      : load_bytes(address, size);
}

CASEMATE_INLINE void store(u8* address, const Block& block, u32 size = sizeof(Block)) {
  if (size == sizeof(Block) && is_aligned(address)) {
    target::store_aligned(address, block);
  } else {
    store_bytes(address, size, block);
  }
}

// Zeroes all but the first `size` bytes.
CASEMATE_INLINE Block truncate(Block block, u32 size) {
  CASEMATE_UNROLL
  for (u32 i = 0; i < 4; ++i) {
    if (size < 4 * i + 4) block[i] &= size <= 4 * i ? 0 : (1U << size % 4 * 8) - 1;
  }
  return block;
}

}  // namespace casemate::kernels::CASEMATE_TARGET
