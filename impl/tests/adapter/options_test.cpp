#include "adapter/options.hpp"

#include <gtest/gtest.h>

namespace casemate::adapter {
namespace {

using platform::Backend;

platform::Properties hardware(Backend backend) {
  platform::Properties properties{};
  properties.backend = backend;
  properties.multiprocessors = 8;
  properties.wave_size = 32;
  properties.banks = 32;
  properties.shared_bytes = std::size_t{100} << 10;
  return properties;
}

TEST(AdapterOptions, EachSetsItsProperty) {
  const platform::Properties changed =
      apply_options(hardware(Backend::cpu), {"--wave-size", "64", "--banks", "0", "--shared-kib",
                                             "64", "--bit-matrix", "1", "--multiprocessors", "9"});
  EXPECT_EQ(changed.wave_size, 64U);
  EXPECT_EQ(changed.banks, 0U);
  EXPECT_EQ(changed.shared_bytes, 65536U);
  EXPECT_TRUE(changed.bit_matrix);
  EXPECT_EQ(changed.multiprocessors, 9U);
}

TEST(AdapterOptions, ARealGpuCannotClaimWhatItLacks) {
  const platform::Properties real = hardware(Backend::cuda);
  EXPECT_THROW(apply_options(real, {"--wave-size", "64"}), Error);
  EXPECT_THROW(apply_options(real, {"--shared-kib", "101"}), Error);
  EXPECT_THROW(apply_options(real, {"--bit-matrix", "1"}), Error);
  EXPECT_THROW(apply_options(real, {"--multiprocessors", "9"}), Error);
  EXPECT_NO_THROW(apply_options(real, {"--wave-size", "32", "--shared-kib", "100", "--bit-matrix",
                                       "0", "--multiprocessors", "8"}));
}

}  // namespace
}  // namespace casemate::adapter
