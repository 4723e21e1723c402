// What the C API's tests share. They see only the public headers.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "casemate/casemate.h"

namespace casemate::api_test {

using Bytes = std::vector<std::uint8_t>;

// FIPS 197, appendix C.1.
inline const Bytes key = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
inline const Bytes plain = {0x00, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77,
                            0x88, 0x99, 0xaa, 0xbb, 0xcc, 0xdd, 0xee, 0xff};
inline const Bytes encrypted = {0x69, 0xc4, 0xe0, 0xd8, 0x6a, 0x7b, 0x04, 0x30,
                                0xd8, 0xcd, 0xb7, 0x80, 0x70, 0xb4, 0xc5, 0x5a};

// Test case 2 of "The Galois/Counter Mode of Operation": a key, IV and block of zeros.
inline const Bytes zeros(16);
inline const Bytes sealed = {0x03, 0x88, 0xda, 0xce, 0x60, 0xb6, 0xa3, 0x92,
                             0xf3, 0x28, 0xc2, 0xb9, 0x71, 0xb2, 0xfe, 0x78};
inline const Bytes tag = {0xab, 0x6e, 0x47, 0xd4, 0x2c, 0xec, 0x13, 0xbd,
                          0xf5, 0x3a, 0x67, 0xb2, 0x12, 0x57, 0xbd, 0xdf};

inline testing::AssertionResult ok(casemate_status status) {
  if (status == CASEMATE_OK) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << casemate_last_error();
}

inline testing::AssertionResult refused(casemate_status status, casemate_status expected,
                                        const char* words) {
  const std::string message = casemate_last_error();
  if (status == expected && message.find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(ok(casemate_gpu_open(nullptr, CASEMATE_CURRENT_GPU, &gpu_)));
  }

  void TearDown() override {
    for (void* address : allocations_) EXPECT_TRUE(ok(casemate_gpu_free(gpu_, address)));
  }

  std::uint8_t* upload(const Bytes& bytes) {
    void*& address = allocations_.emplace_back();
    EXPECT_TRUE(ok(casemate_gpu_malloc(gpu_, bytes.size(), &address)));
    EXPECT_TRUE(ok(casemate_gpu_memcpy(gpu_, address, bytes.data(), bytes.size(), nullptr)));
    return static_cast<std::uint8_t*>(address);
  }

  Bytes download(const void* address, std::size_t size, casemate_stream stream = nullptr) {
    Bytes bytes(size);
    EXPECT_TRUE(ok(casemate_gpu_memcpy(gpu_, bytes.data(), address, size, stream)));
    return bytes;
  }

  casemate_gpu* gpu_ = nullptr;

 private:
  std::vector<void*> allocations_;
};

}  // namespace casemate::api_test
