// What code that runs both on the host and in kernels needs from a compiler.
#pragma once

#include <cstdint>

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define CASEMATE_UNROLL _Pragma("unroll")
#define CASEMATE_NO_UNROLL _Pragma("unroll 1")
#else
#define CASEMATE_UNROLL
#define CASEMATE_NO_UNROLL
#endif

namespace casemate::platform {

// It is constexpr so that both sides may call it.
constexpr std::uint32_t swap_bytes(std::uint32_t word) {
#if defined(__CUDA_ARCH__)
  if (!__builtin_is_constant_evaluated()) return __byte_perm(word, 0, 0x0123);
  return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
#else
  return __builtin_bswap32(word);
#endif
}

}  // namespace casemate::platform
