// Brings a text to the kernels, wherever it lies.
#pragma once

#include <functional>

#include "cipher/bytes.hpp"
#include "platform/gpu.hpp"

namespace casemate::cipher {

// Where launches go, and how much of the GPU each may take.
struct Queue {
  platform::Stream stream;
  unsigned multiprocessors;
};

// Part of a text, at addresses that kernels can reach. The offset is a whole number of blocks.
struct Chunk {
  std::uint64_t offset;
  const std::uint8_t* in;
  std::uint8_t* out;
  std::size_t size;
  Queue queue;
};

// An empty buffer counts as GPU memory, since nothing has to be moved.
bool on_gpu(platform::Gpu& gpu, Bytes bytes);

Queue whole_gpu(platform::Gpu& gpu, platform::Stream stream);

bool is_one_chunk(platform::Gpu& gpu, Bytes in, const std::uint8_t* out);

// Has `launch` queue the work for each chunk of a text. `out` is null if there is no output.
//
// A text in GPU memory is one chunk on `stream`, and the result is true: it may not have run yet.
// Host memory passes through a bounded amount of pinned memory, on several threads and in no
// fixed order, and is done on return. A chunk that has run reaches the host only if `deliver`
// agrees.
bool for_each_chunk(
    platform::Gpu& gpu, Bytes in, std::uint8_t* out, platform::Stream stream,
    const std::function<void(const Chunk&)>& launch,
    const std::function<bool()>& deliver = [] { return true; });

}  // namespace casemate::cipher
