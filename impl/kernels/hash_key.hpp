// The kernel that derives a key's HashKey. It runs as one block.
#pragma once

#include "kernels/ghash.hpp"
#include "kernels/rounds.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

constexpr u32 hash_key_threads = HashKey::digits * HashKey::radix;
constexpr u32 matrix_rows = MatrixStride::quad_lanes * 128;
constexpr u32 hash_key_shared_bytes = matrix_rows * sizeof(Block);

// Row 128t + k is what bit k of lane t's sum adds to the product.
CASEMATE_INLINE void make_matrix(HashKey& key) {
  auto* rows = reinterpret_cast<Block*>(target::shared_memory());
  for (u32 row = threadIdx.x; row < matrix_rows; row += hash_key_threads) {
    Block unit{};
    CASEMATE_UNROLL
    for (u32 i = 0; i < 4; ++i) unit[i] = row % 128 / 32 == i ? 1U << row % 32 : 0;
    rows[row] = times_power(unit, key, span_blocks - row / 128);
  }
  __syncthreads();

  for (u32 n = threadIdx.x; n < HashKey::matrix_tiles * group_lanes * 4; n += hash_key_threads) {
    const u32 word = n % 4;
    const u32 lane = n / 4 % group_lanes;
    const u32 tile = n / 4 / group_lanes;
    const u32 bit = MatrixStride::product_bit(tile, lane / MatrixStride::quad_lanes);
    const u32 first_row = lane % MatrixStride::quad_lanes * 128 + word * 32;
    u32 column = 0;
    for (u32 k = 0; k < 32; ++k) {
      const u32 turned = (k + n) % 32;  // spreads a wave's reads over the banks
      column |= (rows[first_row + turned][bit / 32] >> bit % 32 & 1) << turned;
    }
    key.matrix[tile][lane][word] = column;
  }
  __syncthreads();

  // The next kernel to get this shared memory may be someone else's.
  for (u32 row = threadIdx.x; row < matrix_rows; row += hash_key_threads) {
    volatile u32* words = rows[row].data();
    for (u32 i = 0; i < 4; ++i) words[i] = 0;
  }
}

__global__ void __launch_bounds__(hash_key_threads)
    make_hash_key(CASEMATE_ARGUMENT HashKeyArgument passed) {  // NOLINT(misc-definitions-in-*)
  const HashKeyArgument& argument = target::in_place(passed);
  HashKey& key = *argument.key;
  const Rounds<Sg4, Direction::encrypt> rounds(argument.schedule);
  if (threadIdx.x == 0) key.powers[0][1] = rounds.apply(Block{});
  __syncthreads();
  Block base = key.powers[0][1];
  __syncthreads();

  const u32 digit = threadIdx.x / HashKey::radix;
  const u32 n = threadIdx.x % HashKey::radix;
  CASEMATE_NO_UNROLL
  for (u32 i = 0; i < digit * HashKey::digit_bits; ++i) base = square(base);
  Block power = n % 2 == 1 ? base : field_one();
  CASEMATE_NO_UNROLL
  for (u32 bit = 1; bit < HashKey::digit_bits; ++bit) {
    base = square(base);
    if ((n >> bit & 1) == 1) power = multiply(power, base);
  }
  key.powers[digit][n] = power;
  __syncthreads();

  if (argument.with_matrix) make_matrix(key);
}

}  // namespace casemate::kernels::CASEMATE_TARGET
