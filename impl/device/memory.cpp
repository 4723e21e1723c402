#include "device/memory.hpp"

#include <algorithm>

namespace casemate::device {
namespace {

constexpr std::size_t max_slab_bytes = std::size_t{32} << 20;
// Giving memory back waits for the whole GPU, so keep some for the next allocation.
constexpr std::size_t kept_idle_slabs = 4;

}  // namespace

Memory::Memory(platform::Gpu& gpu, const wire::Geometry& geometry)
    : gpu_(gpu),
      page_bytes_(geometry.page_bytes),
      page_count_(std::size_t{geometry.unprotected_pages} + geometry.protected_pages),
      slab_pages_(std::clamp<std::size_t>(max_slab_bytes / page_bytes_, 1, max_slab_pages)),
      stream_(gpu) {}

Memory::~Memory() {
  try {
    scrub_all();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a failed GPU takes no more work
  }
}

Memory::Slab& Memory::slab_of(Page page) {
  const std::size_t index = page / slab_pages_;
  if (const auto found = slabs_.find(index); found != slabs_.end()) return found->second;
  const std::size_t pages = std::min(slab_pages_, page_count_ - index * slab_pages_);
  platform::Allocation bytes(gpu_, platform::Memory::gpu, pages * page_bytes_);
  gpu_.fill(bytes.data(), 0, bytes.size(), stream());
  idle_.insert(index);
  return slabs_.emplace(index, Slab{std::move(bytes), {}}).first->second;
}

void Memory::back(const Pages& pages) {
  try {
    for (const Page page : pages) slab_of(page);
  } catch (...) {
    trim();
    throw;
  }
  for (const Page page : pages) {
    slab_of(page).used.set(page % slab_pages_);
    idle_.erase(page / slab_pages_);
  }
}

std::vector<Memory::Run> Memory::runs(const Extent& extent) {
  back(extent.pages);
  std::vector<Run> result;
  std::size_t offset = extent.offset;
  std::size_t left = extent.size;
  for (const Page page : extent.pages) {
    std::uint8_t* slab = slab_of(page).bytes.data();
    const Run run{slab + page % slab_pages_ * page_bytes_ + offset,
                  std::min(left, page_bytes_ - offset)};
    // One copy may not span two allocations, even if they touch.
    if (!result.empty() && run.data != slab &&
        result.back().data + result.back().size == run.data) {
      result.back().size += run.size;
    } else {
      result.push_back(run);
    }
    offset = 0;
    left -= run.size;
  }
  return result;
}

void Memory::read(const Extent& extent, std::uint8_t* to) {
  for (const Run& run : runs(extent)) {
    gpu_.copy(to, run.data, run.size, stream());
    to += run.size;
  }
}

void Memory::write(const Extent& extent, const std::uint8_t* from) {
  for (const Run& run : runs(extent)) {
    gpu_.copy(run.data, from, run.size, stream());
    from += run.size;
  }
}

void Memory::zero(const Extent& extent) {
  for (const Run& run : runs(extent)) gpu_.fill(run.data, 0, run.size, stream());
}

void Memory::finish() { gpu_.synchronize(stream()); }

void Memory::scrub(const Pages& pages) {
  Pages used;
  for (const Page page : pages) {
    const auto found = slabs_.find(page / slab_pages_);
    if (found != slabs_.end() && found->second.used[page % slab_pages_]) used.push_back(page);
  }
  zero({used, 0, used.size() * page_bytes_});
  for (const Page page : used) {
    if (slab_of(page).used.reset(page % slab_pages_).none()) idle_.insert(page / slab_pages_);
  }
  trim();
}

void Memory::scrub_all() {
  Pages pages;
  for (const auto& [index, slab] : slabs_) {
    for (std::size_t i = 0; i < slab_pages_; ++i) {
      if (slab.used[i]) pages.push_back(static_cast<Page>(index * slab_pages_ + i));
    }
  }
  scrub(pages);
}

void Memory::trim() {
  finish();
  while (idle_.size() > kept_idle_slabs) {
    slabs_.erase(idle_.extract(std::prev(idle_.end())).value());
  }
}

}  // namespace casemate::device
