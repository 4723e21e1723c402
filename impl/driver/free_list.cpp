#include "driver/free_list.hpp"

#include <algorithm>

namespace casemate::driver {

std::optional<std::uint64_t> FreeList::take(std::uint64_t count) {
  const auto fits = [&](const auto& run) { return run.second >= count; };
  const auto found = std::find_if(runs_.begin(), runs_.end(), fits);
  if (found == runs_.end()) return std::nullopt;
  auto run = runs_.extract(found);
  const std::uint64_t first = run.key();
  run.key() += count;
  run.mapped() -= count;
  if (run.mapped() != 0) runs_.insert(std::move(run));
  size_ -= count;
  return first;
}

void FreeList::give(std::uint64_t first, std::uint64_t count) {
  if (count == 0) return;
  size_ += count;
  if (const auto after = runs_.extract(first + count)) count += after.mapped();
  const auto next = runs_.lower_bound(first);
  if (next != runs_.begin() && std::prev(next)->first + std::prev(next)->second == first) {
    std::prev(next)->second += count;
  } else {
    runs_.emplace(first, count);
  }
}

}  // namespace casemate::driver
