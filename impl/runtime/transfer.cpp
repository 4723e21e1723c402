#include "runtime/transfer.hpp"

#include <algorithm>
#include <cmath>

#include "platform/parallel.hpp"

namespace casemate::runtime {
namespace {

using wire::max_inline_bytes;
using wire::Opcode;
using wire::tag_bytes;

// Up to here, carrying the bytes in commands is quicker than setting up a key on the GPU.
constexpr std::size_t longest_short_copy = std::size_t{32} << 10U;
// One core seals a fraction of what the bus moves, so a copy runs on several threads.
constexpr std::size_t max_lanes = 16;
// Each chunk, with the waking of its thread, costs about as long as a core takes to seal this much.
constexpr std::size_t chunk_cost_bytes = std::size_t{192} << 10U;
constexpr std::size_t largest_sent_chunk = std::size_t{2} << 20U;
// A longer copy waits for its stream first, or it could hold all of host memory behind a kernel.
constexpr std::size_t longest_early_copy = std::size_t{4} << 20U;
constexpr std::size_t slot_alignment = 64;
static_assert(tag_bytes <= slot_alignment);

std::size_t divide_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit; }

// Threads seal side by side and the device takes chunks in turn, so a copy takes as long as one
// chunk's sealing and all chunks' fixed costs. That is least where the two are equal.
std::size_t quickest_chunk(std::size_t size) {
  const double count = std::sqrt(static_cast<double>(size) / static_cast<double>(chunk_cost_bytes));
  const std::size_t share = divide_up(size, std::max(std::lround(count), 1L));
  return std::min(divide_up(share, max_inline_bytes) * max_inline_bytes, size);
}

// A chunk that comes back waits in private memory for its tag, and that should fit a core's cache.
// But once every slot is busy, the fixed cost of a chunk is what bounds a slow host.
std::size_t largest_received_chunk(std::size_t size) {
  return size >= 2 * max_lanes * largest_sent_chunk ? largest_sent_chunk : largest_sent_chunk / 2;
}

// The largest chunk with which all lanes' slots fit in host memory at once, unless that is tiny.
std::size_t room_for_chunk(const wire::Geometry& geometry) {
  const std::size_t units =
      std::max<std::size_t>(geometry.host_bytes / (2 * max_lanes) / slot_alignment, 2);
  return (units - 1) * slot_alignment;
}

// Room for chunks and their tags in host memory, which the driver can see. It is borrowed in one
// piece, so that lanes cannot starve each other.
class Slots {
 public:
  Slots(transport::Connection& connection, std::size_t count, std::size_t chunk)
      : connection_(connection),
        host_(connection.host_memory()),
        count_(count),
        stride_(divide_up(chunk + tag_bytes, slot_alignment) * slot_alignment),
        address_(connection.borrow(count * stride_)) {
    if (!wire::within(address_, count * stride_, host_.size)) {
      tampered("a slot lies outside host memory");
    }
  }
  Slots(const Slots&) = delete;
  Slots& operator=(const Slots&) = delete;
  ~Slots() { connection_.give_back(address_, count_ * stride_); }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::uint64_t address(std::size_t slot) const { return address_ + slot * stride_; }
  [[nodiscard]] std::uint8_t* at(std::uint64_t host_address) const {
    return host_.data + host_address;
  }

 private:
  transport::Connection& connection_;
  transport::HostMemory host_;
  std::size_t count_;
  std::size_t stride_;
  std::uint64_t address_;
};

// One copy, cut into chunks under a fresh key.
struct Plan {
  std::uint64_t number;
  std::uint64_t address;
  std::size_t size;
  std::size_t chunk;
  wire::Secret key = wire::random_secret();
};

// One thread's share of a copy. With two slots, it works on one chunk while the last one crosses.
class Lane {
 public:
  Lane(Channel& channel, const Plan& plan, const Slots& slots, platform::Tasks& chunks)
      : channel_(channel), plan_(plan), slots_(slots), chunks_(chunks), aead_(plan.key) {}

