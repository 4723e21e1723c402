// The ECB kernel.
#pragma once

#include "kernels/arguments.hpp"
#include "kernels/rounds.hpp"
#include "kernels/tuning.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

template <class Layout, Direction Way, class Tuned = EcbTuning<Layout>>
__global__ void __launch_bounds__(Tuned::threads, 1) ecb(CASEMATE_ARGUMENT EcbArgument passed) {
  const EcbArgument& argument = target::in_place(passed);
  constexpr u32 count = Tuned::blocks;
  const Rounds<Layout, Way> rounds(argument.schedule);

  // Groups take their turns across the grid, so that a short input spreads over all of it.
  const u64 group = u64{threadIdx.x} / group_lanes * gridDim.x + blockIdx.x;
  const u64 step = u64{gridDim.x} * Tuned::threads * count * sizeof(Block);
  const u64 size = argument.blocks * sizeof(Block);
  constexpr u64 row_bytes = group_lanes * sizeof(Block);
  u64 offset = group * count * row_bytes + threadIdx.x % group_lanes * sizeof(Block);

  for (; offset < size; offset += step) {
    std::array<Block, count> states{};
    CASEMATE_UNROLL
    for (u32 i = 0; i < count; ++i) {
      if (offset + i * row_bytes < size) states[i] = load(argument.in + offset + i * row_bytes);
    }
    rounds.apply(states);
    CASEMATE_UNROLL
    for (u32 i = 0; i < count; ++i) {
      if (offset + i * row_bytes < size) store(argument.out + offset + i * row_bytes, states[i]);
    }
  }
}

}  // namespace casemate::kernels::CASEMATE_TARGET
