// The C API's buffers and modes, as the ciphers take them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "api/boundary.hpp"
#include "casemate/cipher.h"
#include "cipher/bytes.hpp"

namespace casemate::api {

inline cipher::Bytes bytes(const void* data, std::size_t size) {
  return {static_cast<const std::uint8_t*>(data), size};
}

// A buffer of `size` bytes, once it is known to have room for `needed`.
inline std::uint8_t* output(void* data, std::size_t size, std::size_t needed,
                            const char* name = "the output") {
  if (size < needed) {
    throw Refusal(CASEMATE_SHORT_OUTPUT, std::string(name) + " has " + std::to_string(size) +
                                             " bytes, but needs " + std::to_string(needed));
  }
  return static_cast<std::uint8_t*>(data);
}

inline cipher::Mode mode_of(casemate_mode mode) {
  switch (mode) {
    case CASEMATE_ECB:
      return cipher::Mode::ecb;
    case CASEMATE_CBC:
      return cipher::Mode::cbc;
    case CASEMATE_CTR:
      return cipher::Mode::ctr;
    case CASEMATE_OFB:
      return cipher::Mode::ofb;
  }
  throw Error(Cause::bad_argument, std::to_string(mode) + " is no casemate_mode");
}

}  // namespace casemate::api
