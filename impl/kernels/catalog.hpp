// The kernels that a back end has, with how each is launched.
#pragma once

#include <string>
#include <vector>

#include "kernels/arguments.hpp"
#include "platform/gpu.hpp"

namespace casemate::kernels {

template <class Argument>
struct Kernel {
  const void* entry = nullptr;
  unsigned threads = 0;
  std::size_t shared_bytes = 0;
};

// A span kernel for each way to multiply in GHASH.
struct HashingKernels {
  Kernel<SpanArgument> integer;
  Kernel<SpanArgument> matrix;  // no entry if the back end never has Properties::bit_matrix
};

struct LayoutKernels {
  std::string name;
  unsigned banks;  // that the layout is made for, or 0 if it suits any number
  std::size_t image_bytes;
  Kernel<EcbArgument> ecb_encrypt;
  Kernel<EcbArgument> ecb_decrypt;
  Kernel<SpanArgument> ctr;
  HashingKernels seal;
  Kernel<EdgeArgument> edge;
  Kernel<InspectArgument> inspect;
};

struct Catalog {
  std::vector<LayoutKernels> layouts;  // fastest first
  HashingKernels hash;
  Kernel<HashKeyArgument> make_hash_key;
};

const Catalog& catalog(platform::Backend backend);

// kernels.hip defines these.
namespace cpu {
Catalog make_catalog();
}
namespace gpu {
Catalog make_catalog();
}

}  // namespace casemate::kernels
