// AES's field, its T-tables and its key schedule (FIPS 197, sections 4 and 5).
// All of it is arithmetic on four bytes at once, so no branch or address depends on the key.
#pragma once

#include "kernels/block.hpp"

namespace casemate::kernels {

enum class Direction { encrypt, decrypt };

constexpr u32 each_byte(u32 byte) { return byte * 0x01010101; }

constexpr u32 xtimes(u32 bytes) {
  return (bytes & each_byte(0x7F)) << 1 ^ (bytes >> 7 & each_byte(1)) * 0x1B;
}

constexpr u32 multiply_bytes(u32 a, u32 b) {
  u32 product = 0;
  for (unsigned bit = 0; bit < 8; ++bit, a = xtimes(a)) {
    product ^= a & (b >> bit & each_byte(1)) * 0xFF;
  }
  return product;
}

// Section 5.1.1: the inverse, which is the 254th power, then the affine map.
constexpr u32 sub_word(u32 bytes) {
  u32 inverse = each_byte(1);
  for (unsigned bit = 1; bit < 8; ++bit) {
    bytes = multiply_bytes(bytes, bytes);
    inverse = multiply_bytes(inverse, bytes);
  }
  u32 result = each_byte(0x63);
  for (unsigned shift = 0; shift < 5; ++shift) {
    result ^= inverse;
    inverse = (inverse & each_byte(0x7F)) << 1 | (inverse >> 7 & each_byte(1));
  }
  return result;
}

// The first columns of the matrices in sections 5.1.3 and 5.3.3.
constexpr u32 mix_column = 0x03010102;
constexpr u32 inverse_mix_column = 0x0B0D090E;

using Table = std::array<u32, 256>;

// Te, or Td: what a byte of row 0 adds to its column in one round.
constexpr Table make_table(Direction direction) {
  Table table{};
  for (u32 x = 0; x < table.size(); ++x) {
    const u32 s = sub_word(x) & 0xFF;
    if (direction == Direction::encrypt) {
      table[x] = multiply_bytes(each_byte(s), mix_column);
    } else {
      table[s] = multiply_bytes(each_byte(x), inverse_mix_column);
    }
  }
  return table;
}

struct Schedule {
  // The last round's key has a place of its own, so that kernels find it at a fixed address.
  std::array<Block, 14> keys;
  Block last_key;
  u32 rounds;

  constexpr Block& key(unsigned round) { return round < rounds ? keys[round] : last_key; }
};

// Section 5.2, for a key of 16, 24 or 32 bytes.
constexpr void expand_key(const u8* key, unsigned key_bytes, Schedule& schedule) {
  const unsigned nk = key_bytes / 4;
  schedule = {};
  schedule.rounds = nk + 6;
  const auto w = [&schedule](unsigned i) -> u32& { return schedule.key(i / 4)[i % 4]; };
  for (unsigned i = 0; i < key_bytes; ++i) w(i / 4) |= u32{key[i]} << i % 4 * 8;
  u32 rcon = 1;
  for (unsigned i = nk; i < 4 * (schedule.rounds + 1); ++i) {
    u32 temp = w(i - 1);
    if (i % nk == 0) {
      temp = sub_word(rotate_left(temp, 24)) ^ rcon;
      rcon = xtimes(rcon);
    } else if (nk > 6 && i % nk == 4) {
      temp = sub_word(temp);
    }
    w(i) = w(i - nk) ^ temp;
  }
}

// Section 5.3.5: turns a schedule into that of the equivalent inverse cipher, in its order of use.
constexpr void invert_schedule(Schedule& schedule) {
  for (unsigned round = 0; round < schedule.rounds / 2; ++round) {
    const Block early = schedule.key(round);
    schedule.key(round) = schedule.key(schedule.rounds - round);
    schedule.key(schedule.rounds - round) = early;
  }
  for (unsigned round = 1; round < schedule.rounds; ++round) {
    for (u32& column : schedule.key(round)) {
      u32 mixed = 0;
      for (unsigned row = 0; row < 4; ++row) {
        const u32 byte = column >> 8 * row & 0xFF;
        mixed ^= rotate_left(multiply_bytes(each_byte(byte), inverse_mix_column), 8 * row);
      }
      column = mixed;
    }
  }
}

}  // namespace casemate::kernels
