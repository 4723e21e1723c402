// The two kernels of the correlation test ("Scatter-and-Gather Revisited", section 5.1). A block
// is one wave, alone on its multiprocessor, and the blocks share the trials out.
#pragma once

#include "lab/tables.hpp"
#include "platform/clock.hpp"

namespace casemate::lab::CASEMATE_TARGET {

// Longer than any look-up. One that was interrupted would outweigh all the other trials.
constexpr u32 longest_latency = 1023;

// The last round's look-up of one index. Its code takes a whole column, and all four rows get this
// index: reads of anything else could hide a conflict behind their own latency.
template <class Layout>
CASEMATE_INLINE target::Timed time_look_up(const Layout& layout, u32 index, u32 zero) {
  const auto look_up = [&layout](u32 column) {
    return shipped::substitute<Direction::encrypt>(layout, {column, column, column, column});
  };
  const target::Timed timed = target::timed(look_up, kernels::each_byte(index), zero);
  return {timed.result, timed.ticks < longest_latency ? timed.ticks : longest_latency};
}

// Moves the next word to the front. An index known only at run time would put a block in memory.
constexpr Block turned(const Block& block) { return {block[1], block[2], block[3], block[0]}; }

// Encrypts with the real key, and times each look-up of the last round.
template <class Layout, Place Where>
__global__ void observe(CASEMATE_ARGUMENT TrialsArgument given) {
  using kernels::operator^;
  const TrialsArgument& argument = target::in_place(given);
  const EncryptArgument& encryption = argument.encryption;
  const Tables<Layout, Where> tables(encryption);
  const Layout layout = tables.for_last_round();
  // The first trial is run twice, since the first time the caches are cold.
  for (u32 next = blockIdx.x; next < argument.trials + gridDim.x; next += gridDim.x) {
    const u32 trial = next < gridDim.x ? next : next - gridDim.x;
    const u64 offset = (u64{trial} * blockDim.x + threadIdx.x) * sizeof(Block);
    Block state = tables.first_rounds(target::load_aligned(encryption.text.in + offset));
    Block result{};
    u32 latency = 0;  // lane b keeps that of byte b, since a store would disturb the next look-up
    CASEMATE_NO_UNROLL
    for (u32 column = 0; column < 4; ++column) {
      Block from = shipped::sources<Direction::encrypt>(state, 0);
      u32 word = 0;
      CASEMATE_NO_UNROLL
      for (u32 row = 0; row < 4; ++row, from = turned(from)) {
        const auto timed = time_look_up(layout, from[0] >> 8 * row & 0xFF, argument.zero);
        word |= timed.result & 0xFFU << 8 * row;
        if (threadIdx.x == 4 * column + row) latency = timed.ticks;
      }
      state = turned(state);
      result = {result[1], result[2], result[3], word};
    }
    target::store_aligned(encryption.text.out + offset, result ^ encryption.schedule.last_key);
    if (threadIdx.x < key_bytes) argument.latencies[trial * key_bytes + threadIdx.x] = latency;
  }
}

// For as many guesses of a key byte as there are lanes, repeats the look-up that each implies. A
// lane keeps the sums of one guess.
template <class Layout>
CASEMATE_INLINE Moments time_guesses(const TrialsArgument& argument, const Layout& layout, u32 byte,
                                     u32 first) {
  Moments sums{};
  for (u32 trial = blockIdx.x; trial < argument.trials; trial += gridDim.x) {
    const u64 block = u64{trial} * blockDim.x + threadIdx.x;
    const u32 ciphertext = argument.encryption.text.out[block * sizeof(Block) + byte];
    const u32 observed = argument.latencies[trial * key_bytes + byte];
    u32 guessed = 0;
    CASEMATE_NO_UNROLL
    for (u32 lane = 0; lane < blockDim.x; ++lane) {
      const u32 index = argument.inverse_sbox[ciphertext ^ (first + lane)];
      const u32 ticks = time_look_up(layout, index, argument.zero).ticks;
      if (lane == threadIdx.x) guessed = ticks;
    }
    sums.add(observed, guessed);
  }
  return sums;
}

// It sees the ciphertexts and their latencies. Its schedule is blank.
template <class Layout, Place Where>
__global__ void guess(CASEMATE_ARGUMENT TrialsArgument given) {
  const TrialsArgument& argument = target::in_place(given);
  const Layout layout = Tables<Layout, Where>(argument.encryption).for_last_round();
  CASEMATE_NO_UNROLL
  for (u32 byte = 0; byte < key_bytes; ++byte) {
    if ((argument.varying_bytes >> byte & 1) == 0) continue;
    for (u32 first = 0; first < guesses; first += blockDim.x) {
      const Moments sums = time_guesses(argument, layout, byte, first);
      Moments& total = argument.moments[byte * guesses + first + threadIdx.x];
      atomicAdd(&total.count, sums.count);
      atomicAdd(&total.x, sums.x);
      atomicAdd(&total.y, sums.y);
      atomicAdd(&total.xx, sums.xx);
      atomicAdd(&total.yy, sums.yy);
      atomicAdd(&total.xy, sums.xy);
    }
  }
}

}  // namespace casemate::lab::CASEMATE_TARGET
