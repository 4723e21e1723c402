#include "cipher/checks.hpp"

#include <array>
#include <string>

#include "cipher/gcm.hpp"

namespace casemate::cipher {

namespace {

std::string name(Mode mode) {
  constexpr std::array names{"ECB", "CBC", "CTR", "OFB"};
  return names.at(static_cast<std::size_t>(mode));
}

}  // namespace

void check_key_size(std::size_t size) {
  if (size != 16 && size != 24 && size != 32) {
    throw Error(Cause::bad_key_length,
                "an AES key has 16, 24 or 32 bytes, not " + std::to_string(size));
  }
}

void check_iv_size(Mode mode, std::size_t size) {
  if (mode == Mode::ecb && size != 0) throw Error(Cause::bad_iv_length, "ECB takes no IV");
  if (mode != Mode::ecb && size != block_bytes) {
    throw Error(Cause::bad_iv_length,
                "the IV of " + name(mode) + " has 16 bytes, not " + std::to_string(size));
  }
}

void check_gcm_iv_size(std::size_t size) {
  if (size == 0 || size > max_gcm_iv_bytes) {
    throw Error(Cause::bad_iv_length, "a GCM IV (nonce) has 1 to " +
                                          std::to_string(max_gcm_iv_bytes) + " bytes, not " +
                                          std::to_string(size));
  }
}

void check_whole_blocks(Mode mode, std::uint64_t size) {
  if ((mode == Mode::ecb || mode == Mode::cbc) && size % block_bytes != 0) {
    throw Error(Cause::partial_block, name(mode) + " takes whole 16-byte blocks, and " +
                                          std::to_string(size) + " bytes end in a partial block");
  }
}

void check_size(std::uint64_t size, const char* what, std::uint64_t limit) {
  if (size > limit) {
    throw Error(Cause::too_long, std::string(what) + " has " + std::to_string(size) +
                                     " bytes, and the limit is " + std::to_string(limit));
  }
}

void check_buffer(Bytes bytes, const char* what, std::uint64_t limit) {
  check_size(bytes.size, what, limit);
  if (bytes.data == nullptr && bytes.size != 0) {
    throw Error(Cause::bad_argument, std::string(what) + " is a null pointer");
  }
}

void check_on_host(platform::Gpu& gpu, Bytes bytes, const char* what) {
  check_buffer(bytes, what, bytes.size);
  if (bytes.size != 0 && gpu.locate(bytes.data) != platform::Memory::host) {
    throw Error(Cause::bad_argument, std::string(what) + " must lie in host memory");
  }
}

void check_apart(Bytes a, Bytes b, const char* what) {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a.data);
  const auto b_start = reinterpret_cast<std::uintptr_t>(b.data);
  if (a.size != 0 && b.size != 0 && a_start < b_start + b.size && b_start < a_start + a.size) {
    throw Error(Cause::overlap, what);
  }
}

void check_text(Bytes in, const std::uint8_t* out, std::uint64_t limit) {
  check_buffer(in, "the input", limit);
  check_buffer({out, in.size}, "the output", limit);
  if (in.data != out) {
    check_apart(in, {out, in.size},
                "the output overlaps the input: it must be the same buffer, or clear of it");
  }
}

}  // namespace casemate::cipher
