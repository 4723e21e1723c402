// OpenSSL's ciphers on many threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace casemate::peer {

template <class Byte>
struct Buffer {
  Byte* data;
  std::size_t size;
};

// Each buffer holds one part for each message, end to end.
struct Messages {
  const char* cipher;  // such as "aes-128-ctr"
  bool encrypt;
  Buffer<const std::uint8_t> keys;  // or one for them all, which is set before the clock starts
  Buffer<const std::uint8_t> ivs;
  Buffer<const std::uint8_t> in;
  Buffer<std::uint8_t> out;
  Buffer<std::uint8_t> tags;
  std::size_t message_bytes;  // the last may have fewer
};

// Deals the messages out to the threads. Returns the seconds of each round.
std::vector<double> time_messages(const Messages& messages, std::size_t threads,
                                  std::size_t rounds);

const char* openssl_version();

}  // namespace casemate::peer
