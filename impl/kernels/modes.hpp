// Names that the host's interface and the kernels share.
#pragma once

#include <cstdint>

namespace casemate::kernels {

enum class Direction { encrypt, decrypt };

enum class Mode : std::uint32_t { ecb, cbc, ctr, ofb };

// Whether each block must wait for the one before.
constexpr bool is_serial(Mode mode, Direction direction) {
  return mode == Mode::ofb || (mode == Mode::cbc && direction == Direction::encrypt);
}

}  // namespace casemate::kernels
