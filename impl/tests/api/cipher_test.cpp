#include "support.hpp"

namespace casemate::api_test {
namespace {

// FIPS 197, appendix C.1.
const Bytes key = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const Bytes plain = {0x00, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77,
                     0x88, 0x99, 0xaa, 0xbb, 0xcc, 0xdd, 0xee, 0xff};
const Bytes encrypted = {0x69, 0xc4, 0xe0, 0xd8, 0x6a, 0x7b, 0x04, 0x30,
                         0xd8, 0xcd, 0xb7, 0x80, 0x70, 0xb4, 0xc5, 0x5a};

// Test case 2 of "The Galois/Counter Mode of Operation": a key, IV and block of zeros.
const Bytes zeros(16);
const Bytes sealed = {0x03, 0x88, 0xda, 0xce, 0x60, 0xb6, 0xa3, 0x92,
                      0xf3, 0x28, 0xc2, 0xb9, 0x71, 0xb2, 0xfe, 0x78};
const Bytes tag = {0xab, 0x6e, 0x47, 0xd4, 0x2c, 0xec, 0x13, 0xbd,
                   0xf5, 0x3a, 0x67, 0xb2, 0x12, 0x57, 0xbd, 0xdf};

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
    return casemate_gcm_seal(gcm_, zeros.data(), 12, nullptr, 0, in, size, out, out_tag, stream_);
  }

  casemate_status open(const void* in, const void* in_tag, void* out) {
    return casemate_gcm_open(gcm_, zeros.data(), 12, nullptr, 0, in, 16, in_tag, out, stream_);
  }

  casemate_aes* aes_ = nullptr;
  casemate_gcm* gcm_ = nullptr;
  casemate_stream stream_ = nullptr;
};

TEST_F(ApiCipher, EcbInHostMemory) {
  Bytes text = plain;
  EXPECT_TRUE(ok(casemate_aes_ecb_encrypt(aes_, text.data(), 16, text.data(), nullptr)));
  EXPECT_EQ(text, encrypted);
  EXPECT_TRUE(ok(casemate_aes_ecb_decrypt(aes_, text.data(), 16, text.data(), nullptr)));
  EXPECT_EQ(text, plain);
}

TEST_F(ApiCipher, CtrInGpuMemoryOnAStream) {
  std::uint8_t* text = upload(zeros);
  EXPECT_TRUE(ok(casemate_aes_ctr(aes_, plain.data(), 16, text, 16, text, stream_)));
  EXPECT_EQ(download(text, 16, stream_), encrypted);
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

TEST_F(ApiCipher, ABadTagLeavesTheOutputAlone) {
  Bytes out = plain;
  EXPECT_TRUE(refused(open(sealed.data(), zeros.data(), out.data()), CASEMATE_INVALID_TAG, "tag"));
  EXPECT_EQ(out, plain);
}

TEST_F(ApiCipher, EmptyBuffersMayBeNull) {
  Bytes made_tag(16);
  EXPECT_TRUE(ok(casemate_aes_ecb_encrypt(aes_, nullptr, 0, nullptr, nullptr)));
  EXPECT_TRUE(ok(seal(nullptr, 0, nullptr, made_tag.data())));
  EXPECT_NE(made_tag, zeros);
}

TEST_F(ApiCipher, OnlySafeTablesAreOffered) {
  for (const char* tables : {"banked-1x1", "banked-32x4", "plain"}) {
    casemate_aes* aes = aes_;
    EXPECT_TRUE(refused(casemate_aes_create(gpu_, key.data(), 16, tables, &aes),
                        CASEMATE_BAD_ARGUMENT, "must be 'banked' or 'sg4'"));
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
  EXPECT_TRUE(
      refused(casemate_aes_ctr(aes_, in, 12, in, 16, out, nullptr), CASEMATE_BAD_IV_LENGTH, "12"));
  EXPECT_TRUE(
      refused(casemate_aes_ecb_decrypt(aes_, in, 17, out, nullptr), CASEMATE_PARTIAL_BLOCK, "17"));
  EXPECT_TRUE(refused(seal(in, 16, in + 1, out), CASEMATE_OVERLAP, "overlaps"));
  EXPECT_TRUE(refused(seal(in, std::size_t{1} << 36, in, out), CASEMATE_TOO_LONG, "limit"));
  EXPECT_TRUE(refused(seal(in, 16, out, nullptr), CASEMATE_BAD_ARGUMENT, "tag"));
  EXPECT_TRUE(refused(seal(nullptr, 16, out, in), CASEMATE_BAD_ARGUMENT, "input"));
  EXPECT_TRUE(refused(casemate_aes_ecb_encrypt(nullptr, in, 16, out, nullptr),
                      CASEMATE_BAD_ARGUMENT, "aes is NULL"));
  EXPECT_EQ(memory, Bytes(64, 9));
}

}  // namespace
}  // namespace casemate::api_test
