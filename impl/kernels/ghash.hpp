// GHASH in parallel. It is the sum of each block times H^(1 + the blocks after it), so any thread
// may take any blocks and add its share to the accumulator.
//
// A span kernel keeps N sums in each thread, each standing at one block of the latest span.
// A stride moves them on by a span, ready for the next blocks: Horner's rule with a stride.
#pragma once

#include "kernels/arguments.hpp"
#include "kernels/field.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

// value * H^exponent. The exponent is public: it is a distance in the message.
CASEMATE_INLINE Block times_power(Block value, const HashKey& key, u64 exponent) {
  CASEMATE_NO_UNROLL
  for (u32 digit = 0; exponent != 0; ++digit, exponent >>= HashKey::digit_bits) {
    value = multiply(value, target::load_aligned(&key.powers[digit][exponent % HashKey::radix]));
  }
  return value;
}

// The whole wave must call it.
CASEMATE_INLINE void accumulate(Accumulator& accumulator, Block share) {
  const u32 lane = threadIdx.x % group_lanes;
  CASEMATE_UNROLL
  for (u32 distance = 1; distance < group_lanes; distance *= 2) {
    share = share ^ target::shuffle(share, lane ^ distance);
  }
  if (lane != 0) return;
  CASEMATE_UNROLL
  for (u32 i = 0; i < 4; ++i) atomicXor(&accumulator.sum[i], share[i]);
}

// For plain CTR.
struct NoStride {
  CASEMATE_INLINE explicit NoStride(const HashKey* /*key*/) {}

  template <std::size_t N>
  CASEMATE_INLINE void advance(std::array<Block, N>& /*sums*/) const {}
};

// Multiplies by H^256 with integer multiplications. Any GPU can.
class IntegerStride {
 public:
  CASEMATE_INLINE explicit IntegerStride(const HashKey* key)
      : power_(target::load_aligned(&key->powers[1][span_blocks / HashKey::radix])) {}

  template <std::size_t N>
  CASEMATE_INLINE void advance(std::array<Block, N>& sums) const {
    CASEMATE_UNROLL
    for (std::size_t i = 0; i < N; ++i) sums[i] = multiply(sums[i], power_);
  }

 private:
  Block power_;
};

// Multiplies on the tensor cores, which AES leaves idle. A product with a fixed element is linear
// over GF(2), so each of its bits is the parity of a count that a bit-matrix product gives.
//
// The four lanes of a quad stand at consecutive blocks. Their sums are one 512-bit row, which a
// 512 x 128 matrix takes to the sum of s[t] * H^(256 - t). That stands at the quad's first lane,
// and the other three start again from zero. The matrix stays in registers, and nothing is
// indexed by a secret.
class MatrixStride {
 public:
  static constexpr u32 quad_lanes = 4;

  // Which bit of the product is column `column` of tile `tile`. A lane gets two columns of each
  // tile, and packs them into one word.
  static constexpr u32 product_bit(u32 tile, u32 column) {
    return column / 2 * 32 + tile * 2 + column % 2;
  }

  CASEMATE_INLINE explicit MatrixStride(const HashKey* key) {
    CASEMATE_UNROLL
    for (u32 tile = 0; tile < HashKey::matrix_tiles; ++tile) {
      tiles_[tile] = target::load_aligned(&key->matrix[tile][threadIdx.x % group_lanes]);
    }
  }

  template <std::size_t N>
  CASEMATE_INLINE void advance(std::array<Block, N>& sums) const {
    static_assert(N % 2 == 0, "a product has two rows for each quad");
    CASEMATE_UNROLL
    for (std::size_t i = 0; i < N; i += 2) {
      const Block& a = sums[i];
      const Block& b = sums[i + 1];
      u32 a_word = 0;
      u32 b_word = 0;
      CASEMATE_UNROLL
      for (const Block& tile : tiles_) {
        Block counts{};
        target::add_bit_product(counts, {a[0], b[0], a[1], b[1]}, tile[0], tile[1]);
        target::add_bit_product(counts, {a[2], b[2], a[3], b[3]}, tile[2], tile[3]);
        a_word = target::shift_in(target::shift_in(a_word, counts[0]), counts[1]);
        b_word = target::shift_in(target::shift_in(b_word, counts[2]), counts[3]);
      }
      sums[i] = to_first_lane(a_word);
      sums[i + 1] = to_first_lane(b_word);
    }
  }

 private:
  CASEMATE_INLINE static Block to_first_lane(u32 word) {
    const u32 lane = threadIdx.x % group_lanes;
    const Block words{word, target::shuffle(word, lane ^ 1), target::shuffle(word, lane ^ 2),
                      target::shuffle(word, lane ^ 3)};
    return select(lane % quad_lanes == 0 ? ~0U : 0, words, {});
  }

  std::array<Block, HashKey::matrix_tiles> tiles_;
};

}  // namespace casemate::kernels::CASEMATE_TARGET
