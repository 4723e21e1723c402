#include "runtime/heap.hpp"

#include <algorithm>
#include <sstream>

namespace casemate::runtime {
namespace {

constexpr std::uint64_t alignment = 256;
constexpr std::uint64_t most_slab_bytes = std::uint64_t{32} << 20U;
constexpr std::uint64_t most_kept_bytes = std::uint64_t{256} << 20U;

std::uint64_t round_up(std::uint64_t size, std::uint64_t unit) {
  return (size + unit - 1) / unit * unit;
}

std::uint64_t region_bytes(const wire::Geometry& geometry) {
  return std::uint64_t{geometry.protected_pages} * geometry.page_bytes;
}

// A pool lists a slab from twice its address, so that no run joins two slabs that touch.
std::uint64_t listed(std::uint64_t slab, std::uint64_t address) { return slab + address; }

std::string hex(std::uint64_t pointer) {
  std::ostringstream text;
  text << "0x" << std::hex << pointer;
  return text.str();
}

}  // namespace

Heap::Heap(Manager& manager, Streams& streams)
    : manager_(manager),
      streams_(streams),
      base_(manager.quote().base),
      slab_bytes_(std::min(most_slab_bytes, region_bytes(manager.quote().geometry) / 32)),
      kept_bytes_(std::min(most_kept_bytes, region_bytes(manager.quote().geometry) / 16)),
      scrubber_(manager) {}

Heap::Slabs::iterator Heap::slab_of(std::uint64_t address) {
  return std::prev(slabs_.upper_bound(address));
}

std::uint64_t Heap::address_of(std::uint64_t pointer, std::size_t size) {
  const std::uint64_t address = pointer - base_;
  const std::lock_guard lock(live_mutex_);
  if (const auto next = live_.upper_bound(address); next != live_.begin()) {
    const auto& [start, length] = *std::prev(next);
    if (wire::within(address - start, size, length)) return address;
  }
  throw Error(Cause::bad_argument, std::to_string(size) + " bytes at " + hex(pointer) +
                                       " do not lie within one live allocation");
}

// Allocating.

std::uint64_t Heap::allocate(std::size_t size) {
  if (size == 0) throw Error(Cause::bad_argument, "an allocation needs at least one byte");
  std::optional<std::uint64_t> address;
  if (size <= region_bytes(manager_.quote().geometry)) {
    const std::lock_guard lock(mutex_);
    address = find_room(size <= slab_bytes_ / 2 ? small_ : large_, round_up(size, alignment));
  }
  if (!address) {
    throw Error(Cause::out_of_memory, "the device has no room for " + std::to_string(size) +
                                          " more bytes, or a daemon's limit forbids them");
  }
  const std::lock_guard lock(live_mutex_);
  live_[*address] = size;
  return base_ + *address;
}

// From the quickest way to the slowest.
std::optional<std::uint64_t> Heap::find_room(platform::FreeList& pool, std::uint64_t size) {
  if (const auto address = take(pool, size)) return address;
  // A few more slabs let a loop of allocations run ahead of its scrubs.
  reclaim(/*waits=*/&pool == &large_ || small_bytes_ >= slab_bytes_);
  if (const auto address = take(pool, size)) return address;

  // A GPU maps a big page as fast as a small one.
  const std::uint64_t big = manager_.quote().geometry.big_page_bytes;
  std::uint64_t ample = size;
  if (&pool == &small_) ample = std::clamp(small_bytes_, size, std::max(size, slab_bytes_));
  if (big != 0 && ample >= 8 * big) ample = round_up(ample, big);
  if (grow(pool, size, ample)) return take(pool, size);

  reclaim(/*waits=*/true);
  for (platform::FreeList* any : {&small_, &large_}) {
    if (const auto address = take(*any, size)) return address;
  }
  release(0);
  return grow(pool, size, size) ? take(pool, size) : std::nullopt;
}

std::optional<std::uint64_t> Heap::take(platform::FreeList& pool, std::uint64_t size) {
  const std::optional<std::uint64_t> place = pool.take(size);
  if (!place) return std::nullopt;
  auto& [start, slab] = *slab_of(*place / 2);
  if (slab.allocations++ == 0) idle_bytes_ -= slab.size;
  return *place - start;
}

bool Heap::grow(platform::FreeList& pool, std::uint64_t needed, std::uint64_t ample) {
  const std::uint64_t page_bytes = manager_.quote().geometry.page_bytes;
  const std::uint64_t size = round_up(ample, page_bytes);
  std::vector<Mapping> mappings = streams_.manage([&] { return manager_.map(size / page_bytes); });
  if (mappings.empty()) return false;
  const std::uint64_t start = mappings.front().virtual_page * page_bytes;
  manager_.health().guard([&] {
    slabs_.emplace(start, Slab{size, std::move(mappings), pool});
    // Another allocation in what is left over would pin all of a huge slab.
    pool.give(listed(start, start), &pool == &large_ && size > kept_bytes_ ? needed : size);
  });
  idle_bytes_ += size;
  if (&pool == &small_) small_bytes_ += size;
  return true;
}

// Memory is given out again only once its scrub has completed, so no stream need follow that.
void Heap::reclaim(bool waits) {
  for (const auto& [address, size] : scrubber_.collect(waits)) {
    auto& [start, slab] = *slab_of(address);
    slab.pool.give(listed(start, address), size);
  }
}

// Freeing.

void Heap::free(std::uint64_t pointer) {
  const std::uint64_t address = pointer - base_;
  std::unique_lock live_lock(live_mutex_);
  const auto allocation = live_.extract(address);
  live_lock.unlock();
  if (!allocation) {
    throw Error(Cause::bad_argument, "no live allocation starts at " + hex(pointer) +
                                         ": it has been freed already, or was never made");
  }
  manager_.health().guard([&] {
    streams_.synchronize_all();
    streams_.manage([] {});  // for another thread's measurement, which may be of this range
    const std::lock_guard lock(mutex_);
    const std::uint64_t size = round_up(allocation.mapped(), alignment);
    auto& [start, slab] = *slab_of(address);
    if (--slab.allocations == 0) idle_bytes_ += slab.size;
    if (slab.allocations == 0 && slab.size > kept_bytes_) {
      // It goes back below, and the device scrubs it.
      slab.pool.give(listed(start, address), size);
    } else {
      scrubber_.add({address, size});
    }
    release(kept_bytes_);
  });
}

void Heap::finish() {
  const std::lock_guard lock(mutex_);
  reclaim(/*waits=*/true);
}

void Heap::trim() {
  streams_.synchronize_all();
  const std::lock_guard lock(mutex_);
  release(0);
}

// The largest idle slabs go first.
void Heap::release(std::uint64_t kept_bytes) {
  if (idle_bytes_ <= kept_bytes) return;
  manager_.health().guard([&] {
    std::vector<Slabs::iterator> idle;
    for (auto slab = slabs_.begin(); slab != slabs_.end(); ++slab) {
      if (slab->second.allocations == 0) idle.push_back(slab);
    }
    std::stable_sort(idle.begin(), idle.end(),
                     [](auto one, auto other) { return one->second.size > other->second.size; });
    reclaim(/*waits=*/true);
    streams_.manage_at_rest([&] {
      for (auto slab = idle.begin(); idle_bytes_ > kept_bytes; ++slab) unmap(*slab);
    });
  });
}

void Heap::unmap(Slabs::iterator slab) {
  const auto gone = slabs_.extract(slab);
  const auto& [size, mappings, pool, allocations] = gone.mapped();
  pool.remove_run(listed(gone.key(), gone.key()));
  idle_bytes_ -= size;
  if (&pool == &small_) small_bytes_ -= size;
  manager_.unmap(mappings);
}

}  // namespace casemate::runtime
