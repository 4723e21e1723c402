// The modes in which each block waits for the one before: CBC encryption and OFB.
#pragma once

#include "kernels/arguments.hpp"
#include "kernels/rounds.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

// One thread takes a text, moving the chain on (SP 800-38A, sections 6.2 and 6.4). It reads N
// blocks at a time, a step ahead, to hide the memory's delay.
template <u32 N, class Layout>
CASEMATE_INLINE void take_chain(const Rounds<Layout, Direction::encrypt>& rounds, Mode mode,
                                const Piece& text, Block& chain) {
  using Blocks = std::array<Block, N>;
  const auto read = [&text](u64 start) {
    Blocks blocks{};
    CASEMATE_UNROLL
    for (u32 i = 0; i < N; ++i) blocks[i] = load_at(text, start + i * sizeof(Block));
    return blocks;
  };
  const u32 cbc = mode == Mode::cbc ? ~0U : 0;
  Blocks ahead = read(0);
  CASEMATE_NO_UNROLL
  for (u64 start = 0; start < text.size; start += sizeof(Blocks)) {
    Blocks blocks = ahead;
    ahead = read(start + sizeof(Blocks));
    // The blocks shift through the array, so that the cipher's code appears once.
    CASEMATE_NO_UNROLL
    for (u32 n = 0; n < N; ++n) {
      const Block in = blocks[0];
      if (start + n * sizeof(Block) < text.size) chain = rounds.apply(chain ^ select(cbc, in, {}));
      CASEMATE_UNROLL
      for (u32 i = 1; i < N; ++i) blocks[i - 1] = blocks[i];
      blocks[N - 1] = chain ^ select(cbc, {}, in);
    }
    CASEMATE_UNROLL
    for (u32 i = 0; i < N; ++i) store_at(text, start + i * sizeof(Block), blocks[i]);
  }
}

// One message. All but one thread only help to share the table.
template <class Layout, class Tuned>
__global__ void __launch_bounds__(Tuned::threads, 1) chain(CASEMATE_ARGUMENT ChainArgument passed) {
  const ChainArgument& argument = target::in_place(passed);
  const Link& link = argument.link;
  const Rounds<Layout, Direction::encrypt> rounds(argument.schedule);
  if (threadIdx.x != 0) return;

  Block state = link.resumes ? target::load_aligned(link.carried) : link.iv;
  take_chain<Tuned::blocks>(rounds, link.mode, link.text, state);
  // OFB's state is keystream, so it is left behind only for a launch that will take it up.
  if (link.carried != nullptr) {
    target::store_aligned(link.carried, link.continues ? state : Block{});
  }
}

}  // namespace casemate::kernels::CASEMATE_TARGET
