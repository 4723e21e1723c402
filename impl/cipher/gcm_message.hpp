// One GCM message on its way through the kernels (SP 800-38D, section 7).
#pragma once

#include "cipher/keyed_kernels.hpp"
#include "cipher/scratch.hpp"

namespace casemate::cipher {

// It is used for one call of seal() or open(), after its checks and wait_if_any_on_host().
class GcmMessage {
 public:
  GcmMessage(const KeyedKernels& keyed, const kernels::HashKey* hash_key, Bytes iv,
             platform::Stream stream);

  // Whether the work may still be running.
  bool seal(Bytes aad, Bytes in, std::uint8_t* out, std::uint8_t* tag);

  // Whether the tag matched. If not, nothing was written.
  bool open(Bytes aad, Bytes in, const std::uint8_t* tag, std::uint8_t* out);

 private:
  kernels::Trailer trailer_for(kernels::Ending ending, Bytes aad, std::uint64_t text_bytes);
  [[nodiscard]] kernels::Counter counter_at(const Chunk& chunk) const;
  bool hash(Bytes in, std::uint8_t* out, std::uint64_t blocks_after,
            const kernels::Trailer& trailer);
  void end(bool queued);

  const KeyedKernels& keyed_;
  platform::Gpu& gpu_;
  platform::Stream stream_;
  Scratch scratch_;
  kernels::Hash hash_;
  kernels::Counter counter_{};
};

}  // namespace casemate::cipher
