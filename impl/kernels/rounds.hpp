// The whole cipher. A thread takes several blocks through together, so that their reads overlap.
#pragma once

#include "kernels/round.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

template <class Layout, Direction Way>
class Rounds {
 public:
  // The schedule may lie in registers only if the layout is not sliced.
  CASEMATE_INLINE Rounds(const Layout& layout, const Schedule& schedule)
      : layout_(layout), schedule_(schedule) {}

  // Shares the table first, so the whole block of threads must call it.
  CASEMATE_INLINE explicit Rounds(const Schedule& schedule)
      : Rounds(share_table<Layout, Way>(), schedule) {}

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
    if constexpr (Layout::sliced) {
      run(states, First, schedule_.rounds);
    } else {
      run(states, First, 10);
      if (schedule_.rounds > 10) {
        run(states, 10, 12);
        if (schedule_.rounds > 12) run(states, 12, 14);
      }
    }
    CASEMATE_UNROLL
    for (Block& state : states) state = last_round<Way>(layout_, state, schedule_.last_key);
  }

 private:
  // A sliced layout's rounds are too long to write out.
  template <std::size_t N>
  CASEMATE_INLINE void run(std::array<Block, N>& states, u32 first, u32 end) const {
    if constexpr (Layout::sliced) {
      CASEMATE_NO_UNROLL
      for (u32 number = first; number < end; ++number) round(states, schedule_.keys[number]);
    } else {
      CASEMATE_UNROLL
      for (u32 number = first; number < end; ++number) round(states, schedule_.keys[number]);
    }
  }

  template <std::size_t N>
  CASEMATE_INLINE void round(std::array<Block, N>& states, const Block& key) const {
    CASEMATE_UNROLL
    for (Block& state : states) {
      // A sliced layout gives a byte for a quarter of the reads that a word takes.
      if constexpr (Layout::sliced && Way == Direction::encrypt) {
        state = sbox_round(layout_, state, key);
      } else {
        state = table_round<Way>(layout_, state, key);
      }
    }
  }

  Layout layout_;
  const Schedule& schedule_;
};

}  // namespace casemate::kernels::CASEMATE_TARGET
