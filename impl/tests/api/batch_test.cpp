#include <array>

#include "support.hpp"

namespace casemate::api_test {
namespace {

Bytes join(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Two messages, each the known answer for GCM.
class ApiBatch : public OnGpu {
 protected:
  ApiBatch() {
    batch_.count = 2;
    batch_.keys = batch_.ivs = batch_.in = zeros_.data();
    batch_.keys_size = batch_.in_size = 32;
    batch_.ivs_size = 24;
  }

  casemate_status seal(void* out, std::size_t out_size = 32, std::size_t tags_size = 32) {
    return casemate_batch_seal(gpu_, &batch_, out, out_size, tags_.data(), tags_size, nullptr);
  }

  casemate_status open(void* out, std::size_t tags_size = 32) {
    return casemate_batch_open(gpu_, &batch_, tags_.data(), tags_size, out, 32, valid_.data(),
                               nullptr);
  }

  Bytes zeros_ = Bytes(32);
  Bytes tags_ = Bytes(32, 9);
  std::array<bool, 2> valid_{};
  casemate_batch batch_{};
};

TEST_F(ApiBatch, EachMessageHasItsKeyAndSize) {
  const Bytes keys = join(zeros, key);
  const Bytes ivs = join(zeros, plain);
  const std::array<std::uint64_t, 2> sizes{0, 16};
  std::uint8_t* text = upload(zeros);
  const casemate_batch batch{2,  keys.data(),  32,      ivs.data(), 32,     text,
                             16, sizes.data(), nullptr, 0,          nullptr};
  EXPECT_TRUE(ok(casemate_batch_encrypt(gpu_, CASEMATE_CBC, &batch, text, 16, nullptr)));
  EXPECT_EQ(download(text, 16), encrypted);
  EXPECT_TRUE(ok(casemate_batch_decrypt(gpu_, CASEMATE_CBC, &batch, text, 16, nullptr)));
  EXPECT_EQ(download(text, 16), zeros);
}

TEST_F(ApiBatch, ABadTagIsAStatusAndTheRestIsGood) {
  Bytes text(32);
  ASSERT_TRUE(ok(seal(text.data())));
  EXPECT_EQ(text, join(sealed, sealed));
  EXPECT_EQ(tags_, join(tag, tag));

  batch_.in = text.data();
  Bytes out(32, 9);
  EXPECT_TRUE(ok(open(out.data())));
  EXPECT_EQ(out, zeros_);
  tags_[16] ^= 1;
  EXPECT_TRUE(
      refused(open(text.data()), CASEMATE_INVALID_TAG, "1 of 2 messages, first at index 1"));
  EXPECT_EQ(valid_, (std::array{true, false}));
  EXPECT_EQ(text, join(zeros, sealed));
}

TEST_F(ApiBatch, AnEmptyBatchNeedsNoBuffer) {
  const casemate_batch empty{};
  EXPECT_TRUE(ok(casemate_batch_open(gpu_, &empty, nullptr, 0, nullptr, 0, nullptr, nullptr)));
}

TEST_F(ApiBatch, EachRefusalHasItsStatus) {
  Bytes out(33, 9);
  EXPECT_TRUE(refused(seal(out.data(), 31), CASEMATE_SHORT_OUTPUT, "the output has 31"));
  EXPECT_TRUE(refused(seal(out.data(), 32, 31), CASEMATE_SHORT_OUTPUT, "tags has 31"));
  EXPECT_TRUE(refused(open(out.data(), 31), CASEMATE_BAD_ARGUMENT, "the tags have 31"));
  EXPECT_TRUE(refused(
      casemate_batch_open(gpu_, &batch_, tags_.data(), 32, out.data(), 32, nullptr, nullptr),
      CASEMATE_BAD_ARGUMENT, "valid"));
  EXPECT_TRUE(refused(casemate_batch_encrypt(gpu_, CASEMATE_CTR, nullptr, out.data(), 32, nullptr),
                      CASEMATE_BAD_ARGUMENT, "batch is NULL"));
  batch_.in = out.data() + 1;
  EXPECT_TRUE(refused(seal(out.data()), CASEMATE_OVERLAP, "overlaps the input"));
  batch_.in_size = 2 * (CASEMATE_GCM_MAX_TEXT_BYTES + 1);
  EXPECT_TRUE(refused(seal(out.data(), batch_.in_size), CASEMATE_TOO_LONG, "limit"));
  EXPECT_EQ(out, Bytes(33, 9));
  EXPECT_EQ(tags_, Bytes(32, 9));
}

}  // namespace
}  // namespace casemate::api_test
