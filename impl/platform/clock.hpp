// Times a few instructions inside a kernel.
#pragma once

#include "platform/kernel.hpp"

#if defined(CASEMATE_ON_CPU)
#include <chrono>
#endif

namespace casemate::platform::CASEMATE_TARGET {

// The multiprocessor's cycles, or on the CPU nanoseconds. It wraps.
CASEMATE_INLINE std::uint32_t read_clock() {
#if defined(__HIP__)
  return __builtin_readcyclecounter();
#elif defined(__CUDACC__)
  std::uint32_t cycles;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles) : : "memory");
  return cycles;
#else
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
#endif
}

struct Timed {
  std::uint32_t result;
  std::uint32_t ticks;
};

// A GPU reads its clock without waiting for earlier loads, and a compiler moves loads freely. So
// each step here depends on the one before, through a `zero` that is known only at run time.
template <class Function>
CASEMATE_INLINE Timed timed(const Function& function, std::uint32_t input, std::uint32_t zero) {
  const auto clock_after = [zero](std::uint32_t word) {
    return (word & zero) == 0 ? read_clock() : 0;
  };
  const std::uint32_t start = clock_after(input);
  const std::uint32_t result = function(input ^ (start & zero));
  return {result, clock_after(result) - start};
}

}  // namespace casemate::platform::CASEMATE_TARGET
