// The protected memory metadata and the tables that it guards: spec/pmm/Pmm.tla in C++.
//
// Each action is a check, which changes nothing, and an effect, which needs the check to have
// passed. An effect returns the pages that it freed, for the caller to scrub.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "wire/protocol.gen.hpp"

namespace casemate::device {

using Page = std::uint32_t;
using Pages = std::vector<Page>;
using ChannelId = std::uint32_t;
using ContextId = std::uint64_t;

enum class Role { bootstrap, normal, secure };

// Virtual pages.
struct Range {
  std::uint64_t first;
  std::uint64_t count;
};

class Pmm {
 public:
  using Status = wire::Status;

  explicit Pmm(const wire::Geometry& geometry) : geometry_(geometry) {}

  void reset_effect();

  [[nodiscard]] Status mmio_check(std::uint64_t address, std::uint64_t size) const;

  [[nodiscard]] Status bind_check(ChannelId id, Page page) const;
  void bind_effect(ChannelId id);

  [[nodiscard]] Status live_check(ChannelId id) const;
  [[nodiscard]] Status target_check(ChannelId id) const;

  [[nodiscard]] Status create_check(ChannelId id, Page descriptor, Page directory) const;
  void create_effect(ChannelId id, Role role, Page descriptor, Page directory);

  // The rest need a channel that has passed target_check.
  [[nodiscard]] Status link_check(ChannelId id, std::uint32_t index, Page page) const;
  void link_effect(ChannelId id, std::uint32_t index, Page page);

  [[nodiscard]] Status unlink_check(ChannelId id, std::uint32_t index) const;
  [[nodiscard]] Pages unlink_effect(ChannelId id, std::uint32_t index);

  [[nodiscard]] Status map_check(ChannelId id, std::uint64_t first, const Pages& pages) const;
  // Returns the summary, without its digest and tag.
  wire::Summary map_effect(ChannelId id, std::uint64_t first, const Pages& pages);

  // `authorised` is the allocation that a spent authorisation names.
  [[nodiscard]] Status unmap_check(ChannelId id, Range range,
                                   std::optional<std::uint64_t> authorised) const;
  [[nodiscard]] Pages unmap_effect(ChannelId id, Range range);

  [[nodiscard]] Pages destroy_effect(ChannelId id);

  // The physical pages behind a range, if all of it is mapped.
  [[nodiscard]] std::optional<Pages> translate(ChannelId id, Range range) const;

  [[nodiscard]] Role role(ChannelId id) const { return channels_.at(id).role; }
  [[nodiscard]] bool has_allocation_numbers(ChannelId id) const;
  // The identity that create_effect will give out next.
  [[nodiscard]] ContextId next_context() const { return last_context_ + 1; }

 private:
  enum class Kind { descriptor, directory, table, data };

  struct Metadata {
    Kind kind;
    ContextId owner;
    bool locked;
  };

  struct Entry {
    Page page;
    std::uint64_t allocation;
  };

  struct Channel {
    Role role = Role::bootstrap;
    ContextId context = 0;
    Pages own_pages;                         // the descriptor and the directory
    std::map<std::uint64_t, Page> tables;    // by index in the directory
    std::map<std::uint64_t, Entry> entries;  // of all its tables, by virtual page
    std::uint64_t last_allocation = 0;
  };

  [[nodiscard]] bool is_unprotected(std::uint64_t page) const;
  [[nodiscard]] bool is_protected(Page page) const;
  [[nodiscard]] bool is_free(Page page) const;
  [[nodiscard]] bool is_locked(Page page) const;
  [[nodiscard]] static std::vector<Entry> entries_in(const Channel& channel, Range range);

  [[nodiscard]] Status unused_check(ChannelId id) const;
  [[nodiscard]] Status range_check(const Channel& channel, Range range) const;
  [[nodiscard]] Status claim_check(ContextId context, const Pages& pages, Kind kind) const;
  void claim(const Channel& channel, Page page, Kind kind);
  [[nodiscard]] Pages release(const Pages& pages);

  wire::Geometry geometry_;
  std::unordered_map<Page, Metadata> pmm_;  // a free page has no entry
  std::map<ChannelId, Channel> channels_;   // the live ones
  ContextId last_context_ = 0;
};

}  // namespace casemate::device
