// Runs and times work on threads that each have a core of their own.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace casemate::peer {

struct Range {
  std::size_t start;
  std::size_t size;
};

// One thread's part of `total` things.
Range share_of(std::size_t total, std::size_t thread, std::size_t threads);

// In each round every thread calls work(thread), which must not throw. Returns the seconds of each
// round. A thread's number picks its core, so its share of a buffer stays in memory near that core.
std::vector<double> time_rounds(std::size_t threads, std::size_t rounds,
                                const std::function<void(std::size_t)>& work);

}  // namespace casemate::peer
