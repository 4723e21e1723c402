// Buffers in either memory, seeded data, and OpenSSL as the second opinion.
#pragma once

#include <gtest/gtest.h>
#include <openssl/evp.h>

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "cipher/aes.hpp"
#include "cipher/gcm.hpp"
#include "platform/owners.hpp"

namespace casemate::cipher::testing {

using Data = std::vector<std::uint8_t>;
using platform::Gpu;
using platform::Memory;

inline Data random_data(std::size_t size, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  Data data(size);
  std::generate(data.begin(), data.end(), [&] { return static_cast<std::uint8_t>(generator()); });
  return data;
}

inline Bytes view(const Data& data) { return {data.data(), data.size()}; }

// A copy of some data between guard bytes, `shift` bytes off alignment.
class Buffer {
 public:
  Buffer(Gpu& gpu, Memory memory, const Data& data, std::size_t shift = 0)
      : gpu_(gpu), start_(guard_bytes + shift), size_(data.size()) {
    host_.assign(start_ + size_ + guard_bytes, guard);
    std::copy(data.begin(), data.end(), host_.data() + start_);
    if (memory == Memory::host) return;
    on_gpu_.emplace(gpu, Memory::gpu, host_.size());
    gpu.copy(on_gpu_->data(), host_.data(), host_.size(), nullptr);
    gpu.synchronize(nullptr);
  }

  std::uint8_t* data() { return (on_gpu_ ? on_gpu_->data() : host_.data()) + start_; }
  Bytes bytes() { return {data(), size_}; }

  Data read() {
    gpu_.synchronize_all();
    if (on_gpu_) gpu_.copy(host_.data(), on_gpu_->data(), host_.size(), nullptr);
    gpu_.synchronize(nullptr);
    const std::uint8_t* first = host_.data() + start_;
    EXPECT_EQ(Data(first - guard_bytes, first), Data(guard_bytes, guard));
    EXPECT_EQ(Data(first + size_, first + size_ + guard_bytes), Data(guard_bytes, guard));
    return {first, first + size_};
  }

 private:
  static constexpr std::size_t guard_bytes = 32;
  static constexpr std::uint8_t guard = 0xC3;

  Gpu& gpu_;
  std::size_t start_;
  std::size_t size_;
  Data host_;
  std::optional<platform::Allocation> on_gpu_;
};

struct Sealed {
  Data text;
  Data tag;
};

inline std::string name_of(Mode mode) {
  return std::array{"ECB", "CBC", "CTR", "OFB"}.at(static_cast<std::size_t>(mode));
}

// `mode` is such a name, or "GCM".
inline Sealed openssl_encrypt(const std::string& mode, const Data& key, const Data& iv,
                              const Data& text, const Data& aad = {}) {
  const std::string name = "AES-" + std::to_string(8 * key.size()) + "-" + mode;
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* context = owner.get();
  const auto length = [](const Data& data) { return static_cast<int>(data.size()); };
  const bool gcm = mode == "GCM";
  Sealed sealed{Data(text.size()), Data(tag_bytes)};
  Data spare(block_bytes);
  int written = 0;
  bool ok = EVP_EncryptInit_ex(context, EVP_get_cipherbyname(name.c_str()), {}, {}, {}) == 1;
  ok &= !gcm || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IVLEN, length(iv), nullptr) == 1;
  ok &= EVP_EncryptInit_ex(context, nullptr, nullptr, key.data(), iv.data()) == 1;
  ok &= EVP_CIPHER_CTX_set_padding(context, 0) == 1;
  ok &= aad.empty() || EVP_EncryptUpdate(context, nullptr, &written, aad.data(), length(aad)) == 1;
  ok &= text.empty() ||
        EVP_EncryptUpdate(context, sealed.text.data(), &written, text.data(), length(text)) == 1;
  ok &= EVP_EncryptFinal_ex(context, spare.data(), &written) == 1;
  ok &=
      !gcm || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, tag_bytes, sealed.tag.data()) == 1;
  EXPECT_TRUE(ok) << "OpenSSL failed on " << name;
  return sealed;
}

inline void expect_refusal(Cause cause, const std::function<void()>& call) {
  try {
    call();
    ADD_FAILURE() << "the call was accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.cause(), cause) << error.what();
  }
}

// Unlike EXPECT_EQ, it does not print megabytes.
inline ::testing::AssertionResult same(const Data& actual, const Data& expected) {
  if (actual == expected) return ::testing::AssertionSuccess();
  const auto wrong = std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
  return ::testing::AssertionFailure() << "byte " << wrong.first - actual.begin() << " of "
                                       << expected.size() << " is the first wrong one";
}

}  // namespace casemate::cipher::testing
