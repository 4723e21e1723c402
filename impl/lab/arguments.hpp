// What the lab's kernels take. For host and kernels.
#pragma once

#include "kernels/arguments.hpp"
#include "kernels/schedule.hpp"
#include "lab/moments.hpp"

namespace casemate::lab {

using kernels::Block;
using kernels::u32;
using kernels::u64;
using kernels::u8;

// Where the tables lie.
enum class Place { shared, global };

// What a round reads: the plain T-table, or the layout's T-table or S-box.
enum class Reads : u32 { plain, table, sbox };

// A layout that is not sliced has only its T-table, and reads that in every round.
struct Plan {
  Reads first;
  Reads middle;
  Reads last;
};

struct ScatterArgument {
  u8* image;
};

// AES-128 in ECB mode.
struct EncryptArgument {
  kernels::Schedule schedule;
  Plan plan;
  const u8* image;  // used if the tables lie in global memory
  kernels::Piece text;
};

// A trial is one block for each lane of a wave. Lists go by trial first.
struct TrialsArgument {
  EncryptArgument encryption;
  u32 trials;
  u32 varying_bytes;       // a bit for each byte that is to be guessed
  u32 zero;                // that the compiler cannot see
  u32* latencies;          // of the look-up for each byte of the ciphertext
  const u8* inverse_sbox;  // 256 bytes
  Moments* moments;        // of those latencies and a guess's, for each key byte and guess
};

constexpr u32 key_bytes = 16;
constexpr u32 guesses = 256;

}  // namespace casemate::lab
