// The kernel that copies out what a layout scatters and gathers. It runs as one block.
#pragma once

#include "kernels/arguments.hpp"
#include "kernels/layouts.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

template <class Layout>
__global__ void inspect(CASEMATE_ARGUMENT InspectArgument argument) {
  constexpr u32 lanes = InspectArgument::lanes;
  const Layout layout = argument.direction == Direction::encrypt
                            ? share_table<Layout, Direction::encrypt>()
                            : share_table<Layout, Direction::decrypt>();
  const u8* image = target::shared_memory();
  for (u32 i = threadIdx.x; i < Layout::image_bytes; i += lanes) argument.image[i] = image[i];

  for (u32 index = 0; index < 256; ++index) {
    const u32 column = each_byte(index);
    const Block rows{layout.template gather<0>(column), layout.template gather<1>(column),
                     layout.template gather<2>(column), layout.template gather<3>(column)};
    CASEMATE_UNROLL
    for (u32 row = 0; row < 4; ++row) {
      argument.gathered[(row * 256 + index) * lanes + threadIdx.x] = rows[row];
    }
  }
}

}  // namespace casemate::kernels::CASEMATE_TARGET
