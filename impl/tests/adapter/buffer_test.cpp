#include "adapter/buffer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace casemate::adapter {
namespace {

using platform::Memory;

TEST(AdapterPlacement, TakesEveryPath) {
  std::set<std::tuple<Memory, Memory, bool, bool>> paths;
  for (int n = 0; n < 4000; ++n) {
    const Placement chosen = choose_placement(Request(Json{{"n", n}}.dump()));
    paths.emplace(chosen.in.memory, chosen.out.memory, chosen.in.offset == 0, chosen.in_place);
  }
  EXPECT_EQ(paths.size(), 16U);
}

TEST(AdapterPlacement, IsInPlaceAsAskedAndNeverByChanceWhenOpening) {
  for (int n = 0; n < 100; ++n) {
    EXPECT_FALSE(choose_placement(Request(Json{{"n", n}}.dump()), true).in_place);
    for (const bool asked : {false, true}) {
      const Request request(Json{{"n", n}, {"in_place", asked}}.dump());
      EXPECT_EQ(choose_placement(request, n % 2 == 0).in_place, asked);
    }
  }
}

TEST(AdapterText, ASeparateOutputStartsWithNoZeros) {
  const Request request(R"({"in_place":false})");
  const Text text(platform::open(), choose_placement(request), ByteString(40));
  const ByteString output = text.out().read();
  EXPECT_EQ(output.size(), 40U);
  EXPECT_EQ(std::count(output.begin(), output.end(), 0), 0);
}

TEST(AdapterBuffer, LiesWhereItWasPlaced) {
  platform::Gpu& gpu = platform::open();
  const ByteString contents = {1, 2, 3};
  for (const Memory memory : {Memory::host, Memory::gpu}) {
    const Buffer buffer(gpu, Place{memory, 5}, contents);
    EXPECT_EQ(gpu.locate(buffer.data()), memory);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 16, 5U);
    EXPECT_EQ(buffer.read(), contents);
  }
}

}  // namespace
}  // namespace casemate::adapter
