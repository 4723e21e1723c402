// The free parts of a row of pages, channels or bytes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace casemate::driver {

class FreeList {
 public:
  FreeList(std::uint64_t first, std::uint64_t count) { give(first, count); }

  // The start of the lowest run of `count` free units, which are then taken.
  std::optional<std::uint64_t> take(std::uint64_t count = 1);
  // They must not be free already.
  void give(std::uint64_t first, std::uint64_t count = 1);

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::map<std::uint64_t, std::uint64_t> runs_;  // first to count; no two touch
  std::uint64_t size_ = 0;
};

}  // namespace casemate::driver
