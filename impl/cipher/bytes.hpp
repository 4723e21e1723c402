// What the ciphers' calls have in common.
//
// Every buffer may lie in host or GPU memory, at any alignment, and may be null if it is empty.
// An output is its input exactly, or clear of it. A call whose text and results all lie in GPU
// memory is queued on `stream` and may return before it has run; it has read its host inputs by
// then. Any other call runs after the stream's earlier work and returns when it is done.
// Calls are thread-safe, also on one object. A refused call has written nothing. One that runs out
// of memory, or whose GPU fails, may have written part of its output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/modes.hpp"

namespace casemate::cipher {

constexpr std::size_t block_bytes = 16;
constexpr std::size_t tag_bytes = 16;

struct Bytes {
  const std::uint8_t* data = nullptr;
  std::size_t size = 0;
};

using kernels::Direction;
using kernels::Mode;

}  // namespace casemate::cipher