  void send(const std::uint8_t* from) {
    for (std::size_t slot = 0; const auto chunk = chunks_.take(); slot = next(slot)) {
      channel_.wait(flights_[slot].sequence);
      const wire::Copy& copy = aim(slot, *chunk);
      const wire::ChunkBinding binding = wire::chunk_binding(Opcode::copy_in, copy);
      std::uint8_t* host = slots_.at(copy.host_address);
      const wire::Tag tag = aead_.seal(wire::nonce(copy.offset), wire::bytes_of(binding),
                                       {from + copy.offset, copy.size}, host);
      std::memcpy(host + copy.size, tag.data(), tag.size());
      post(Opcode::copy_in, slot);
    }
    channel_.wait(std::max(flights_[0].sequence, flights_[1].sequence));
  }

  void receive(std::uint8_t* to) {
    for (std::size_t slot = 0; slot < slots_.count(); ++slot) ask(slot);
    // A chunk's plaintext, until its tag verifies. New memory would fault in page by page.
    thread_local wire::Buffer opened;
    if (opened.size() < plan_.chunk) opened.resize(plan_.chunk);
    const auto wipe = [&](std::uint8_t* bytes) { wire::wipe(bytes, plan_.chunk); };
    const std::unique_ptr<std::uint8_t, decltype(wipe)> plaintext(opened.data(), wipe);

    for (std::size_t slot = 0; flights_[slot].sequence != 0; slot = next(slot)) {
      channel_.wait(flights_[slot].sequence);
      const wire::ChunkBinding binding = wire::chunk_binding(Opcode::copy_out, flights_[slot].copy);
      const std::uint8_t* host = slots_.at(flights_[slot].copy.host_address);
      const auto tag = wire::fixed_part<wire::Tag>({host + binding.size, tag_bytes});
      if (!aead_.open(wire::nonce(binding.offset), wire::bytes_of(binding), {host, binding.size},
                      tag, plaintext.get())) {
        tampered("a chunk's tag does not verify");
      }
      ask(slot);
      std::memcpy(to + binding.offset, plaintext.get(), binding.size);
    }
  }

 private:
  struct Flight {
    wire::Wiped<wire::Copy> copy;
    std::uint64_t sequence = 0;
  };

  [[nodiscard]] std::size_t next(std::size_t slot) const { return (slot + 1) % slots_.count(); }

  // Each chunk is taken once, so no offset is used twice under the key.
  const wire::Copy& aim(std::size_t slot, std::size_t chunk) {
    wire::Copy& copy = flights_[slot].copy;
    copy.offset = chunk * plan_.chunk;
    copy.address = plan_.address + copy.offset;
    copy.size = static_cast<std::uint32_t>(std::min(plan_.chunk, plan_.size - copy.offset));
    copy.host_address = slots_.address(slot);
    copy.transfer = plan_.number;
    copy.key = plan_.key;
    return copy;
  }

  void post(Opcode opcode, std::size_t slot) {
    Flight& flight = flights_[slot];
    flight.sequence = channel_.post(wire::encode<wire::Copy>(opcode, flight.copy));
  }

  void ask(std::size_t slot) {
    flights_[slot].sequence = 0;
    if (const auto chunk = chunks_.take()) {
      aim(slot, *chunk);
      post(Opcode::copy_out, slot);
    }
  }

  Channel& channel_;
  const Plan& plan_;
  const Slots& slots_;
  platform::Tasks& chunks_;
  wire::Aead aead_;
  std::array<Flight, 2> flights_;
};

// A short copy travels inside sealed commands or their completions.

void write(Channel& channel, std::uint64_t address, wire::View bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += max_inline_bytes) {
    const std::size_t size = std::min<std::size_t>(max_inline_bytes, bytes.size() - at);
    channel.post(wire::encode(Opcode::write, wire::Write{{}, address + at}, bytes.part(at, size)));
  }
}

