// Runs numbered tasks on host threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <optional>
#include <vector>

namespace casemate::platform {

// Hands out each number below a count once.
class Tasks {
 public:
  explicit Tasks(std::size_t count) : count_(count) {}

  std::optional<std::size_t> take() {
    const std::size_t task = next_++;
    return task < count_ ? std::optional(task) : std::nullopt;
  }

 private:
  std::size_t count_;
  std::atomic<std::size_t> next_{0};
};

// Calls worker(tasks) on up to `threads` threads, this one among them. Waits for them all, and
// passes an exception on.
template <class Worker>
void in_parallel(std::size_t count, std::size_t threads, const Worker& worker) {
  Tasks tasks(count);
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < threads && i < count; ++i) {
    others.push_back(std::async(std::launch::async, [&] { worker(tasks); }));
  }
  worker(tasks);
  for (auto& other : others) other.get();
}

}  // namespace casemate::platform
