// How many threads a kernel's block has, and how many AES blocks each thread takes at once.
// One block runs on each multiprocessor, so a thread has 65,536 / threads registers.
#pragma once

#include "kernels/ghash.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

template <u32 Threads, u32 Blocks>
struct Tuning {
  // On the CPU a thread is a fiber, and more of them only cost time.
  static constexpr u32 threads = target::on_cpu ? 256 : Threads;
  static constexpr u32 blocks = Blocks;
};

#ifndef ECB
#define ECB 1024, 2
#endif
#ifndef CTR
#define CTR 512, 4
#endif
#ifndef SEAL
#define SEAL 384, 2
#endif
#ifndef HASH
#define HASH 512, 2
#endif
#define ISEAL 512, 2
using EcbTuning = Tuning<ECB>;
using CtrTuning = Tuning<CTR>;

template <class Stride>
using SealTuning =
    std::conditional_t<std::is_same_v<Stride, MatrixStride>, Tuning<SEAL>, Tuning<ISEAL>>;

using HashTuning = Tuning<HASH>;

constexpr u32 edge_threads = target::on_cpu ? 64 : 256;

}  // namespace casemate::kernels::CASEMATE_TARGET
