#include <gtest/gtest.h>

#include "platform/owners.hpp"

namespace casemate::platform {
namespace {

template <class Call>
Error error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("the call was accepted");
}

TEST(Backends, NamesAreReadInAnyCase) {
  EXPECT_EQ(parse_backend("CUDA"), Backend::cuda);
  EXPECT_EQ(parse_backend("Hip"), Backend::hip);
  EXPECT_EQ(parse_backend("cpu"), Backend::cpu);
  const Error error = error_of([] { parse_backend("metal"); });
  EXPECT_EQ(error.cause(), Cause::bad_argument);
  EXPECT_NE(std::string(error.what()).find("'metal'"), std::string::npos);
}

TEST(Backends, AMissingGpuIsAnErrorAndNotTheCpu) {
  for (const Backend backend : {Backend::cuda, Backend::hip, Backend::cpu}) {
    const Error error = error_of([&] { open(backend, 1000); });
    EXPECT_EQ(error.cause(), Cause::no_gpu);
    EXPECT_NE(std::string(error.what()).find(name(backend)), std::string::npos) << error.what();
  }
}

TEST(Backends, MemoryIsLocatedToTheByte) {
  Gpu& gpu = open();
  const Allocation on_gpu(gpu, Memory::gpu, 1000);
  const Allocation pinned(gpu, Memory::host, 1000);
  const int local = 0;
  EXPECT_EQ(gpu.locate(on_gpu.data()), Memory::gpu);
  EXPECT_EQ(gpu.locate(on_gpu.data() + 999), Memory::gpu);
  EXPECT_EQ(gpu.locate(pinned.data()), Memory::host);
  EXPECT_EQ(gpu.locate(&local), Memory::host);
}

TEST(Backends, TooMuchMemoryIsRefusedAndTheGpuGoesOn) {
  Gpu& gpu = open();
  const std::size_t size = gpu.properties().memory_bytes * 2;
  EXPECT_EQ(error_of([&] { gpu.allocate(Memory::gpu, size); }).cause(), Cause::out_of_memory);
  EXPECT_NE(Allocation(gpu, Memory::gpu, 16).data(), nullptr);
}

}  // namespace
}  // namespace casemate::platform
