// AES (FIPS 197) in the modes of SP 800-38A. bytes.hpp has the rules for buffers.
#pragma once

#include <memory>
#include <string_view>

#include "cipher/bytes.hpp"
#include "cipher/tables.hpp"
#include "platform/gpu.hpp"

namespace casemate::cipher {

class KeyedKernels;

class Aes {
 public:
  // The key has 16, 24 or 32 bytes, in host memory. The destructor wipes its schedule.
  Aes(platform::Gpu& gpu, Bytes key, std::string_view tables = default_tables);
  Aes(const Aes&) = delete;
  Aes& operator=(const Aes&) = delete;
  ~Aes();

  // The IV lies in host memory. ECB has none; the others have 16 bytes, which for CTR are the
  // first value of a big-endian 128-bit counter. ECB and CBC take whole blocks.
  //
  // CBC encryption and OFB are serial, and slow on a GPU. They are fast in a batch.
  void apply(Mode mode, Direction direction, Bytes iv, Bytes in, std::uint8_t* out,
             platform::Stream stream = nullptr) const;

 private:
  std::unique_ptr<KeyedKernels> keyed_;
};

// out = in XOR keystream, which has as many bytes as `in`. The output may be either input.
void xor_keystream(platform::Gpu& gpu, Bytes in, Bytes keystream, std::uint8_t* out,
                   platform::Stream stream = nullptr);

}  // namespace casemate::cipher
