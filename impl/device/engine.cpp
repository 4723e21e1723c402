#include "device/engine.hpp"

#include "wire/keys.hpp"

namespace casemate::device {
namespace {

using wire::Opcode;
using wire::Status;

cipher::Bytes bytes(wire::View view) { return {view.data(), view.size()}; }

}  // namespace

transport::HostMemory Engine::host_memory() {
  if (!host_) {
    host_.emplace(gpu_, platform::Memory::host, geometry_.host_bytes);
    std::memset(host_->data(), 0, host_->size());
  }
  return {host_->data(), host_->size()};
}

std::uint8_t* Engine::chunk_buffer() {
  if (!chunk_) chunk_.emplace(gpu_, platform::Memory::gpu, wire::max_chunk_bytes + wire::tag_bytes);
  return chunk_->data();
}

bool Engine::in_range(std::uint64_t address, std::uint64_t size, std::uint64_t most) const {
  const std::uint64_t space =
      std::uint64_t{geometry_.directory_entries} * geometry_.table_entries * geometry_.page_bytes;
  return size != 0 && size <= most && wire::within(address, size, space);
}

std::optional<Extent> Engine::translate(ChannelId channel, std::uint64_t address,
                                        std::size_t size) const {
  const std::uint64_t first = address / geometry_.page_bytes;
  const std::uint64_t last = (address + size - 1) / geometry_.page_bytes;
  std::optional<Pages> pages = pmm_.translate(channel, {first, last - first + 1});
  if (!pages) return std::nullopt;
  return Extent{std::move(*pages), address % geometry_.page_bytes, size};
}

wire::Outcome Engine::access(ChannelId channel, wire::View command) {
  // READ starts as WRITE does.
  const std::uint64_t address = wire::fixed_part<wire::Write>(command).address;
  const wire::View data = wire::tail<wire::Write>(command);
  const bool reading = wire::opcode_of(command) == Opcode::read;
  const std::size_t size = reading ? wire::fixed_part<wire::Read>(command).size : data.size();
  if (!in_range(address, size, wire::max_inline_bytes)) return Status::bad_range;
  const std::optional<Extent> extent = translate(channel, address, size);
  if (!extent) return Status::not_mapped;

  wire::Buffer body(reading ? size : 0);
  if (reading) {
    memory_.read(*extent, body.data());
  } else {
    memory_.write(*extent, data.data());
  }
  memory_.finish();
  return {Status::ok, std::move(body)};
}

Status Engine::copy(ChannelId channel, wire::View command, CopyCipher& cipher) {
  const wire::Wiped<wire::Copy> copy(wire::fixed_part<wire::Copy>(command));
  const std::uint64_t sealed_size = std::uint64_t{copy.size} + wire::tag_bytes;
  if (!in_range(copy.address, copy.size, wire::max_chunk_bytes)) return Status::bad_range;
  if (!wire::within(copy.host_address, sealed_size, geometry_.host_bytes)) {
    return Status::bad_host_range;
  }
  const std::optional<Extent> extent = translate(channel, copy.address, copy.size);
  if (!extent) return Status::not_mapped;

  const cipher::Gcm& gcm = keyed(cipher, copy);
  const Status status = wire::opcode_of(command) == Opcode::copy_in ? copy_in(copy, *extent, gcm)
                                                                    : copy_out(copy, *extent, gcm);
  memory_.finish();
  return status;
}

const cipher::Gcm& Engine::keyed(CopyCipher& cipher, const wire::Copy& copy) {
  if (!cipher.gcm || !wire::equal(cipher.key, copy.key)) {
    cipher.gcm = std::make_unique<cipher::Gcm>(gpu_, bytes(copy.key));
    cipher.key = wire::Secret(copy.key);
  }
  return *cipher.gcm;
}

Status Engine::copy_in(const wire::Copy& copy, const Extent& extent, const cipher::Gcm& gcm) {
  const wire::ChunkBinding binding = wire::chunk_binding(Opcode::copy_in, copy);
  std::uint8_t* chunk = chunk_buffer();
  gpu_.copy(chunk, host_memory().data + copy.host_address, copy.size + wire::tag_bytes,
            memory_.stream());
  try {
    gcm.open(bytes(wire::nonce(copy.offset)), bytes(wire::bytes_of(binding)), {chunk, copy.size},
             chunk + copy.size, chunk, memory_.stream());
  } catch (const Error& error) {
    if (error.cause() != Cause::invalid_tag) throw;
    memory_.zero(extent);
    return Status::bad_chunk;
  }
  memory_.write(extent, chunk);
  gpu_.fill(chunk, 0, copy.size, memory_.stream());
  return Status::ok;
}

Status Engine::copy_out(const wire::Copy& copy, const Extent& extent, const cipher::Gcm& gcm) {
  const wire::ChunkBinding binding = wire::chunk_binding(Opcode::copy_out, copy);
  std::uint8_t* host = host_memory().data + copy.host_address;
  std::uint8_t* chunk = chunk_buffer();
  memory_.read(extent, chunk);
  gcm.seal(bytes(wire::nonce(copy.offset)), bytes(wire::bytes_of(binding)), {chunk, copy.size},
           chunk, chunk + copy.size, memory_.stream());
  gpu_.copy(host, chunk, copy.size + wire::tag_bytes, memory_.stream());
  return Status::ok;
}

}  // namespace casemate::device
