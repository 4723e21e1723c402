#include "support.hpp"

namespace casemate::api_test {
namespace {

class ApiCipher : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    ASSERT_TRUE(ok(casemate_aes_create(gpu_, key.data(), key.size(), nullptr, &aes_)));
    ASSERT_TRUE(ok(casemate_gcm_create(gpu_, zeros.data(), zeros.size(), "sg4", &gcm_)));
    ASSERT_TRUE(ok(casemate_stream_create(gpu_, &stream_)));
  }

  void TearDown() override {
    casemate_aes_destroy(aes_);
    casemate_gcm_destroy(gcm_);
    casemate_stream_destroy(gpu_, stream_);
    OnGpu::TearDown();
  }

  casemate_status seal(const void* in, std::size_t size, void* out, void* out_tag) {
    return casemate_gcm_seal(gcm_, zeros.data(), 12, nullptr, 0, in, size, out, size, out_tag,
                             stream_);
  }

  casemate_status open(const void* in, const void* in_tag, void* out) {
    return casemate_gcm_open(gcm_, zeros.data(), 12, nullptr, 0, in, 16, in_tag, out, 16, stream_);
  }

  casemate_status encrypt(casemate_mode mode, const Bytes& iv, const void* in, void* out,
                          std::size_t out_size = 16) {
    return casemate_aes_encrypt(aes_, mode, iv.data(), iv.size(), in, 16, out, out_size, stream_);
  }

  casemate_aes* aes_ = nullptr;
  casemate_gcm* gcm_ = nullptr;
  casemate_stream stream_ = nullptr;
};

TEST_F(ApiCipher, EcbInHostMemory) {
  Bytes text = plain;
  EXPECT_TRUE(ok(encrypt(CASEMATE_ECB, {}, text.data(), text.data())));
  EXPECT_EQ(text, encrypted);
  EXPECT_TRUE(ok(casemate_aes_decrypt(aes_, CASEMATE_ECB, nullptr, 0, text.data(), 16, text.data(),
                                      16, nullptr)));
  EXPECT_EQ(text, plain);
}

// Each of these modes turns a block of zeros into the encrypted IV.
TEST_F(ApiCipher, ModesInGpuMemoryOnAStream) {
  for (const casemate_mode mode : {CASEMATE_CBC, CASEMATE_CTR, CASEMATE_OFB}) {
    std::uint8_t* text = upload(zeros);
    EXPECT_TRUE(ok(encrypt(mode, plain, text, text)));
    EXPECT_EQ(download(text, 16, stream_), encrypted) << mode;
  }
}

TEST_F(ApiCipher, XorOntoTheKeystream) {
  std::uint8_t* keystream = upload({1, 2, 4});
  const Bytes text{3, 3, 3};
  EXPECT_TRUE(ok(casemate_xor(gpu_, text.data(), 3, keystream, 3, keystream, 3, stream_)));
  EXPECT_EQ(download(keystream, 3, stream_), (Bytes{2, 1, 7}));
}

TEST_F(ApiCipher, GcmInGpuMemoryOnAStream) {
  std::uint8_t* text = upload(zeros);
  std::uint8_t* made_tag = upload(zeros);
  EXPECT_TRUE(ok(seal(text, 16, text, made_tag)));
  EXPECT_EQ(download(text, 16, stream_), sealed);
  EXPECT_EQ(download(made_tag, 16, stream_), tag);
  EXPECT_TRUE(ok(open(text, made_tag, text)));
  EXPECT_EQ(download(text, 16, stream_), zeros);
}

TEST_F(ApiCipher, ABadTagGivesZerosOrLeavesTheCiphertext) {
  Bytes out = plain;
  EXPECT_TRUE(refused(open(sealed.data(), zeros.data(), out.data()), CASEMATE_INVALID_TAG, "tag"));
  EXPECT_EQ(out, zeros);
  out = sealed;
  EXPECT_TRUE(refused(open(out.data(), zeros.data(), out.data()), CASEMATE_INVALID_TAG, "tag"));
  EXPECT_EQ(out, sealed);
}

TEST_F(ApiCipher, EmptyBuffersMayBeNull) {
  Bytes made_tag(16);
  EXPECT_TRUE(
      ok(casemate_aes_encrypt(aes_, CASEMATE_ECB, nullptr, 0, nullptr, 0, nullptr, 0, nullptr)));
  EXPECT_TRUE(ok(seal(nullptr, 0, nullptr, made_tag.data())));
  EXPECT_NE(made_tag, zeros);
}

