// Lends out things that are slow to make, such as GPU memory and streams, and keeps them for the
// next call. A pool holds as many as were ever in use at once, until the process ends.
#pragma once

#include <algorithm>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <mutex>

#include "platform/gpu.hpp"

namespace casemate::cipher {

// An Item is made from its Gpu.
template <class Item>
class Lease {
 public:
  explicit Lease(platform::Gpu& gpu) : Lease(gpu, [](const Item&) { return true; }) {}

  // Takes the latest idle item that suits, or makes one.
  template <class Suits>
  Lease(platform::Gpu& gpu, const Suits& suits) : gpu_(gpu) {
    {
      const std::lock_guard lock(pool().mutex);
      auto& idle = pool().idle[&gpu];
      const auto found =
          std::find_if(idle.begin(), idle.end(), [&](const auto& item) { return suits(*item); });
      if (found != idle.end()) {
        item_ = std::move(*found);
        idle.erase(found);
      }
    }
    if (!item_) item_ = std::make_unique<Item>(gpu);
  }

  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  // An item whose user has failed may be in any state, so it is not kept.
  ~Lease() {
    if (std::uncaught_exceptions() > exceptions_) return;
    const std::lock_guard lock(pool().mutex);
    pool().idle[&gpu_].push_front(std::move(item_));
  }

  Item* operator->() const { return item_.get(); }
  Item& operator*() const { return *item_; }

 private:
  struct Pool {
    std::mutex mutex;
    std::map<platform::Gpu*, std::deque<std::unique_ptr<Item>>> idle;
  };

  // Never destroyed: the vendor's runtime may be gone by then.
  static Pool& pool() {
    static auto* const shared = new Pool;
    return *shared;
  }

  platform::Gpu& gpu_;
  std::unique_ptr<Item> item_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace casemate::cipher
