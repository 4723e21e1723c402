// Brings a text to the kernels, wherever it lies.
#pragma once

#include <functional>
#include <initializer_list>

#include "cipher/bytes.hpp"
#include "platform/gpu.hpp"

namespace casemate::cipher {

// Every chunk starts at a multiple of this.
constexpr std::size_t min_chunk_bytes = std::size_t{256} << 10;

// Where launches go, and how much of the GPU each may take.
struct Queue {
  platform::Stream stream;
  unsigned multiprocessors;
};

// Part of a text, at addresses that kernels can reach.
struct Chunk {
  std::uint64_t offset;
  const std::uint8_t* in;
  std::uint8_t* out;
  std::size_t size;
  Queue queue;
  const std::uint8_t* keystream;
};

struct Text {
  Bytes in;
  std::uint8_t* out = nullptr;              // null if there is no output
  const std::uint8_t* keystream = nullptr;  // a second input of the same size, if not null
  bool in_order = false;                    // each chunk must run after the one before
  // If set, the text must fit one chunk, which reaches the host only if this agrees.
  std::function<bool()> deliver = nullptr;
};

// An empty buffer counts as GPU memory, since nothing has to be moved.
bool on_gpu(platform::Gpu& gpu, Bytes bytes);

// A call with a text or result in host memory starts here, before it reads its IV or anything
// else: the stream's earlier work may be what writes them.
void wait_if_any_on_host(platform::Gpu& gpu, std::initializer_list<Bytes> buffers,
                         platform::Stream stream);

Queue whole_gpu(platform::Gpu& gpu, platform::Stream stream);

bool fits_one_chunk(platform::Gpu& gpu, Bytes in, const std::uint8_t* out);

// Has `launch` queue the work for each chunk of a text.
//
// A text in GPU memory is one chunk on `stream`, and the result is true: it may not have run yet.
// Host memory passes through a bounded amount of pinned memory, on several threads, and is done on
// return.
bool for_each_chunk(platform::Gpu& gpu, const Text& text, platform::Stream stream,
                    const std::function<void(const Chunk&)>& launch);

// Like Gpu::copy, but several times as fast for long pageable memory, and done on return.
void copy_and_wait(platform::Gpu& gpu, std::uint8_t* to, Bytes from, platform::Stream stream);

}  // namespace casemate::cipher
