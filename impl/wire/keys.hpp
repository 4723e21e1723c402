// The key schedule, nonces and tags of docs/protocol.md, which both ends of a channel share.
#pragma once

#include "wire/crypto.hpp"
#include "wire/message.hpp"

namespace casemate::wire {

Nonce nonce(std::uint64_t counter);

// What a quote's signature covers.
Buffer signed_part(const Quote& quote);

// The associated data of the chunk that a COPY_IN or COPY_OUT names.
ChunkBinding chunk_binding(Opcode opcode, const Copy& copy);

// One of a channel's keys. It works in place, on a layout whose fixed part ends with its tag:
// what precedes the tag is associated data, and the tail is the text.
class ChannelKey {
 public:
  ChannelKey(const Secret& context_secret, const Quote& quote, Purpose purpose);

  template <class Layout>
  [[nodiscard]] Buffer seal(std::uint64_t counter, Buffer bytes) {
    seal_at(tag_offset<Layout>(), counter, bytes);
    return bytes;
  }

  template <class Layout>
  [[nodiscard]] bool open(std::uint64_t counter, Buffer& bytes) {
    return open_at(tag_offset<Layout>(), counter, bytes);
  }

 private:
  template <class Layout>
  static constexpr std::size_t tag_offset() {
    static_assert(offsetof(Layout, tag) + tag_bytes == sizeof(Layout));
    return offsetof(Layout, tag);
  }
  void seal_at(std::size_t offset, std::uint64_t counter, Buffer& bytes);
  bool open_at(std::size_t offset, std::uint64_t counter, Buffer& bytes);

  Aead aead_;
};

struct ChannelKeys {
  // `agreed` is the X25519 result for the quote's two keys.
  static ChannelKeys derive(const Secret& agreed, const Quote& quote);

  ChannelKey command;
  ChannelKey completion;
  ChannelKey authorisation;
  ChannelKey summary;
};

// A SEALED or a COMPLETION that holds the message.
Buffer seal_message(ChannelKey& key, Opcode opcode, std::uint64_t sequence, View message);

}  // namespace casemate::wire
