// The part of a COPY_IN or COPY_OUT that touches no page, and so can overlap with others.
#pragma once

#include <future>
#include <memory>

#include "cipher/gcm.hpp"
#include "device/memory.hpp"
#include "wire/message.hpp"

namespace casemate::device {

// Private GPU memory for one chunk at a time, and a stream to move it on.
class Bay {
 public:
  Bay(platform::Gpu& gpu, std::size_t size)
      : gpu_(gpu), stream_(gpu), event_(gpu), bytes_(gpu, platform::Memory::gpu, size) {}
  Bay(const Bay&) = delete;
  Bay& operator=(const Bay&) = delete;
  // Wipes it, since a chunk that is dropped half way may have left plaintext.
  ~Bay();

  // Makes the bay's later work wait for what has been queued there so far.
  void follow(platform::Stream other) const;

  // From host memory, and opened. Returns whether the tag verifies.
  [[nodiscard]] bool bring_in(const wire::Copy& copy, const cipher::Gcm& gcm,
                              const std::uint8_t* host) const;
  // Sealed, and to host memory.
  void send_out(const wire::Copy& copy, const cipher::Gcm& gcm, std::uint8_t* host) const;

  [[nodiscard]] std::uint8_t* data() const { return bytes_.data(); }

 private:
  [[nodiscard]] platform::Stream stream() const { return stream_.get(); }

  platform::Gpu& gpu_;
  platform::OwnedStream stream_;
  platform::OwnedEvent event_;
  platform::Allocation bytes_;
};

// A copy command that has passed its checks and has not yet finished.
struct Chunk {
  // Whether the result could depend on which of the two crosses the bus first.
  [[nodiscard]] bool conflicts_with(wire::View command) const;

  wire::Opcode opcode;
  std::uint64_t host_address;
  Extent extent;
  std::unique_ptr<Bay> bay;
  // The first thread that waits for it moves the bytes between host memory and the bay, and needs
  // no lock. False if the tag does not verify.
  std::shared_future<bool> crossed;
};

}  // namespace casemate::device
