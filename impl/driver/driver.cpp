#include "driver/driver.hpp"

#include <algorithm>
#include <utility>

#include "platform/error.hpp"

namespace casemate::driver {
namespace {

using wire::Buffer;
using wire::Opcode;
using wire::View;

constexpr std::uint32_t bootstrap_channel = 0;

bool succeeded(View reply) {
  const std::optional<wire::Outcome> outcome = wire::decode_reply(reply);
  return outcome && outcome->status == wire::Status::ok;
}

}  // namespace

// The books of one context.
class Driver::Client final : public transport::Connection {
 public:
  explicit Client(Driver& driver)
      : driver_(driver),
        table_entries_(driver.geometry_.table_entries),
        // Page 0 stays unmapped, so that no buffer has the null address.
        addresses_(1, driver.geometry_.directory_entries * table_entries_ - 1) {}

  ~Client() override {
    try {
      if (channel_)
        destroy(wire::encode(Opcode::ch_destroy, wire::ChDestroy{{}, *channel_, 0, 0, {}}));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its pages stay taken
    }
  }

  Buffer certificates() override {
    return driver_.manage(wire::encode(Opcode::get_certificates, wire::GetCertificates{}));
  }

  Buffer create(View ch_create) override {
    auto command = wire::fixed_part<wire::ChCreate>(ch_create);
    const std::lock_guard lock(driver_.mutex_);
    if (channel_) throw Error(Cause::bad_argument, "the connection already has a context");
    if (driver_.pages_.size() < 2) {
      throw Error(Cause::out_of_memory, "the device has no memory for another context");
    }
    const std::optional<std::uint64_t> channel = driver_.channels_.take();
    if (!channel)
      throw Error(Cause::out_of_memory, "the device has no channel for another context");
    // From here on the destructor gives these back.
    channel_ = command.channel = static_cast<std::uint32_t>(*channel);
    own_pages_ = take_pages(2);
    command.descriptor_page = own_pages_[0];
    command.directory_page = own_pages_[1];
    return driver_.manage(wire::bytes_of(command));
  }

  std::vector<Buffer> map(std::uint64_t count) override {
    const std::lock_guard lock(driver_.mutex_);
    std::vector<Buffer> replies;
    const auto first = count <= driver_.pages_.size() ? addresses_.take(count) : std::nullopt;
    if (!first) return replies;
    const std::uint64_t end = *first + count;
    std::uint64_t next = *first;
    while (next < end) {
      const std::uint64_t part = std::min(end - next, table_entries_ - next % table_entries_);
      std::optional<Buffer> reply = map_in_table(next, part);
      if (!reply) break;
      replies.push_back(std::move(*reply));
      next += part;
    }
    addresses_.give(next, end - next);
    return replies;
  }

  Buffer unmap(View ch_pte) override {
    const auto command = wire::fixed_part<wire::ChPte>(ch_pte);
    const std::lock_guard lock(driver_.mutex_);
    require_own(command.channel, wire::tail<wire::ChPte>(ch_pte));
    Buffer reply = driver_.manage(wire::encode(Opcode::ch_pte, command));
    if (!succeeded(reply)) return reply;
    for (std::uint64_t i = 0; i < command.count; ++i) {
      driver_.pages_.give(mapped_.extract(command.virtual_page + i).mapped());
    }
    addresses_.give(command.virtual_page, command.count);
    unlink_if_empty(command.virtual_page / table_entries_);
    return reply;
  }

  Buffer destroy(View ch_destroy) override {
    const auto command = wire::fixed_part<wire::ChDestroy>(ch_destroy);
    const std::lock_guard lock(driver_.mutex_);
    require_own(command.channel, wire::tail<wire::ChDestroy>(ch_destroy));
    Buffer reply = driver_.manage(wire::encode(Opcode::ch_destroy, command));
    // NO_CHANNEL means that CH_CREATE was refused, and left the pages free.
    const std::optional<wire::Outcome> outcome = wire::decode_reply(reply);
    if (!succeeded(reply) && !(outcome && outcome->status == wire::Status::no_channel))
      return reply;
    give_pages(own_pages_);
    for (const auto& table : std::exchange(tables_, {})) driver_.pages_.give(table.second);
    for (const auto& entry : std::exchange(mapped_, {})) driver_.pages_.give(entry.second);
    driver_.channels_.give(command.channel);
    channel_.reset();
    return reply;
  }

  transport::Answer post(View sealed) override {
    std::unique_lock lock(driver_.mutex_);
    const std::uint32_t carrier = channel();
    lock.unlock();
    return driver_.device_.post(carrier, sealed);
  }

  transport::HostMemory host_memory() override { return driver_.device_.host_memory(); }

