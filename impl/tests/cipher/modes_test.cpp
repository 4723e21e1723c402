// Each mode against OpenSSL, in the configuration of each kind of GPU.
#include "support.hpp"

namespace casemate::cipher::testing {
namespace {

struct Configuration {
  const char* name;
  unsigned banks;
  std::size_t shared_kib;
  unsigned wave_size;
  bool bit_matrix;
  const char* tables;
  const char* shape;
};

void PrintTo(const Configuration& configuration, std::ostream* out) { *out << configuration.name; }

const std::array<Configuration, 6> configurations{{
    {"sm_90", 32, 227, 32, true, "banked", "banked-32x4"},
    {"sm_86", 32, 99, 32, true, "banked", "banked-32x2"},
    {"gfx90a", 32, 64, 64, false, "banked", "banked-32x2"},
    {"gfx950", 64, 160, 64, false, "banked", "banked-64x1"},
    {"unknown", 0, 64, 32, false, "banked", "banked-64x1"},
    {"sg4", 32, 48, 32, false, "sg4", "sg4"},
}};

constexpr std::size_t kib = 1024;

class Modes : public ::testing::TestWithParam<Configuration> {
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

  static void check_ctr(Gpu& gpu, const Data& key, const Data& iv, std::size_t size,
                        std::size_t shift) {
    SCOPED_TRACE("size " + std::to_string(size) + ", shift " + std::to_string(shift));
    const Data text = random_data(size, size);
    Buffer buffer(gpu, Memory::gpu, text, shift);
    Aes(gpu, view(key), GetParam().tables).ctr(view(iv), buffer.bytes(), buffer.data());
    EXPECT_TRUE(same(buffer.read(), openssl_encrypt("CTR", key, iv, text).text));
  }
};

TEST_P(Modes, PicksTheShapeForItsBanksAndMemory) {
  Gpu& gpu = configured();
  if (gpu.properties().shared_bytes < 128 * kib && GetParam().shared_kib >= 128) {
    GTEST_SKIP() << "needs a GPU with 128 KiB of shared memory";
  }
  EXPECT_EQ(resolve_tables(gpu, GetParam().tables), GetParam().shape);
}

TEST_P(Modes, EcbAgreesWithOpenSslBothWays) {
  Gpu& gpu = configured();
  for (const std::size_t key_bytes : {16, 24, 32}) {
    const Data key = random_data(key_bytes, 1);
    const Aes aes(gpu, view(key), GetParam().tables);
    for (const std::size_t blocks : {0, 1, 33, 2049}) {
      SCOPED_TRACE(std::to_string(blocks) + " blocks");
      const Data text = random_data(blocks * block_bytes, blocks);
      Buffer in(gpu, Memory::gpu, text, key_bytes == 24 ? 3 : 0);
      Buffer out(gpu, Memory::gpu, Data(text.size()), key_bytes == 32 ? 8 : 0);
      aes.ecb(Direction::encrypt, in.bytes(), out.data());
      EXPECT_TRUE(same(out.read(), openssl_encrypt("ECB", key, {}, text).text));
      aes.ecb(Direction::decrypt, out.bytes(), out.data());
      EXPECT_TRUE(same(out.read(), text));
    }
  }
}

TEST_P(Modes, CtrCarriesThroughEveryByte) {
  Gpu& gpu = configured();
  for (const std::size_t ones : {0, 1, 2, 3, 6, 14}) {
    // The carry comes after some 4,400 blocks, so the span kernel meets or precedes it.
    Data iv = random_data(block_bytes, ones);
    std::fill(iv.end() - 2 - static_cast<std::ptrdiff_t>(ones), iv.end() - 2, 0xFF);
    iv[14] = 0xEE;
    check_ctr(gpu, random_data(16 + 8 * (ones % 3), 2), iv, 80 * kib + ones, ones % 2 * ones);
  }
}

TEST_P(Modes, CtrRunsPastABatchOfSpanTerms) {
  Gpu& gpu = configured(1);
  const bool simulated = gpu.properties().backend == platform::Backend::cpu;
  check_ctr(gpu, random_data(16, 3), random_data(16, 4), (simulated ? 540 : 9001) * kib + 5, 0);
}

TEST_P(Modes, GcmAgreesWithOpenSslBothWays) {
  struct Sizes {
    std::size_t key, iv, aad, text, shift;
  };
  Gpu& gpu = configured();
  for (const Sizes sizes :
       {Sizes{16, 12, 0, 0, 0}, Sizes{24, 1, 17, 15, 1}, Sizes{32, 12, 129, 5000, 0},
        Sizes{32, 12, 20, 76 * kib + 7, 0}, Sizes{16, 60, 64 * kib + 1, 64 * kib, 5}}) {
    SCOPED_TRACE(std::to_string(sizes.text) + " bytes");
    const Data key = random_data(sizes.key, 5);
    const Data iv = random_data(sizes.iv, 6);
    const Data aad = random_data(sizes.aad, 7);
    const Data text = random_data(sizes.text, 8);
    const Sealed expected = openssl_encrypt("GCM", key, iv, text, aad);
    Buffer header(gpu, Memory::gpu, aad, sizes.shift);
    Buffer body(gpu, Memory::gpu, text, sizes.shift);
    Buffer tag(gpu, Memory::gpu, Data(tag_bytes), sizes.shift);
    const Gcm gcm(gpu, view(key), GetParam().tables);
    gcm.seal(view(iv), header.bytes(), body.bytes(), body.data(), tag.data());
    EXPECT_TRUE(same(body.read(), expected.text));
    EXPECT_EQ(tag.read(), expected.tag);
    gcm.open(view(iv), header.bytes(), body.bytes(), tag.data(), body.data());
    EXPECT_TRUE(same(body.read(), text));
  }
}

INSTANTIATE_TEST_SUITE_P(As, Modes, ::testing::ValuesIn(configurations),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace casemate::cipher::testing
