// The CPU back end must be as strict as a GPU, or kernels that pass on it prove little.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "platform/kernel.hpp"

namespace casemate::platform::cpu {
namespace {

constexpr unsigned threads = 128;
using Results = std::vector<std::uint32_t>;

template <void (*Kernel)(std::uint32_t*)>
Results run(unsigned wave_size, unsigned blocks = 1) {
  Properties properties = open(Backend::cpu).properties();
  properties.wave_size = wave_size;
  Results results(std::size_t{blocks} * threads);
  std::uint32_t* const argument = results.data();
  open_as(properties)
      .launch({entry<std::uint32_t*, Kernel>(), blocks, threads, threads * sizeof(std::uint32_t)},
              static_cast<const void*>(&argument), nullptr);
  return results;
}

__global__ void reverse(std::uint32_t* results) {
  auto* shared = reinterpret_cast<std::uint32_t*>(shared_memory());
  shared[threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x;
  __syncthreads();
  results[(gridDim.x - 1 - blockIdx.x) * threads + threadIdx.x] = shared[threads - 1 - threadIdx.x];
}

TEST(CpuLanes, ABarrierWaitsForTheWholeBlock) {
  Results expected(std::size_t{3} * threads);
  std::iota(expected.rbegin(), expected.rend(), 0);
  EXPECT_EQ(run<reverse>(32, 3), expected);
}

__global__ void sum_group(std::uint32_t* results) {
  std::uint32_t sum = threadIdx.x;
  for (unsigned distance = 1; distance < group_lanes; distance *= 2) {
    sum += shuffle(sum, threadIdx.x % group_lanes ^ distance);
  }
  results[threadIdx.x] = sum;
}

TEST(CpuLanes, ShufflesStayInTheirGroupAtBothWaveSizes) {
  for (const unsigned wave_size : {32, 64}) {
    const Results sums = run<sum_group>(wave_size);
    for (unsigned thread = 0; thread < threads; ++thread) {
      EXPECT_EQ(sums[thread], thread / 32 * 1024 + 496);
    }
  }
}

// Sound when each group is a wave, but not when the two are halves of one.
__global__ void diverge(std::uint32_t* results) {
  if (threadIdx.x < group_lanes) results[threadIdx.x] = shuffle(threadIdx.x, 7);
  __syncthreads();
}

TEST(CpuLanes, AWaveThatDivergesAtAShuffleIsAnError) {
  EXPECT_EQ(run<diverge>(32)[0], 7);
  EXPECT_THROW(run<diverge>(64), Error);
}

TEST(CpuLanes, AnObliviousLookUpFindsEveryEntry) {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t i = 0; i < table.size(); ++i) table[i] = (i + 1) * 0x9E3779B9;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(table.data());
  for (std::uint32_t i = 0; i < table.size(); ++i) {
    EXPECT_EQ((look_up<std::uint32_t, 256>(bytes, i)), table[i]);
    EXPECT_EQ((look_up<std::uint8_t, 128>(bytes, i % 128)), bytes[i % 128]);
  }
}

}  // namespace
}  // namespace casemate::platform::cpu
