// Runs as much of a checked batch as one launch takes.
#pragma once

#include "cipher/batch.hpp"
#include "kernels/catalog.hpp"

namespace casemate::cipher {

constexpr std::size_t max_slice_messages = std::size_t{1} << 17;

// How much of a batch's host memory is in GPU memory at once.
constexpr std::size_t window_bytes = std::size_t{64} << 20;

enum class Work { encrypt, decrypt, seal, open };

struct Sizes {
  const std::uint64_t* each = nullptr;  // null if they are all equal
  std::uint64_t longest = 0;

  std::uint64_t operator[](std::size_t i) const { return each == nullptr ? longest : each[i]; }
};

struct BatchPlan {
  platform::Gpu& gpu;
  const Batch& batch;
  const kernels::BatchKernels& kernels;
  Work work;
  Mode mode;
  std::uint8_t* tags;
  std::uint8_t* valid;
  platform::Stream stream;
  std::size_t key_bytes = 0;
  std::size_t iv_bytes = 0;
  Sizes text = {};
  Sizes aad = {};
  bool text_on_gpu = false;
  bool aad_on_gpu = false;

  [[nodiscard]] bool is_gcm() const { return work == Work::seal || work == Work::open; }

  [[nodiscard]] std::uint64_t staged_bytes(std::uint64_t text_bytes,
                                           std::uint64_t aad_bytes) const {
    return (text_on_gpu ? 0 : text_bytes) + (aad_on_gpu ? 0 : aad_bytes);
  }
};

struct Slice {
  std::size_t first;
  std::size_t count;
  std::uint64_t text_start;
  std::uint64_t text_bytes;
  std::uint64_t aad_start;
  std::uint64_t aad_bytes;
};

// A slice that does not fit a window is one message.
void run_slice(const BatchPlan& plan, const Slice& slice);

}  // namespace casemate::cipher
