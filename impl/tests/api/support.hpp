// What the C API's tests share. They see only the public headers.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "casemate/casemate.h"

namespace casemate::api_test {

using Bytes = std::vector<std::uint8_t>;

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
    for (void* address : allocations_) casemate_gpu_free(gpu_, address);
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
