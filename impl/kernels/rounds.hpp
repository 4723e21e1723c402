// AES's rounds, written once over a table layout. Decryption is FIPS 197's equivalent inverse
// cipher. A thread takes several blocks through together, so that their reads overlap.
#pragma once

#include "kernels/layouts.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

template <class Layout, Direction Way>
class Rounds {
 public:
  // The whole block of threads must construct it.
  CASEMATE_INLINE explicit Rounds(const Schedule& schedule)
      : layout_(share_table<Layout, Way>()), schedule_(schedule) {}

  template <std::size_t N>
  CASEMATE_INLINE void apply(std::array<Block, N>& states) const {
    CASEMATE_UNROLL
    for (Block& state : states) state = state ^ schedule_.keys[0];
    finish_from<1>(states);
  }

  [[nodiscard]] CASEMATE_INLINE Block apply(const Block& block) const {
    std::array<Block, 1> states{block};
    apply(states);
    return states[0];
  }

  // The state after round 2.
  [[nodiscard]] CASEMATE_INLINE Block mid(const Block& block) const {
    std::array<Block, 1> states{block ^ schedule_.keys[0]};
    run(states, 1, 3);
    return states[0];
  }

  template <u32 First, std::size_t N>
  CASEMATE_INLINE void finish_from(std::array<Block, N>& states) const {
    if constexpr (Layout::unrolled) {
      run(states, First, 10);
      if (schedule_.rounds > 10) {
        run(states, 10, 12);
        if (schedule_.rounds > 12) run(states, 12, 14);
      }
    } else {
      run(states, First, schedule_.rounds);
    }
    CASEMATE_UNROLL
    for (Block& state : states) state = last_round(state);
  }

 private:
  template <std::size_t N>
  CASEMATE_INLINE void run(std::array<Block, N>& states, u32 first, u32 end) const {
    if constexpr (Layout::unrolled) {
      CASEMATE_UNROLL
      for (u32 number = first; number < end; ++number) round(states, schedule_.keys[number]);
    } else {
      CASEMATE_NO_UNROLL
      for (u32 number = first; number < end; ++number) round(states, schedule_.keys[number]);
    }
  }

  // What each row adds to a column, after ShiftRows or its inverse.
  template <u32 Bytes>
  [[nodiscard]] CASEMATE_INLINE Block terms(const Block& state, u32 column) const {
    constexpr u32 step = Way == Direction::encrypt ? 1 : 3;
    return {layout_.template gather<0, Bytes>(state[column]),
            layout_.template gather<1, Bytes>(state[(column + step) % 4]),
            layout_.template gather<2, Bytes>(state[(column + 2 * step) % 4]),
            layout_.template gather<3, Bytes>(state[(column + 3 * step) % 4])};
  }

  template <std::size_t N>
  CASEMATE_INLINE void round(std::array<Block, N>& states, const Block& key) const {
    CASEMATE_UNROLL
    for (Block& state : states) {
      Block next{};
      CASEMATE_UNROLL
      for (u32 column = 0; column < 4; ++column) {
        const Block t = terms<0xF>(state, column);
        next[column] = (t[0] ^ t[1] ^ key[column]) ^ (t[2] ^ t[3]);
      }
      state = next;
    }
  }

  // The S-boxes need no tables of their own: S[x] is byte 1 of Te[x], and since 14, 9, 13 and 11
  // sum to 1, InvS[x] is the sum of the bytes of Td[x].
  [[nodiscard]] CASEMATE_INLINE Block last_round(const Block& state) const {
    using target::permute;
    Block next{};
    CASEMATE_UNROLL
    for (u32 column = 0; column < 4; ++column) {
      if constexpr (Way == Direction::encrypt) {
        const Block t = terms<0x2>(state, column);
        next[column] =
            permute<0, 1, 4, 5>(permute<1, 6, 0, 0>(t[0], t[1]), permute<3, 4, 0, 0>(t[2], t[3]));
      } else {
        const Block t = terms<0xF>(state, column);
        const u32 upper = permute<0, 1, 4, 5>(t[0], t[1]) ^ permute<2, 3, 6, 7>(t[0], t[1]);
        const u32 lower = permute<0, 1, 4, 5>(t[2], t[3]) ^ permute<2, 3, 6, 7>(t[2], t[3]);
        next[column] = permute<0, 2, 4, 6>(upper, lower) ^ permute<1, 3, 5, 7>(upper, lower);
      }
    }
    return next ^ schedule_.last_key;
  }

  Layout layout_;
  const Schedule& schedule_;
};

}  // namespace casemate::kernels::CASEMATE_TARGET