void read(Channel& channel, std::uint8_t* to, std::uint64_t address, std::size_t size) {
  for (std::size_t at = 0; at < size; at += max_inline_bytes) {
    const auto part =
        static_cast<std::uint32_t>(std::min<std::size_t>(max_inline_bytes, size - at));
    channel.post(wire::encode(Opcode::read, wire::Read{{}, address + at, part, 0}),
                 {to + at, part});
  }
}

void queue(Stream& stream, Stream::Work work, bool waits) {
  waits ? stream.run_or_defer(std::move(work)) : stream.defer(std::move(work));
}

}  // namespace

template <class Move>
void Transfers::for_each_lane(Channel& channel, std::uint64_t address, std::size_t size,
                              std::size_t largest_chunk, const Move& move) {
  channel.wait(size > longest_early_copy ? channel.last_posted() : channel.last_delivery());
  static const std::size_t lanes =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, max_lanes);
  const std::size_t room = room_for_chunk(manager_.quote().geometry);
  const Plan plan{++last_transfer_, address, size,
                  std::min({quickest_chunk(size), room, largest_chunk})};
  const std::size_t count = divide_up(size, plan.chunk);
  platform::in_parallel(count, lanes, [&](platform::Tasks& chunks) {
    const Slots slots(manager_.connection(), count > lanes ? 2 : 1, plan.chunk);
    // After a failure, the device must have stopped before the slots go to someone else.
    manager_.health().guard([&] { move(Lane(channel, plan, slots, chunks)); });
  });
}

void Transfers::send_chunks(Channel& channel, std::uint64_t address, wire::View bytes) {
  for_each_lane(channel, address, bytes.size(), largest_sent_chunk,
                [&](Lane lane) { lane.send(bytes.data()); });
}

void Transfers::receive_chunks(Channel& channel, std::uint8_t* to, std::uint64_t address,
                               std::size_t size) {
  for_each_lane(channel, address, size, largest_received_chunk(size),
                [&](Lane lane) { lane.receive(to); });
}

void Transfers::upload(std::uint64_t address, wire::View bytes) {
  const std::size_t chunk =
      std::min({room_for_chunk(manager_.quote().geometry), largest_sent_chunk, bytes.size()});
  const Slots slots(manager_.connection(), 1, chunk);
  for (std::size_t at = 0; at < bytes.size(); at += chunk) {
    const auto size = static_cast<std::uint32_t>(std::min(chunk, bytes.size() - at));
    std::memcpy(slots.at(slots.address(0)), bytes.data() + at, size);
    manager_.first_channel()->run(
        wire::encode(Opcode::upload, wire::Upload{{}, address + at, slots.address(0), size, 0}));
  }
}

void Transfers::store(std::uint64_t address, wire::View bytes) {
  Channel& channel = *manager_.first_channel();
  manager_.health().guard([&] {
    bytes.size() <= longest_short_copy ? write(channel, address, bytes)
                                       : send_chunks(channel, address, bytes);
    channel.finish();
  });
}

void Transfers::send(Stream& stream, std::uint64_t address, wire::View bytes, bool waits) {
  if (bytes.size() > longest_short_copy) {
    return queue(stream, [=](Channel& channel) { send_chunks(channel, address, bytes); }, waits);
  }
  stream.post({divide_up(bytes.size(), max_inline_bytes), true}, [=](Channel& channel) {
    channel.wait(channel.last_delivery());
    write(channel, address, bytes);
  });
}

void Transfers::receive(Stream& stream, std::uint8_t* to, std::uint64_t address, std::size_t size,
                        bool waits) {
  if (size > longest_short_copy) {
    return queue(
        stream, [=](Channel& channel) { receive_chunks(channel, to, address, size); }, waits);
  }
  stream.post({divide_up(size, max_inline_bytes)},
              [=](Channel& channel) { read(channel, to, address, size); });
}

}  // namespace casemate::runtime
