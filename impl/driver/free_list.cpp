#include "driver/free_list.hpp"

namespace casemate::driver {

void FreeList::add_run(std::uint64_t first, std::uint64_t count) {
  if (count == 0) return;
  runs_.emplace(first, count);
  by_count_.emplace(count, first);
  size_ += count;
}

std::uint64_t FreeList::remove_run(std::uint64_t first) {
  const std::uint64_t count = runs_.extract(first).mapped();
  by_count_.erase({count, first});
  size_ -= count;
  return count;
}

std::optional<std::uint64_t> FreeList::take(std::uint64_t count) {
  const auto shortest = by_count_.lower_bound({count, 0});
  if (shortest == by_count_.end()) return std::nullopt;
  const std::uint64_t first = count == 1 ? runs_.begin()->first : shortest->second;
  add_run(first + count, remove_run(first) - count);
  return first;
}

void FreeList::give(std::uint64_t first, std::uint64_t count) {
  if (count == 0) return;
  if (runs_.count(first + count) != 0) count += remove_run(first + count);
  const auto next = runs_.lower_bound(first);
  if (next != runs_.begin() && std::prev(next)->first + std::prev(next)->second == first) {
    first = std::prev(next)->first;
    count += remove_run(first);
  }
  add_run(first, count);
}

}  // namespace casemate::driver
