// XOR with a caller's keystream, as in "CryptoGraphics: Secret Key Cryptography Using Graphics
// Cards".
#pragma once

#include "kernels/arguments.hpp"
#include "kernels/memory.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

// A thread for each block.
template <u32 Threads>
__global__ void __launch_bounds__(Threads) xor_keystream(CASEMATE_ARGUMENT XorArgument argument) {
  const Piece keystream{argument.keystream, nullptr, argument.text.size, 0};
  const u64 step = u64{gridDim.x} * Threads * sizeof(Block);
  u64 offset = (u64{blockIdx.x} * Threads + threadIdx.x) * sizeof(Block);
  for (; offset < argument.text.size; offset += step) {
    store_at(argument.text, offset, load_at(argument.text, offset) ^ load_at(keystream, offset));
  }
}

}  // namespace casemate::kernels::CASEMATE_TARGET
