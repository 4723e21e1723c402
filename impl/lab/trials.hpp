// The two kernels of the correlation test ("Scatter-and-Gather Revisited", section 5.1). A block
// is one wave, alone on its multiprocessor, and the blocks share the trials out.
#pragma once

#include "lab/tables.hpp"
#include "platform/clock.hpp"

namespace casemate::lab::CASEMATE_TARGET {

// Longer than any look-up. One that was interrupted would outweigh all the other trials.
constexpr u32 longest_latency = 1023;

// One look-up of the last round, for byte Row of a column. The other rows read entry 0.
template <u32 Row, class Layout>
CASEMATE_INLINE target::Timed time_row(const Layout& layout, u32 column, u32 zero) {
  const auto look_up = [&layout](u32 indices) {
    Block from{};
    from[Row] = indices;
    return shipped::substitute<Direction::encrypt>(layout, from) & 0xFFU << 8 * Row;
  };
  const target::Timed timed = target::timed(look_up, column, zero);
  return {timed.result, timed.ticks < longest_latency ? timed.ticks : longest_latency};
}

// Encrypts with the real key, and times each look-up of the last round.
template <class Layout, Place Where>
__global__ void observe(CASEMATE_ARGUMENT TrialsArgument given) {
  const TrialsArgument& argument = target::in_place(given);
  const EncryptArgument& encryption = argument.encryption;
  const Tables<Layout, Where> tables(encryption);
  const Layout layout = tables.for_last_round();
  for (u32 trial = blockIdx.x; trial < argument.trials; trial += gridDim.x) {
    const u64 offset = (u64{trial} * blockDim.x + threadIdx.x) * sizeof(Block);
    Block state = tables.first_rounds(target::load_aligned(encryption.text.in + offset));
    CASEMATE_NO_UNROLL
    for (u32 column = 0; column < 4; ++column) {
      const Block from = shipped::sources<Direction::encrypt>(state, 0);
      const std::array<target::Timed, 4> rows{
          time_row<0>(layout, from[0], argument.zero), time_row<1>(layout, from[1], argument.zero),
          time_row<2>(layout, from[2], argument.zero), time_row<3>(layout, from[3], argument.zero)};
      u32 word = encryption.schedule.last_key[column];
      CASEMATE_UNROLL
      for (u32 row = 0; row < 4; ++row) {
        word ^= rows[row].result;
        if (threadIdx.x == 0) {
          argument.latencies[trial * key_bytes + 4 * column + row] = rows[row].ticks;
        }
      }
      target::store_word(encryption.text.out + offset + 4 * column, word);
      state = {state[1], state[2], state[3], state[0]};
    }
  }
}

// For as many guesses of a key byte as there are lanes, repeats the look-up that each implies. A
// lane keeps the sums of one guess.
template <u32 Row, class Layout>
CASEMATE_INLINE void time_guesses(const TrialsArgument& argument, const Layout& layout, u32 column,
                                  u32 first) {
  const u32 byte = 4 * column + Row;
  Moments sums{};
  for (u32 trial = blockIdx.x; trial < argument.trials; trial += gridDim.x) {
    const u64 block = u64{trial} * blockDim.x + threadIdx.x;
    const u32 ciphertext = argument.encryption.text.out[block * sizeof(Block) + byte];
    const u32 observed = argument.latencies[trial * key_bytes + byte];
    u32 guessed = 0;
    CASEMATE_NO_UNROLL
    for (u32 lane = 0; lane < blockDim.x; ++lane) {
      const u32 index = argument.inverse_sbox[ciphertext ^ (first + lane)];
      const u32 ticks = time_row<Row>(layout, index << 8 * Row, argument.zero).ticks;
      if (lane == threadIdx.x) guessed = ticks;
    }
    sums.add(observed, guessed);
  }
  Moments& total = argument.moments[byte * guesses + first + threadIdx.x];
  atomicAdd(&total.count, sums.count);
  atomicAdd(&total.x, sums.x);
  atomicAdd(&total.y, sums.y);
  atomicAdd(&total.xx, sums.xx);
  atomicAdd(&total.yy, sums.yy);
  atomicAdd(&total.xy, sums.xy);
}

// It sees the ciphertexts and their latencies. Its schedule is blank.
template <class Layout, Place Where>
__global__ void guess(CASEMATE_ARGUMENT TrialsArgument given) {
  const TrialsArgument& argument = target::in_place(given);
  const Layout layout = Tables<Layout, Where>(argument.encryption).for_last_round();
  CASEMATE_NO_UNROLL
  for (u32 column = 0; column < 4; ++column) {
    for (u32 first = 0; first < guesses; first += blockDim.x) {
      time_guesses<0>(argument, layout, column, first);
      time_guesses<1>(argument, layout, column, first);
      time_guesses<2>(argument, layout, column, first);
      time_guesses<3>(argument, layout, column, first);
    }
  }
}

}  // namespace casemate::lab::CASEMATE_TARGET
