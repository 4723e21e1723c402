// Each mode against OpenSSL, in the configuration of each kind of GPU.
#include "configurations.hpp"

namespace casemate::cipher::testing {
namespace {

class Modes : public Configured {
 protected:
  static void check_ctr(Gpu& gpu, const Data& key, const Data& iv, std::size_t size,
                        std::size_t shift) {
    SCOPED_TRACE("size " + std::to_string(size) + ", shift " + std::to_string(shift));
    const Data text = random_data(size, size);
    Buffer buffer(gpu, Memory::gpu, text, shift);
    Aes(gpu, view(key), GetParam().tables)
        .apply(Mode::ctr, Direction::encrypt, view(iv), buffer.bytes(), buffer.data());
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

TEST_P(Modes, EachModeAgreesWithOpenSslBothWays) {
  Gpu& gpu = configured();
  for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ofb}) {
    for (const std::size_t key_bytes : {16, 24, 32}) {
      const Data key = random_data(key_bytes, 1);
      const Data iv = random_data(mode == Mode::ecb ? 0 : block_bytes, 2);
      const Aes aes(gpu, view(key), GetParam().tables);
      const std::size_t most = mode == Mode::ofb ? 35 : key_bytes == 16 ? 100 : 65;
      for (const std::size_t blocks : {std::size_t{0}, std::size_t{1}, most}) {
        SCOPED_TRACE(name_of(mode) + ", " + std::to_string(blocks) + " blocks");
        const Data text = random_data(blocks * (mode == Mode::ofb ? 15 : block_bytes), blocks);
        Buffer in(gpu, Memory::gpu, text, key_bytes == 24 ? 3 : 0);
        Buffer out(gpu, Memory::gpu, Data(text.size()), key_bytes == 32 ? 8 : 0);
        aes.apply(mode, Direction::encrypt, view(iv), in.bytes(), out.data());
        EXPECT_TRUE(same(out.read(), openssl_encrypt(name_of(mode), key, iv, text).text));
        aes.apply(mode, Direction::decrypt, view(iv), out.bytes(), out.data());
        EXPECT_TRUE(same(out.read(), text));
      }
    }
  }
}

TEST_P(Modes, CbcDecryptsRunsOfSeveralStepsInPlaceOrNot) {
  Gpu& gpu = configured(1);
  const Data key = random_data(16, 1);
  const Data iv = random_data(block_bytes, 2);
  const Data text = random_data(33 * kib + 48, 3);
  const Aes aes(gpu, view(key), GetParam().tables);
  Buffer in(gpu, Memory::gpu, openssl_encrypt("CBC", key, iv, text).text, 2);
  Buffer other(gpu, Memory::gpu, Data(text.size()));
  for (Buffer* out : {&other, &in}) {
    aes.apply(Mode::cbc, Direction::decrypt, view(iv), in.bytes(), out->data());
    EXPECT_TRUE(same(out->read(), text));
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

INSTANTIATE_TEST_SUITE_P(Banked, Modes, ::testing::ValuesIn(banked_configurations),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Sliced, Modes, ::testing::ValuesIn(sliced_configurations),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace casemate::cipher::testing
