// Table layouts: ways to scatter a T-table in shared memory and to gather one entry.
//
// Each obeys gather(scatter(T), row, i, lane) = rotate_left(T[i], 8 * row), which proofs/ shows
// for these very addresses. gather<Row>(column) takes its index from byte Row of the column. Its
// second parameter has a bit for each byte of T[i] that the caller needs.
#pragma once

#include <algorithm>

#include "kernels/memory.hpp"
#include "kernels/schedule.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

// One copy of each entry for each bank, so that a lane reads only its own bank. Tables for the
// first `Tables` rows are stored, and the others come by rotation.
template <u32 Banks, u32 Tables>
class Banked {
 public:
  static constexpr u32 banks = Banks;
  static constexpr u32 image_bytes = 1024 * Banks * Tables;
  // With a read for each look-up, the rounds are short enough to write out.
  static constexpr bool unrolled = true;

  CASEMATE_INLINE static void scatter(const Table& table, u8* image) {
    constexpr u32 words = Banks < 4 ? 1 : 4;
    constexpr u32 per_entry = Banks / words;
    for (u32 n = threadIdx.x; n < 256 * per_entry; n += blockDim.x) {
      const u32 index = n / per_entry;
      const u32 entry = table[index];
      CASEMATE_UNROLL
      for (u32 row = 0; row < Tables; ++row) {
        const u32 word = rotate_left(entry, 8 * row);
        u8* address = image + table_offset(row) + index * stride + n % per_entry * words * 4;
        if constexpr (words == 4) {
          target::store_aligned(address, {word, word, word, word});
        } else {
          *reinterpret_cast<u32*>(address) = word;
        }
      }
    }
  }

  CASEMATE_INLINE Banked(const u8* image, u32 lane)
      : image_(image), bank_offset_(lane % Banks * 4) {}

  template <u32 Row, u32 Bytes = 0xF>
  [[nodiscard]] CASEMATE_INLINE u32 gather(u32 column) const {
    constexpr u32 stored = Row % Tables;
    const u8* table = image_ + table_offset(stored);
    u32 word = 0;
    if constexpr (Banks == 1) {
      word = target::look_up<u32, 256>(table, column >> 8 * Row & 0xFF);
    } else {
      // With entries 256 bytes apart, the index and the bank are the two bytes of the address.
      static_assert(stride == 256);
      const u32 offset = target::permute<4, Row, 5, 5>(column, bank_offset_);
      word = *reinterpret_cast<const u32*>(table + offset);
    }
    return rotate_left(word, 8 * (Row - stored));
  }

 private:
  static constexpr u32 stride = std::min(4 * Banks * Tables, 256U);

  static constexpr u32 table_offset(u32 row) {
    return row * 4 * Banks / 256 * 65536 + row * 4 * Banks % 256;
  }

  const u8* image_;
  u32 bank_offset_;
};

// SG-4 of "Scatter-and-Gather Revisited": a sub-table for each nibble of the entries. A sub-table
// fills one 128-byte row, so a wave's reads of it never conflict.
class Sg4 {
 public:
  static constexpr u32 banks = 0;
  static constexpr u32 image_bytes = 1024;
  static constexpr bool unrolled = false;

  CASEMATE_INLINE static void scatter(const Table& table, u8* image) {
    for (u32 address = threadIdx.x; address < image_bytes; address += blockDim.x) {
      const u32 shift = address / row_bytes * 4;
      const u32 index = address % row_bytes * 2;
      image[address] = (table[index] >> shift & 0xF) | (table[index + 1] >> shift & 0xF) << 4;
    }
  }

  CASEMATE_INLINE Sg4(const u8* image, u32 /*lane*/) : image_(image) {}

  template <u32 Row, u32 Bytes = 0xF>
  [[nodiscard]] CASEMATE_INLINE u32 gather(u32 column) const {
    const u32 pair = column >> (8 * Row + 1) & 0x7F;
    const u32 shift = (column >> 8 * Row & 1) * 4;
    // Each byte read holds a nibble of two entries. Sort them out for all four bytes at once.
    u32 low = 0;
    u32 high = 0;
    CASEMATE_UNROLL
    for (u32 byte = 0; byte < 4; ++byte) {
      if ((Bytes >> byte & 1) == 0) continue;
      const u8* rows = image_ + std::size_t{2} * byte * row_bytes;
      const u32 place = 1U << (byte + Row) % 4 * 8;
      low += target::look_up<u8, row_bytes>(rows, pair) * place;
      high += target::look_up<u8, row_bytes>(rows + row_bytes, pair) * place;
    }
    return (low >> shift & each_byte(0x0F)) | (high << (4 - shift) & each_byte(0xF0));
  }

 private:
  static constexpr u32 row_bytes = 128;

  const u8* image_;
};

// Fills the block's shared memory with a T-table, and gives this thread's view of it.
template <class Layout, Direction Way>
CASEMATE_INLINE Layout share_table() {
  static constexpr Table table = make_table(Way);
  Layout::scatter(table, target::shared_memory());
  __syncthreads();
  return Layout(target::shared_memory(), threadIdx.x);
}

}  // namespace casemate::kernels::CASEMATE_TARGET
