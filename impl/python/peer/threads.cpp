#include "threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>

namespace casemate::peer {
namespace {

// Where that is not allowed, the thread just stays free to move.
void pin_to_core(std::size_t index) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) == 0 || index-- != 0) continue;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    return;
  }
}

void wait_for(const std::atomic<std::size_t>& counter, std::size_t goal) {
  while (counter < goal) std::this_thread::yield();
}

}  // namespace

Range share_of(std::size_t total, std::size_t thread, std::size_t threads) {
  const std::size_t each = (total + threads - 1) / threads;
  const std::size_t start = std::min(total, thread * each);
  return {start, std::min(each, total - start)};
}

// The threads spin between rounds, so no round includes starting or waking one.
std::vector<double> time_rounds(std::size_t threads, std::size_t rounds,
                                const std::function<void(std::size_t)>& work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> seconds(rounds);
  std::atomic<std::size_t> started{0};
  std::atomic<std::size_t> arrivals{0};  // of the followers: once when ready, then after each round
  const auto follow = [&](std::size_t thread) {
    pin_to_core(thread);
    ++arrivals;
    for (std::size_t round = 1; round <= rounds; ++round) {
      wait_for(started, round);
      work(thread);
      ++arrivals;
    }
  };
  const auto lead = [&] {
    if (threads > 1) pin_to_core(0);
    wait_for(arrivals, threads - 1);
    for (double& duration : seconds) {
      const Clock::time_point start = Clock::now();
      const std::size_t round = ++started;
      work(0);
      wait_for(arrivals, (round + 1) * (threads - 1));
      duration = std::chrono::duration<double>(Clock::now() - start).count();
    }
  };

  std::vector<std::future<void>> running;
  running.reserve(threads);
  try {
    for (std::size_t thread = 1; thread < threads; ++thread) {
      running.push_back(std::async(std::launch::async, follow, thread));
    }
    // The caller's own thread is never pinned.
    running.push_back(std::async(threads > 1 ? std::launch::async : std::launch::deferred, lead));
  } catch (...) {
    started = rounds;  // lets those that did start come to their end
    throw;
  }
  for (std::future<void>& thread : running) thread.get();
  return seconds;
}

}  // namespace casemate::peer
