// What the host passes to each kernel. Every pointer is one that kernels can reach.
#pragma once

#include "kernels/block.hpp"
#include "kernels/schedule.hpp"

namespace casemate::kernels {

// The unit of the span kernels: one run of the counter's last byte.
constexpr u32 span_blocks = 256;
constexpr u32 span_bytes = span_blocks * sizeof(Block);

struct alignas(16) HashKey {
  static constexpr unsigned digit_bits = 5;
  static constexpr unsigned radix = 1U << digit_bits;
  static constexpr unsigned digits = 8;
  static constexpr unsigned matrix_tiles = 16;

  // powers[d][n] is H^(n * radix^d), which reaches any distance in a message.
  std::array<std::array<Block, radix>, digits> powers;
  // Each lane's share of the bit matrix that moves sums on by one span. See ghash.hpp.
  std::array<std::array<Block, 32>, matrix_tiles> matrix;
};

// One message's state between launches. `sum` and `finished_blocks` start and end as zero.
struct alignas(16) Accumulator {
  Block sum;
  Block j0;  // for an IV that is not 12 bytes long
  u32 finished_blocks;
  u32 tag_matches;  // the gate of the launches that decrypt
};

// Block i of a piece takes J0 with first + i added to its last 32 bits.
struct Counter {
  Block j0;
  const Block* stored_j0;  // if not null, used in place of j0
  u32 first;
};

// Part of a message. With no `out` it is only hashed; otherwise the output is what is hashed.
struct Piece {
  const u8* in;
  u8* out;
  u64 size;
  u64 blocks_after;  // in GHASH's whole input, which ends with the block of lengths
};

struct Hash {
  const HashKey* key;  // null for plain CTR
  Accumulator* accumulator;
};

struct EcbArgument {
  Schedule schedule;
  const u8* in;
  u8* out;
  u64 blocks;
};

struct Job {
  Piece text;
  Counter counter;
  Hash hash;
  const u32* gate;  // if not null, nothing is written unless it holds 1
};

// The text is whole spans.
struct SpanArgument {
  Schedule schedule;
  Job job;
};

enum class Ending : u32 { none, store_j0, write_tag, check_tag };

// What a message has besides its text.
struct Trailer {
  Piece aad;
  std::array<Block, 8> short_aad;  // zero-padded; used if aad.in is null
  Ending ending;
  Block lengths;
  u8* tag;
  u32* tag_matches;  // a copy for the host
};

// The text is short, and of any length.
struct EdgeArgument {
  Schedule schedule;
  Job job;
  Trailer trailer;
};

// One thread takes each block, and one more the ending.
constexpr u64 edge_threads_for(const Piece& text, const Trailer& trailer) {
  return blocks_in(text.size) + blocks_in(trailer.aad.size) +
         (trailer.ending == Ending::none ? 0 : 1);
}

struct HashKeyArgument {
  Schedule schedule;
  HashKey* key;
  bool with_matrix;
};

// Shows a layout to the conformance suite.
struct InspectArgument {
  static constexpr unsigned lanes = 64;

  Direction direction;
  u8* image;
  u32* gathered;  // by row, index and lane
};

}  // namespace casemate::kernels
