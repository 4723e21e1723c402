#include "device/device.hpp"

#include <algorithm>
#include <chrono>

namespace casemate::device {

using transport::answered;
using wire::Buffer;
using wire::fixed_part;
using wire::number;
using wire::Opcode;
using wire::Outcome;
using wire::Status;
using wire::View;

namespace {

constexpr std::size_t max_flights = 16;  // each holds a buffer on the GPU

bool is_ready(const std::shared_future<Buffer>& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

Device::Device(platform::Gpu& gpu, const Identity& identity, const Config& config)
    : geometry_(validated(config.geometry)),
      attester_(identity, config),
      pmm_(geometry_),
      memory_(gpu, geometry_),
      engine_(gpu, geometry_, pmm_, memory_) {}

std::unique_lock<std::mutex> Device::enter_beside_flights() {
  std::unique_lock lock(mutex_);
  if (halted_) throw Error(Cause::gpu_failure, "the device has halted: a scrub failed");
  return lock;
}

std::unique_lock<std::mutex> Device::enter() {
  auto lock = enter_beside_flights();
  land_all();
  return lock;
}

void Device::scrub(const Pages& freed) {
  halted_ = true;
  memory_.scrub(freed);
  halted_ = false;
}

void Device::reset() {
  const std::lock_guard lock(mutex_);
  land_all();
  sessions_.clear();
  pmm_.reset_effect();
  halted_ = true;
  memory_.scrub_all();
  halted_ = false;
  error_register_ = Status::ok;
}

Status Device::error_register() {
  const std::lock_guard lock(mutex_);
  land_all();
  return error_register_;
}

transport::HostMemory Device::host_memory() {
  const std::lock_guard lock(mutex_);
  return engine_.host_memory();
}

// MMIO.

Extent Device::physical(std::uint64_t address, std::size_t size) const {
  Extent extent{{}, address % geometry_.page_bytes, size};
  const std::uint64_t last = (address + size - 1) / geometry_.page_bytes;
  for (std::uint64_t page = address / geometry_.page_bytes; page <= last; ++page) {
    extent.pages.push_back(static_cast<Page>(page));
  }
  return extent;
}

Outcome Device::mmio_read(std::uint64_t address, std::uint64_t size) {
  const auto lock = enter();
  error_register_ = pmm_.mmio_check(address, size);
  if (error_register_ != Status::ok) return error_register_;
  Buffer data(size);
  memory_.read(physical(address, size), data.data());
  memory_.finish();
  return {Status::ok, std::move(data)};
}

Status Device::mmio_write(std::uint64_t address, View data) {
  const auto lock = enter();
  error_register_ = pmm_.mmio_check(address, data.size());
  if (error_register_ != Status::ok) return error_register_;
  memory_.write(physical(address, data.size()), data.data());
  memory_.finish();
  return Status::ok;
}

Status Device::mmio_bind(std::uint32_t channel, std::uint32_t page) {
  const auto lock = enter();
  error_register_ = pmm_.bind_check(channel, page);
  if (error_register_ == Status::ok) pmm_.bind_effect(channel);
  return error_register_;
}

// Submit.

transport::Answer Device::post(std::uint32_t channel, View message) {
  // The one read of the driver's bytes. One past the limit is enough to refuse them.
  const std::size_t size = std::min<std::size_t>(message.size(), wire::max_message_bytes + 1);
  Buffer command = wire::concat({message.part(0, size)});

  const auto lock = enter_beside_flights();
  Status status = carrier_check(channel, command);
  if (status == Status::ok && pmm_.role(channel) == Role::secure) {
    status = spend(channel, command);
    if (status == Status::ok) return run_spent(channel, wire::tail<wire::Sealed>(command));
  }
  land_all();
  if (status != Status::ok) return answered(reply(status));
  if (pmm_.role(channel) == Role::normal) return answered(reply(engine_.access(channel, command)));
  return answered(reply(manage(command)));
}

Buffer Device::reply(const Outcome& outcome) {
  error_register_ = outcome.status;
  return wire::encode(outcome);
}

Status Device::carrier_check(ChannelId carrier, View message) const {
  if (const Status status = pmm_.live_check(carrier); status != Status::ok) return status;
  if (const Status status = wire::check_command(message); status != Status::ok) return status;
  const Role role = pmm_.role(carrier);
  const Opcode opcode = wire::opcode_of(message);
  const bool management = wire::is_management(opcode);
  const bool access = opcode == Opcode::read || opcode == Opcode::write;
  if (role == Role::bootstrap && !management) return Status::no_engine;
  if (role == Role::normal && management) return Status::not_bootstrap;
  if (role == Role::normal && !access) return Status::not_secure;
  if (role == Role::secure && opcode != Opcode::sealed) return Status::not_sealed;
  return Status::ok;
}

// Management commands.

Outcome Device::manage(Buffer& message) {
  switch (wire::opcode_of(message)) {
    case Opcode::ch_create:
      return ch_create(fixed_part<wire::ChCreate>(message));
    case Opcode::ch_pde:
      return ch_pde(fixed_part<wire::ChPde>(message));
    case Opcode::ch_pte:
      return ch_pte(message);
    case Opcode::ch_destroy:
      return ch_destroy(message);
    default:
      return {Status::ok, attester_.certificates()};
  }
}

Outcome Device::ch_create(const wire::ChCreate& command) {
  const bool secure = command.kind == number(wire::ChannelKind::secure);
  if (!secure && command.kind != number(wire::ChannelKind::normal)) return Status::bad_argument;
  if (secure && (command.suites & number(wire::Suite::aes_256_gcm)) == 0) return Status::bad_suite;
  const auto agreement = secure ? Agreement::with(command.public_key) : std::nullopt;
  if (secure && !agreement) return Status::bad_public_key;
  const Status status =
      pmm_.create_check(command.channel, command.descriptor_page, command.directory_page);
  if (status != Status::ok) return status;

  Buffer body;
  if (agreement) {
    const wire::Quote quote = attester_.quote(command, pmm_.next_context(), *agreement);
    body = attester_.sign(quote);
    sessions_.insert_or_assign(command.channel,
                               Session(wire::ChannelKeys::derive(agreement->secret, quote)));
  }
  pmm_.create_effect(command.channel, secure ? Role::secure : Role::normal, command.descriptor_page,
                     command.directory_page);
  return {Status::ok, std::move(body)};
}

Status Device::ch_pde(const wire::ChPde& command) {
  Status status = pmm_.target_check(command.channel);
  if (status != Status::ok) return status;
  if (command.page == wire::no_page) {
    status = pmm_.unlink_check(command.channel, command.index);
    if (status == Status::ok) scrub(pmm_.unlink_effect(command.channel, command.index));
  } else {
    status = pmm_.link_check(command.channel, command.index, command.page);
    if (status == Status::ok) pmm_.link_effect(command.channel, command.index, command.page);
  }
  return status;
}

// The target's checks and then, if the command has an authorisation, those that spend it.
template <class Command>
Status Device::authorise(const Command& command, Buffer& message) {
  const Status status = pmm_.target_check(command.channel);
  if (status != Status::ok || command.counter == 0) return status;
  const bool maps = wire::tail<Command>(message).size() != 0;
  if (pmm_.role(command.channel) != Role::secure || maps) return Status::bad_argument;
  Session& session = sessions_.at(command.channel);
  if (command.counter <= session.last_authorisation) return Status::bad_sequence;
  if (!session.keys.authorisation.open<Command>(command.counter, message)) return Status::bad_tag;
  session.last_authorisation = command.counter;
  return Status::ok;
}

Outcome Device::ch_pte(Buffer& message) {
  const auto command = fixed_part<wire::ChPte>(message);
  if (const Status status = authorise(command, message); status != Status::ok) return status;
  const Pages pages = wire::pages_of(message);
  return pages.empty() ? unmap(command) : map(command, pages);
}

Outcome Device::map(const wire::ChPte& command, const Pages& pages) {
  const Status status = pmm_.map_check(command.channel, command.virtual_page, pages);
  if (status != Status::ok) return status;
  if (!pmm_.has_allocation_numbers(command.channel)) {
    destroy(command.channel);
    return Status::no_channel;
  }
  if (pmm_.role(command.channel) == Role::secure) {
    engine_.reserve(sessions_.at(command.channel).cipher);
  }
  memory_.back(pages);
  wire::Summary summary = pmm_.map_effect(command.channel, command.virtual_page, pages);
  if (pmm_.role(command.channel) != Role::secure) return Status::ok;

  summary.digest = wire::sha256(wire::bytes_of(pages));
  wire::ChannelKey& key = sessions_.at(command.channel).keys.summary;
  return {Status::ok,
          key.seal<wire::Summary>(summary.allocation, wire::concat({wire::bytes_of(summary)}))};
}

Status Device::unmap(const wire::ChPte& command) {
  const Range range{command.virtual_page, command.count};
  const auto authorised = command.counter != 0 ? std::optional(command.allocation) : std::nullopt;
  const Status status = pmm_.unmap_check(command.channel, range, authorised);
  if (status == Status::ok) scrub(pmm_.unmap_effect(command.channel, range));
  return status;
}

Status Device::ch_destroy(Buffer& message) {
  const auto command = fixed_part<wire::ChDestroy>(message);
  const Status status = authorise(command, message);
  if (status == Status::ok) destroy(command.channel);
  return status;
}

void Device::destroy(ChannelId channel) {
  sessions_.erase(channel);
  scrub(pmm_.destroy_effect(channel));
}

// Sealed commands.

Status Device::spend(ChannelId carrier, Buffer& message) {
  Session& session = sessions_.at(carrier);
  const std::uint64_t sequence = fixed_part<wire::Sealed>(message).sequence;
  if (sequence == 0 || sequence - 1 != session.last_sequence) return Status::bad_sequence;
  if (!session.keys.command.open<wire::Sealed>(sequence, message)) return Status::bad_tag;
  session.last_sequence = sequence;
  return Status::ok;
}

// No flight changes what these checks look at.
Status Device::inner_check(ChannelId carrier, View command) const {
  if (const Status status = wire::check_command(command); status != Status::ok) return status;
  const Opcode opcode = wire::opcode_of(command);
  if (opcode == Opcode::sealed) return Status::bad_opcode;
  if (wire::is_management(opcode)) return Status::not_bootstrap;
  return wire::is_copy(opcode) ? engine_.copy_check(carrier, command) : Status::ok;
}

transport::Answer Device::run_spent(ChannelId carrier, View command) {
  Session& session = sessions_.at(carrier);
  const std::uint64_t sequence = session.last_sequence;
  const Status status = inner_check(carrier, command);
  const bool copies = status == Status::ok && wire::is_copy(wire::opcode_of(command));
  if (!copies || session.faulted || !can_overlap(command)) land_all();

  if (session.faulted) return answered(complete(session, sequence, Status::faulted));
  if (status != Status::ok) return answered(complete(session, sequence, status));
  if (!copies) return answered(complete(session, sequence, engine_.access(carrier, command)));
  return launch({carrier, sequence, engine_.start(carrier, command, session.cipher), {}});
}

Buffer Device::complete(Session& session, std::uint64_t sequence, const Outcome& outcome) {
  return wire::seal_message(session.keys.completion, Opcode::completion, sequence, reply(outcome));
}

// Flights.

bool Device::can_overlap(View command) {
  const auto conflicts = [&](const Flight& flight) { return flight.chunk.conflicts_with(command); };
  return flights_.size() < max_flights &&
         std::none_of(flights_.begin(), flights_.end(), conflicts) && engine_.has_room();
}

// Whoever wants the answer does the slow parts, and holds the lock for none of them.
transport::Answer Device::launch(Flight flight) {
  std::vector<std::shared_future<bool>> crossings{flight.chunk.crossed};
  for (const Flight& earlier : flights_) crossings.push_back(earlier.chunk.crossed);
  const bool writes_pages = flight.chunk.opcode == Opcode::copy_in;
  const std::shared_future<Buffer> completion = flight.completion.get_future();
  flights_.push_back(std::move(flight));
  return [this, crossings = std::move(crossings), completion, writes_pages] {
    for (const std::shared_future<bool>& crossed : crossings) crossed.wait();
    if (!is_ready(completion)) {
      const std::lock_guard lock(mutex_);
      while (!is_ready(completion)) land_oldest();
    }
    if (writes_pages) memory_.finish();
    return completion.get();
  };
}

void Device::land_oldest() {
  Flight flight = std::move(flights_.front());
  flights_.pop_front();
  flight.chunk.crossed.wait();
  Session& session = sessions_.at(flight.carrier);
  try {
    // An earlier flight may have faulted the context since this one started.
    const Status status =
        session.faulted ? Status::faulted : engine_.commit(std::move(flight.chunk));
    if (status == Status::bad_chunk) session.faulted = true;
    flight.completion.set_value(complete(session, flight.sequence, status));
  } catch (...) {
    session.faulted = true;  // so that no later command runs as if this one had
    flight.completion.set_exception(std::current_exception());
  }
}

void Device::land_all() {
  while (!flights_.empty()) land_oldest();
}

}  // namespace casemate::device
