// The ciphers take their buffers from host or GPU memory, at any alignment, and in place or not.
// The adapter varies whatever a request leaves open, so the suite takes every path.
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
  Place aad;  // or the keystream
  Place tag;
  bool in_place;
  bool list_equal_sizes;  // which a batch may leave out
};

// A function of the request alone, so a case that is run again takes the same path.
// What a failed opening leaves depends on `in_place`, so there it is never left to chance.
Placement choose_placement(const Request& request, bool opening = false);

// What an output holds before its call. Not zeros, since those must come from the call.
inline ByteString unwritten(std::size_t size) { return ByteString(size, 0xEE); }

inline cipher::Bytes view(const ByteString& bytes) { return {bytes.data(), bytes.size()}; }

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

// A call's input, and its output: the same buffer, or an unwritten one.
class Text {
 public:
  Text(platform::Gpu& gpu, const Placement& placement, const ByteString& data);

  [[nodiscard]] cipher::Bytes in() const { return in_.bytes(); }
  [[nodiscard]] const Buffer& out() const { return out_ ? *out_ : in_; }

 private:
  Buffer in_;
  std::optional<Buffer> out_;
};

}  // namespace casemate::adapter
