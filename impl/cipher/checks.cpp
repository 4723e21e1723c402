#include "cipher/checks.hpp"

#include <string>

#include "platform/error.hpp"

namespace casemate::cipher {

void check_buffer(Bytes bytes, const char* what, std::uint64_t limit) {
  if (bytes.size > limit) {
    throw Error(Cause::too_long, std::string(what) + " has " + std::to_string(bytes.size) +
                                     " bytes, and the limit is " + std::to_string(limit));
  }
  if (bytes.data == nullptr && bytes.size != 0) {
    throw Error(Cause::bad_argument, std::string(what) + " is a null pointer");
  }
}

void check_on_host(platform::Gpu& gpu, Bytes bytes, const char* what) {
  check_buffer(bytes, what, bytes.size);
  if (gpu.locate(bytes.data) != platform::Memory::host) {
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
