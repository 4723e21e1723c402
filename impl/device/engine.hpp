// READ, WRITE, COPY_IN and COPY_OUT: the commands that touch a channel's memory.
#pragma once

#include <memory>
#include <optional>

#include "cipher/gcm.hpp"
#include "device/memory.hpp"
#include "transport/device_port.hpp"

namespace casemate::device {

// The GPU's cipher for a context's latest copy, so that its chunks share one key set-up.
struct CopyCipher {
  wire::Secret key;
  std::unique_ptr<cipher::Gcm> gcm;
};

// Commands must have passed the format checks. Each has finished when it returns.
class Engine {
 public:
  Engine(platform::Gpu& gpu, const wire::Geometry& geometry, const Pmm& pmm, Memory& memory)
      : gpu_(gpu), geometry_(geometry), pmm_(pmm), memory_(memory) {}

  // READ or WRITE.
  wire::Outcome access(ChannelId channel, wire::View command);
  // COPY_IN or COPY_OUT.
  wire::Status copy(ChannelId channel, wire::View command, CopyCipher& cipher);

  transport::HostMemory host_memory();

 private:
  [[nodiscard]] bool in_range(std::uint64_t address, std::uint64_t size, std::uint64_t most) const;
  [[nodiscard]] std::optional<Extent> translate(ChannelId channel, std::uint64_t address,
                                                std::size_t size) const;
  const cipher::Gcm& keyed(CopyCipher& cipher, const wire::Copy& copy);
  std::uint8_t* chunk_buffer();
  wire::Status copy_in(const wire::Copy& copy, const Extent& extent, const cipher::Gcm& gcm);
  wire::Status copy_out(const wire::Copy& copy, const Extent& extent, const cipher::Gcm& gcm);

  platform::Gpu& gpu_;
  wire::Geometry geometry_;
  const Pmm& pmm_;
  Memory& memory_;
  std::optional<platform::Allocation> host_;
  std::optional<platform::Allocation> chunk_;  // private; holds no plaintext between commands
};

}  // namespace casemate::device
