#include "cipher/aes.hpp"

#include <algorithm>
#include <cstring>

#include "cipher/checks.hpp"
#include "cipher/keyed_kernels.hpp"

namespace casemate::cipher {
namespace {

// SP 800-38A, appendix B.1, with m = 128.
kernels::Block advance(kernels::Block counter, std::uint64_t blocks) {
  for (auto word = counter.rbegin(); word != counter.rend(); ++word) {
    blocks += kernels::swap_bytes(*word);
    *word = kernels::swap_bytes(static_cast<std::uint32_t>(blocks));
    blocks >>= 32;
  }
  return counter;
}

}  // namespace

struct Aes::State : KeyedKernels {
  using KeyedKernels::KeyedKernels;
};

Aes::Aes(platform::Gpu& gpu, Bytes key, std::string_view tables)
    : state_(std::make_unique<State>(gpu, key, tables)) {}

Aes::~Aes() = default;

void Aes::ecb(Direction direction, Bytes in, std::uint8_t* out, platform::Stream stream) const {
  if (in.size % block_bytes != 0) {
    throw Error(Cause::partial_block, "ECB takes whole 16-byte blocks, and " +
                                          std::to_string(in.size) +
                                          " bytes end in a partial block");
  }
  check_text(in, out);
  for_each_chunk(state_->gpu(), in, out, stream,
                 [&](const Chunk& chunk) { state_->ecb(direction, chunk); });
}

void Aes::ctr(Bytes iv, Bytes in, std::uint8_t* out, platform::Stream stream) const {
  if (iv.size != block_bytes) {
    throw Error(Cause::bad_iv_length, "a CTR IV has 16 bytes, not " + std::to_string(iv.size));
  }
  check_on_host(state_->gpu(), iv, "the IV");
  check_text(in, out);
  kernels::Block first{};
  std::memcpy(first.data(), iv.data, iv.size);

  for_each_chunk(state_->gpu(), in, out, stream, [&](const Chunk& chunk) {
    // The kernels count in 32 bits, so a carry beyond them starts a new piece.
    for (std::uint64_t done = 0; done < chunk.size;) {
      const kernels::Block counter = advance(first, (chunk.offset + done) / block_bytes);
      const std::uint64_t before_carry = ((1ULL << 32) - kernels::count_of(counter)) * block_bytes;
      const std::uint64_t size = std::min(chunk.size - done, before_carry);
      const kernels::Piece text{chunk.in + done, chunk.out + done, size, 0};
      state_->run({text, {counter, nullptr, 0}, {}, nullptr}, {}, chunk.queue);
      done += size;
    }
  });
}

}  // namespace casemate::cipher
