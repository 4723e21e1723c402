// The ciphers take their buffers from host or GPU memory, at any alignment, and in place or not.
// The protocol says nothing of that, so the adapter varies it: the suite then takes every path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "adapter/request.hpp"
#include "cipher/bytes.hpp"
#include "platform/owners.hpp"

namespace casemate::adapter {

struct Place {
  platform::Memory memory;
  std::size_t offset;  // from an aligned address
};

struct Placement {
  Place in;
  Place out;
  Place aad;
  Place tag;
  bool in_place;
};

// A function of the request alone, so a case that is run again takes the same path.
Placement choose_placement(const Request& request);

class Buffer {
 public:
  Buffer(platform::Gpu& gpu, Place place, const ByteString& contents);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] std::uint8_t* data() const { return data_; }
  [[nodiscard]] cipher::Bytes bytes() const { return {data_, size_}; }
  // After the work queued on the default stream.
  [[nodiscard]] ByteString read() const;

 private:
  void copy(void* to, const void* from) const;

  platform::Gpu& gpu_;
  ByteString host_;
  std::optional<platform::Allocation> allocation_;
  std::uint8_t* data_ = nullptr;
  std::size_t size_;
};

}  // namespace casemate::adapter
