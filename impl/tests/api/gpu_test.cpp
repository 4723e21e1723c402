#include <thread>

#include "support.hpp"

namespace casemate::api_test {
namespace {

using ApiGpu = OnGpu;

TEST_F(ApiGpu, DescribesTheCpuBackEnd) {
  casemate_gpu* cpu = nullptr;
  casemate_gpu* again = nullptr;
  const casemate_gpu_info* info = nullptr;
  ASSERT_TRUE(ok(casemate_gpu_open("cpu", 0, &cpu)));
  ASSERT_TRUE(ok(casemate_gpu_open("CPU", CASEMATE_CURRENT_GPU, &again)));
  EXPECT_EQ(cpu, again);
  ASSERT_TRUE(ok(casemate_gpu_get_info(cpu, &info)));
  EXPECT_STREQ(info->backend, "cpu");
  EXPECT_STREQ(info->tables[0], "banked");
  EXPECT_STREQ(info->tables[1], "sg4");
  EXPECT_STREQ(info->tables[2], "sg2");
  EXPECT_STREQ(info->tables[3], "sg1");
  EXPECT_EQ(info->tables[4], nullptr);
}

TEST_F(ApiGpu, AFailureClearsTheHandle) {
  casemate_gpu* gpu = gpu_;
  EXPECT_TRUE(refused(casemate_gpu_open("metal", 0, &gpu), CASEMATE_BAD_ARGUMENT, "metal"));
  EXPECT_EQ(gpu, nullptr);
  EXPECT_TRUE(refused(casemate_gpu_open(nullptr, 99, &gpu), CASEMATE_NO_GPU, "99"));
  void* address = gpu_;
  EXPECT_TRUE(refused(casemate_gpu_malloc(gpu_, std::size_t{1} << 60, &address),
                      CASEMATE_OUT_OF_MEMORY, "memory"));
  EXPECT_EQ(address, nullptr);
}

TEST_F(ApiGpu, NullIsRefusedOrHarmless) {
  EXPECT_TRUE(refused(casemate_gpu_open(nullptr, 0, nullptr), CASEMATE_BAD_ARGUMENT, "gpu"));
  EXPECT_TRUE(refused(casemate_gpu_synchronize(nullptr), CASEMATE_BAD_ARGUMENT, "gpu is NULL"));
  EXPECT_TRUE(refused(casemate_gpu_memcpy(gpu_, nullptr, "a", 1, nullptr), CASEMATE_BAD_ARGUMENT,
                      "to is NULL"));
  EXPECT_TRUE(ok(casemate_gpu_memcpy(gpu_, nullptr, nullptr, 0, nullptr)));
  EXPECT_EQ(upload({}), nullptr);
  casemate_stream_destroy(gpu_, nullptr);
  casemate_event_destroy(gpu_, nullptr);
  casemate_aes_destroy(nullptr);
  casemate_gcm_destroy(nullptr);
  casemate_context_destroy(nullptr);
}

TEST_F(ApiGpu, EachThreadHasItsOwnMessage) {
  ASSERT_EQ(casemate_gpu_synchronize(nullptr), CASEMATE_BAD_ARGUMENT);
  std::thread([] {
    EXPECT_STREQ(casemate_last_error(), "");
    EXPECT_EQ(casemate_context_close(nullptr), CASEMATE_BAD_ARGUMENT);
    EXPECT_STREQ(casemate_last_error(), "context is NULL");
  }).join();
  EXPECT_STREQ(casemate_last_error(), "gpu is NULL");
}

TEST_F(ApiGpu, ACopyOntoPartOfItselfIsRefused) {
  std::uint8_t* memory = upload({1, 2, 3, 4});
  EXPECT_TRUE(refused(casemate_gpu_memcpy(gpu_, memory + 1, memory, 2, nullptr), CASEMATE_OVERLAP,
                      "overlap"));
  EXPECT_TRUE(ok(casemate_gpu_memcpy(gpu_, memory + 2, memory, 2, nullptr)));
  EXPECT_EQ(download(memory, 4), (Bytes{1, 2, 1, 2}));
}

TEST_F(ApiGpu, OnlyItsOwnAllocationsAreFreed) {
  Bytes host(4);
  std::uint8_t* memory = upload({1, 2, 3, 4});
  EXPECT_TRUE(refused(casemate_gpu_check_address(gpu_, host.data()), CASEMATE_NOT_GPU_MEMORY,
                      "not in GPU memory"));
  EXPECT_TRUE(
      refused(casemate_gpu_free(gpu_, host.data()), CASEMATE_NOT_GPU_MEMORY, "not in GPU memory"));
  EXPECT_TRUE(ok(casemate_gpu_check_address(gpu_, memory + 3)));
  EXPECT_TRUE(
      refused(casemate_gpu_free(gpu_, memory + 1), CASEMATE_BAD_ARGUMENT, "casemate_gpu_malloc"));
  EXPECT_EQ(download(memory, 4), (Bytes{1, 2, 3, 4}));
}

TEST_F(ApiGpu, AnEventOrdersTwoStreams) {
  const Bytes data(16 << 20, 7);
  const std::uint8_t* from = upload(data);
  std::uint8_t* to = upload(Bytes(data.size()));
  casemate_stream stream = nullptr;
  casemate_event event = nullptr;
  ASSERT_TRUE(ok(casemate_stream_create(gpu_, &stream)));
  ASSERT_TRUE(ok(casemate_event_create(gpu_, &event)));

  EXPECT_TRUE(ok(casemate_gpu_memcpy(gpu_, to, from, data.size(), nullptr)));
  EXPECT_TRUE(ok(casemate_event_record(gpu_, event, nullptr)));
  EXPECT_TRUE(ok(casemate_stream_wait_event(gpu_, stream, event)));
  EXPECT_EQ(download(to + data.size() - 1, 1, stream), Bytes{7});
  bool passed = false;
  EXPECT_TRUE(ok(casemate_event_query(gpu_, event, &passed)));
  EXPECT_TRUE(passed);

  casemate_event_destroy(gpu_, event);
  casemate_stream_destroy(gpu_, stream);
}

}  // namespace
}  // namespace casemate::api_test
