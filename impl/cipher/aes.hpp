// AES (FIPS 197) in ECB and CTR mode (SP 800-38A). bytes.hpp has the rules for buffers.
#pragma once

#include <memory>
#include <string_view>

#include "cipher/bytes.hpp"
#include "cipher/tables.hpp"
#include "platform/gpu.hpp"

namespace casemate::cipher {

class Aes {
 public:
  // The key has 16, 24 or 32 bytes, in host memory. The destructor wipes its schedule.
  Aes(platform::Gpu& gpu, Bytes key, std::string_view tables = default_tables);
  Aes(const Aes&) = delete;
  Aes& operator=(const Aes&) = delete;
  ~Aes();

  void ecb(Direction direction, Bytes in, std::uint8_t* out,
           platform::Stream stream = nullptr) const;

  // The IV is 16 bytes in host memory: the first value of a big-endian 128-bit counter.
  void ctr(Bytes iv, Bytes in, std::uint8_t* out, platform::Stream stream = nullptr) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace casemate::cipher
