#include "device/pmm.hpp"

#include <algorithm>
#include <limits>

#include "wire/bytes.hpp"

namespace casemate::device {
namespace {

using wire::Status;

template <class Items, class Predicate>
bool exists(const Items& items, Predicate predicate) {
  return std::any_of(items.begin(), items.end(), predicate);
}

bool has_duplicate(Pages pages) {
  std::sort(pages.begin(), pages.end());
  return std::adjacent_find(pages.begin(), pages.end()) != pages.end();
}

}  // namespace

// Pages.

bool Pmm::is_unprotected(std::uint64_t page) const { return page < geometry_.unprotected_pages; }

bool Pmm::is_protected(Page page) const {
  return !is_unprotected(page) && page - geometry_.unprotected_pages < geometry_.protected_pages;
}

bool Pmm::is_free(Page page) const { return is_protected(page) && pmm_.count(page) == 0; }

bool Pmm::is_locked(Page page) const {
  const auto found = pmm_.find(page);
  return found != pmm_.end() && found->second.locked;
}

Status Pmm::claim_check(ContextId context, const Pages& pages, Kind kind) const {
  std::vector<Metadata> held;
  for (const Page page : pages) {
    if (const auto found = pmm_.find(page); found != pmm_.end()) held.push_back(found->second);
  }
  const auto foreign = [&](const Metadata& page) { return page.owner != context; };
  const auto other_kind = [&](const Metadata& page) { return !foreign(page) && page.kind != kind; };
  const auto same_kind = [&](const Metadata& page) { return !foreign(page) && page.kind == kind; };
  if (exists(held, foreign)) return Status::page_owned;
  if (exists(held, other_kind)) return Status::wrong_kind;
  if (exists(held, same_kind)) return Status::page_aliased;
  return Status::ok;
}

void Pmm::claim(const Channel& channel, Page page, Kind kind) {
  pmm_[page] = {kind, channel.context, channel.role == Role::secure};
}

// Unprotected pages have no owner to lose.
Pages Pmm::release(const Pages& pages) {
  Pages freed;
  for (const Page page : pages) {
    if (pmm_.erase(page) != 0) freed.push_back(page);
  }
  return freed;
}

// Channels.

Status Pmm::live_check(ChannelId id) const {
  if (id >= geometry_.channels) return Status::bad_channel;
  if (channels_.count(id) == 0) return Status::no_channel;
  return Status::ok;
}

Status Pmm::target_check(ChannelId id) const {
  if (const Status status = live_check(id); status != Status::ok) return status;
  if (role(id) == Role::bootstrap) return Status::bootstrap_target;
  return Status::ok;
}

Status Pmm::unused_check(ChannelId id) const {
  if (id >= geometry_.channels) return Status::bad_channel;
  if (channels_.count(id) != 0) return Status::channel_in_use;
  return Status::ok;
}

// Reset and MMIO.

void Pmm::reset_effect() {
  pmm_.clear();
  channels_.clear();
}

Status Pmm::mmio_check(std::uint64_t address, std::uint64_t size) const {
  const auto region_bytes = std::uint64_t{geometry_.unprotected_pages} * geometry_.page_bytes;
  if (size == 0 || size > wire::max_inline_bytes) return Status::bad_range;
  if (!wire::within(address, size, region_bytes)) return Status::mmio_denied;
  return Status::ok;
}

Status Pmm::bind_check(ChannelId id, Page page) const {
  if (const Status status = unused_check(id); status != Status::ok) return status;
  if (!is_unprotected(page)) return Status::mmio_denied;
  return Status::ok;
}

void Pmm::bind_effect(ChannelId id) { channels_[id] = Channel{}; }

// CH_CREATE.

Status Pmm::create_check(ChannelId id, Page descriptor, Page directory) const {
  if (const Status status = unused_check(id); status != Status::ok) return status;
  if (!is_protected(descriptor) || !is_protected(directory)) return Status::not_protected;
  if (descriptor == directory) return Status::duplicate_page;
  return claim_check(next_context(), {descriptor, directory}, Kind::descriptor);
}

void Pmm::create_effect(ChannelId id, Role role, Page descriptor, Page directory) {
  Channel& channel = channels_[id] =
      Channel{role, ++last_context_, {descriptor, directory}, {}, {}};
  claim(channel, descriptor, Kind::descriptor);
  claim(channel, directory, Kind::directory);
}

// CH_PDE.

Status Pmm::link_check(ChannelId id, std::uint32_t index, Page page) const {
  const Channel& channel = channels_.at(id);
  if (index >= geometry_.directory_entries) return Status::bad_range;
  if (channel.tables.count(index) != 0) return Status::already_mapped;
  if (!is_protected(page)) return Status::not_protected;
  return claim_check(channel.context, {page}, Kind::table);
}

void Pmm::link_effect(ChannelId id, std::uint32_t index, Page page) {
  Channel& channel = channels_.at(id);
  channel.tables[index] = page;
  claim(channel, page, Kind::table);
}

Status Pmm::unlink_check(ChannelId id, std::uint32_t index) const {
  const Channel& channel = channels_.at(id);
  const Range table{std::uint64_t{index} * geometry_.table_entries, geometry_.table_entries};
  if (index >= geometry_.directory_entries) return Status::bad_range;
  if (channel.tables.count(index) == 0) return Status::no_table;
  if (!entries_in(channel, table).empty()) return Status::table_not_empty;
  return Status::ok;
}

Pages Pmm::unlink_effect(ChannelId id, std::uint32_t index) {
  return release({channels_.at(id).tables.extract(index).mapped()});
}

// CH_PTE.

std::vector<Pmm::Entry> Pmm::entries_in(const Channel& channel, Range range) {
  std::vector<Entry> entries;
  for (auto next = channel.entries.lower_bound(range.first);
       next != channel.entries.end() && next->first - range.first < range.count; ++next) {
    entries.push_back(next->second);
  }
  return entries;
}

Status Pmm::range_check(const Channel& channel, Range range) const {
  const std::uint64_t index = range.first / geometry_.table_entries;
  const std::uint64_t entry = range.first % geometry_.table_entries;
  if (range.count == 0 || index >= geometry_.directory_entries) return Status::bad_range;
  if (!wire::within(entry, range.count, geometry_.table_entries)) return Status::bad_range;
  if (channel.tables.count(index) == 0) return Status::no_table;
  return Status::ok;
}

Status Pmm::map_check(ChannelId id, std::uint64_t first, const Pages& pages) const {
  const Channel& channel = channels_.at(id);
  const Range range{first, pages.size()};
  const auto unreachable = [&](Page page) { return !is_unprotected(page) && !is_protected(page); };
  if (const Status status = range_check(channel, range); status != Status::ok) return status;
  if (!entries_in(channel, range).empty()) return Status::already_mapped;
  if (exists(pages, unreachable)) return Status::bad_page;
  if (has_duplicate(pages)) return Status::duplicate_page;
  return claim_check(channel.context, pages, Kind::data);
}

bool Pmm::has_allocation_numbers(ChannelId id) const {
  return channels_.at(id).last_allocation < std::numeric_limits<std::uint64_t>::max();
}

wire::Summary Pmm::map_effect(ChannelId id, std::uint64_t first, const Pages& pages) {
  Channel& channel = channels_.at(id);
  wire::Summary summary{};
  summary.allocation = ++channel.last_allocation;
  summary.virtual_page = first;
  summary.channel = id;
  for (const Page page : pages) {
    channel.entries[first + summary.count++] = {page, channel.last_allocation};
    if (!is_protected(page)) continue;
    ++summary.protected_count;
    if (is_free(page)) ++summary.fresh_count;
    claim(channel, page, Kind::data);
  }
  return summary;
}

Status Pmm::unmap_check(ChannelId id, Range range, std::optional<std::uint64_t> authorised) const {
  const Channel& channel = channels_.at(id);
  if (const Status status = range_check(channel, range); status != Status::ok) return status;
  const std::vector<Entry> entries = entries_in(channel, range);
  const auto locked = [&](const Entry& entry) { return is_locked(entry.page); };
  const auto stale = [&](const Entry& entry) { return entry.allocation != authorised; };
  if (entries.size() != range.count) return Status::not_mapped;
  if (!authorised && exists(entries, locked)) return Status::not_authorised;
  if (authorised && exists(entries, stale)) return Status::stale_authorisation;
  return Status::ok;
}

Pages Pmm::unmap_effect(ChannelId id, Range range) {
  Channel& channel = channels_.at(id);
  Pages pages;
  for (std::uint64_t i = 0; i < range.count; ++i) {
    pages.push_back(channel.entries.extract(range.first + i).mapped().page);
  }
  return release(pages);
}

// CH_DESTROY.

Pages Pmm::destroy_effect(ChannelId id) {
  const Channel channel = std::move(channels_.extract(id).mapped());
  Pages pages = channel.own_pages;
  for (const auto& table : channel.tables) pages.push_back(table.second);
  for (const auto& entry : channel.entries) pages.push_back(entry.second.page);
  return release(pages);
}

// Engines.

std::optional<Pages> Pmm::translate(ChannelId id, Range range) const {
  Pages pages;
  for (const Entry& entry : entries_in(channels_.at(id), range)) pages.push_back(entry.page);
  if (pages.size() != range.count) return std::nullopt;
  return pages;
}

}  // namespace casemate::device
