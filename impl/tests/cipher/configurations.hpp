// The configuration of each kind of GPU, on whichever back end runs the tests.
#pragma once

#include "support.hpp"

namespace casemate::cipher::testing {

struct Configuration {
  const char* name;
  unsigned banks;
  std::size_t shared_kib;
  unsigned wave_size;
  bool bit_matrix;
  const char* tables;
  const char* shape;
};

inline void PrintTo(const Configuration& configuration, std::ostream* out) {
  *out << configuration.name;
}

inline const std::vector<Configuration> banked_configurations{
    {"sm_90", 32, 227, 32, true, "banked", "banked-32x4"},
    {"sm_86", 32, 99, 32, true, "banked", "banked-32x2"},
    {"gfx90a", 32, 64, 64, false, "banked", "banked-32x2"},
    {"gfx950", 64, 160, 64, false, "banked", "banked-64x1"},
    {"unknown", 0, 64, 32, false, "banked", "banked-64x1"},
};

inline const std::vector<Configuration> sliced_configurations{
    {"sg4", 32, 48, 32, false, "sg4", "sg4"},
    {"sg2", 32, 48, 64, false, "sg2", "sg2"},
    {"sg1", 32, 48, 32, false, "sg1", "sg1"},
};

constexpr std::size_t kib = 1024;

class Configured : public ::testing::TestWithParam<Configuration> {
 protected:
  // Few multiprocessors give each team a long run of spans.
  static Gpu& configured(unsigned multiprocessors = 3) {
    platform::Properties properties = platform::open().properties();
    const bool simulated = properties.backend == platform::Backend::cpu;
    properties.multiprocessors = multiprocessors;
    properties.banks = GetParam().banks;
    properties.shared_bytes = std::min(properties.shared_bytes, GetParam().shared_kib * kib);
    properties.bit_matrix = GetParam().bit_matrix && (simulated || properties.bit_matrix);
    if (simulated) properties.wave_size = GetParam().wave_size;
    return platform::open_as(properties);
  }
};

}  // namespace casemate::cipher::testing