TEST_F(ApiCipher, OnlySafeTablesAreOffered) {
  for (const char* tables : {"banked-1x1", "banked-32x4", "plain"}) {
    casemate_aes* aes = aes_;
    EXPECT_TRUE(refused(casemate_aes_create(gpu_, key.data(), 16, tables, &aes),
                        CASEMATE_BAD_ARGUMENT, "one of 'banked', 'sg4', 'sg2', 'sg1', not"));
    EXPECT_EQ(aes, nullptr);
  }
}

TEST_F(ApiCipher, EachRefusalHasItsStatus) {
  Bytes memory(64, 9);
  std::uint8_t* in = memory.data();
  std::uint8_t* out = in + 32;
  casemate_gcm* gcm = nullptr;
  EXPECT_TRUE(
      refused(casemate_gcm_create(gpu_, in, 17, nullptr, &gcm), CASEMATE_BAD_KEY_LENGTH, "17"));
  EXPECT_TRUE(refused(encrypt(CASEMATE_CTR, Bytes(12), in, out), CASEMATE_BAD_IV_LENGTH, "12"));
  EXPECT_TRUE(refused(casemate_aes_decrypt(aes_, CASEMATE_CBC, in, 16, in, 17, out, 17, nullptr),
                      CASEMATE_PARTIAL_BLOCK, "17"));
  EXPECT_TRUE(refused(seal(in, 16, in + 1, out), CASEMATE_OVERLAP, "overlaps"));
  EXPECT_TRUE(refused(seal(in, std::size_t{1} << 36, in, out), CASEMATE_TOO_LONG, "limit"));
  EXPECT_TRUE(refused(seal(in, 16, out, nullptr), CASEMATE_BAD_ARGUMENT, "tag"));
  EXPECT_TRUE(refused(seal(nullptr, 16, out, in), CASEMATE_BAD_ARGUMENT, "input"));
  EXPECT_TRUE(
      refused(casemate_aes_encrypt(nullptr, CASEMATE_ECB, nullptr, 0, in, 16, out, 16, nullptr),
              CASEMATE_BAD_ARGUMENT, "aes is NULL"));
  EXPECT_TRUE(refused(encrypt(static_cast<casemate_mode>(0), {}, in, out), CASEMATE_BAD_ARGUMENT,
                      "0 is no casemate_mode"));
  EXPECT_TRUE(refused(seal(in, 16, out, in + 15), CASEMATE_OVERLAP, "the tag overlaps an input"));
  EXPECT_TRUE(refused(open(in, out + 15, out), CASEMATE_OVERLAP, "the output overlaps the tag"));
  EXPECT_TRUE(
      refused(casemate_aes_encrypt(aes_, CASEMATE_OFB, out + 1, 16, in, 16, out, 16, nullptr),
              CASEMATE_OVERLAP, "IV"));
  EXPECT_TRUE(refused(casemate_xor(gpu_, in, 16, out + 1, 16, out, 16, nullptr), CASEMATE_OVERLAP,
                      "keystream"));
  EXPECT_EQ(memory, Bytes(64, 9));
}

TEST_F(ApiCipher, AShortOutputIsRefusedAndALongOneKeepsItsRest) {
  Bytes out(17, 9);
  Bytes made_tag(16);
  const void* in = plain.data();
  const auto is_short = [](casemate_status status) {
    return refused(status, CASEMATE_SHORT_OUTPUT, "the output has 15 bytes, but needs 16");
  };
  EXPECT_TRUE(is_short(encrypt(CASEMATE_ECB, {}, in, out.data(), 15)));
  EXPECT_TRUE(is_short(casemate_xor(gpu_, in, 16, in, 16, out.data(), 15, nullptr)));
  EXPECT_TRUE(is_short(casemate_gcm_seal(gcm_, in, 12, nullptr, 0, in, 16, out.data(), 15,
                                         made_tag.data(), nullptr)));
  EXPECT_TRUE(
      is_short(casemate_gcm_open(gcm_, in, 12, nullptr, 0, in, 16, in, out.data(), 15, nullptr)));
  EXPECT_EQ(out, Bytes(17, 9));
  EXPECT_TRUE(ok(encrypt(CASEMATE_ECB, {}, in, out.data(), 17)));
  EXPECT_EQ(Bytes(out.begin(), out.end() - 1), encrypted);
  EXPECT_EQ(out.back(), 9);
}

}  // namespace
}  // namespace casemate::api_test
