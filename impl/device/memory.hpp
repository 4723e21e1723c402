// The contents of the device's pages, in GPU memory.
#pragma once

#include <bitset>
#include <map>
#include <set>

#include "device/pmm.hpp"
#include "platform/owners.hpp"

namespace casemate::device {

// `size` bytes that start `offset` bytes into the first page and run on through the others.
struct Extent {
  Pages pages;
  std::size_t offset;
  std::size_t size;
};

// Takes GPU memory a slab of pages at a time, zeroed, when one of them is first used, and gives
// slabs back once they are scrubbed. Every use of a page is queued on one stream, so
// a scrub runs after every earlier use of the page.
class Memory {
 public:
  Memory(platform::Gpu& gpu, const wire::Geometry& geometry);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  // Backs all the pages or, throwing Cause::out_of_memory, none.
  void back(const Pages& pages);

  // These queue their work. The other side may be host or GPU memory.
  void read(const Extent& extent, std::uint8_t* to);
  void write(const Extent& extent, const std::uint8_t* from);
  void zero(const Extent& extent);

  // These wait for it. Any thread may call `finish` at any time.
  void finish();
  void scrub(const Pages& pages);
  void scrub_all();

  [[nodiscard]] platform::Stream stream() const { return stream_.get(); }

 private:
  static constexpr std::size_t max_slab_pages = 64;

  struct Slab {
    platform::Allocation bytes;
    std::bitset<max_slab_pages> used;  // the other pages are zero
  };

  // Bytes that are adjacent in GPU memory.
  struct Run {
    std::uint8_t* data;
    std::size_t size;
  };

  Slab& slab_of(Page page);
  std::vector<Run> runs(const Extent& extent);
  void trim();

  platform::Gpu& gpu_;
  std::size_t page_bytes_;
  std::size_t page_count_;
  std::size_t slab_pages_;
  platform::OwnedStream stream_;
  std::map<std::size_t, Slab> slabs_;
  std::set<std::size_t> idle_;  // slabs with no used page
};

}  // namespace casemate::device