  std::uint64_t borrow(std::size_t size) override {
    if (size > driver_.geometry_.host_bytes) {
      throw Error(Cause::out_of_memory, "the device has too little host memory for this chunk");
    }
    std::unique_lock lock(driver_.host_mutex_);
    for (;; driver_.host_returned_.wait(lock)) {
      if (const std::optional<std::uint64_t> address = driver_.host_.take(size)) return *address;
    }
  }

  void give_back(std::uint64_t host_address, std::size_t size) override {
    const std::lock_guard lock(driver_.host_mutex_);
    driver_.host_.give(host_address, size);
    driver_.host_returned_.notify_all();
  }

 private:
  [[nodiscard]] std::uint32_t channel() const {
    if (!channel_) throw Error(Cause::context_closed, "the connection has no context");
    return *channel_;
  }

  // One client must not be able to destroy or map into another's context.
  void require_own(std::uint32_t target, View tail) const {
    if (target != channel() || tail.size() != 0) {
      throw Error(Cause::bad_argument, "a connection may only free its own memory");
    }
  }

  wire::Pages take_pages(std::uint64_t count) {
    wire::Pages pages;
    while (pages.size() < count) {
      const std::optional<std::uint64_t> page = driver_.pages_.take();
      if (!page) throw std::logic_error("the driver took pages without counting them");
      pages.push_back(static_cast<std::uint32_t>(*page));
    }
    return pages;
  }

  void give_pages(const wire::Pages& pages) {
    for (const std::uint32_t page : pages) driver_.pages_.give(page);
  }

  void set_table(std::uint64_t index, std::uint32_t page) {
    const wire::ChPde command{{}, channel(), static_cast<std::uint32_t>(index), page, 0};
    if (!succeeded(driver_.manage(wire::encode(Opcode::ch_pde, command)))) {
      throw Error(Cause::refused, "the device refused the driver's CH_PDE");
    }
  }

  void unlink_if_empty(std::uint64_t index) {
    const auto next = mapped_.lower_bound(index * table_entries_);
    if (next != mapped_.end() && next->first / table_entries_ == index) return;
    set_table(index, wire::no_page);
    driver_.pages_.give(tables_.extract(index).mapped());
  }

  // Nothing if the region or the GPU behind it is full.
  std::optional<Buffer> map_in_table(std::uint64_t first, std::uint64_t count) {
    const std::uint64_t index = first / table_entries_;
    const bool linked = tables_.count(index) != 0;
    if (driver_.pages_.size() < count + (linked ? 0 : 1)) return std::nullopt;
    if (!linked) set_table(index, tables_[index] = take_pages(1).front());

    wire::ChPte command{};
    command.channel = channel();
    command.count = static_cast<std::uint32_t>(count);
    command.virtual_page = first;
    const wire::Pages pages = take_pages(count);
    // Entered first, so that they come back with the context whatever goes wrong.
    for (std::uint64_t i = 0; i < count; ++i) mapped_[first + i] = pages[i];
    try {
      return driver_.manage(wire::encode(Opcode::ch_pte, command, wire::bytes_of(pages)));
    } catch (const Error& error) {
      if (error.cause() != Cause::out_of_memory) throw;
    }
    mapped_.erase(mapped_.lower_bound(first), mapped_.lower_bound(first + count));
    give_pages(pages);
    unlink_if_empty(index);
    return std::nullopt;
  }

  Driver& driver_;
  const std::uint64_t table_entries_;
  FreeList addresses_;  // virtual pages
  std::optional<std::uint32_t> channel_;
  wire::Pages own_pages_;                          // the descriptor and the directory
  std::map<std::uint64_t, std::uint32_t> tables_;  // by index
  std::map<std::uint64_t, std::uint32_t> mapped_;  // by virtual page
};

Driver::Driver(transport::DevicePort& device)
    : device_(device),
      geometry_(device.geometry()),
      channels_(bootstrap_channel + 1, geometry_.channels - 1),
      pages_(geometry_.unprotected_pages, geometry_.protected_pages),
      host_(0, geometry_.host_bytes) {
  device_.reset();
  const wire::Status status = device_.mmio_bind(bootstrap_channel, 0);
  if (status != wire::Status::ok) {
    throw Error(Cause::refused, std::string("no bootstrap channel: ") + wire::name(status));
  }
}

std::unique_ptr<transport::Connection> Driver::connect() { return std::make_unique<Client>(*this); }

std::uint64_t Driver::free_pages() {
  const std::lock_guard lock(mutex_);
  return pages_.size();
}

Buffer Driver::manage(View command) { return device_.submit(bootstrap_channel, command); }

}  // namespace casemate::driver
