// The checks that every call makes on its buffers.
#pragma once

#include "cipher/bytes.hpp"
#include "platform/gpu.hpp"

namespace casemate::cipher {

// More than any GPU or host holds, and few enough for the kernels' 32-bit counts of spans.
constexpr std::uint64_t max_text_bytes = 1ULL << 43;

void check_key_size(std::size_t size);
void check_iv_size(Mode mode, std::size_t size);
void check_gcm_iv_size(std::size_t size);
void check_whole_blocks(Mode mode, std::uint64_t size);

void check_size(std::uint64_t size, const char* what, std::uint64_t limit);

void check_buffer(Bytes bytes, const char* what, std::uint64_t limit);

void check_on_host(platform::Gpu& gpu, Bytes bytes, const char* what);

void check_apart(Bytes a, Bytes b, const char* what);

// An input, and an output of the same size that is either the input or clear of it.
void check_text(Bytes in, const std::uint8_t* out, std::uint64_t limit = max_text_bytes);

}  // namespace casemate::cipher
