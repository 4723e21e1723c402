#include "wire/keys.hpp"

#include <algorithm>

namespace casemate::wire {
namespace {

KeyInfo key_info(const Quote& quote, Purpose purpose) {
  KeyInfo info{{}, version, number(purpose), quote.channel, quote.incarnation};
  static_assert(key_label.size() == sizeof info.label);
  std::copy(key_label.begin(), key_label.end(), info.label.begin());
  return info;
}

}  // namespace

Nonce nonce(std::uint64_t counter) {
  Nonce bytes{};
  std::memcpy(bytes.data(), &counter, sizeof counter);
  return bytes;
}

Buffer signed_part(const Quote& quote) { return concat({quote_label, bytes_of(quote)}); }

ChunkBinding chunk_binding(Opcode opcode, const Copy& copy) {
  const auto way = opcode == Opcode::copy_in ? CopyDirection::to_device : CopyDirection::to_host;
  return {number(way), copy.size, copy.transfer, copy.offset};
}

ChannelKey::ChannelKey(const Secret& context_secret, const Quote& quote, Purpose purpose)
    : aead_(hkdf_expand(context_secret, bytes_of(key_info(quote, purpose)))) {}

void ChannelKey::seal_at(std::size_t offset, std::uint64_t counter, Buffer& bytes) {
  const View text = View(bytes).from(offset + tag_bytes);
  const Tag tag =
      aead_.seal(nonce(counter), {bytes.data(), offset}, text, bytes.data() + offset + tag_bytes);
  std::copy(tag.begin(), tag.end(), &bytes[offset]);
}

bool ChannelKey::open_at(std::size_t offset, std::uint64_t counter, Buffer& bytes) {
  const View text = View(bytes).from(offset + tag_bytes);
  const auto tag = fixed_part<Tag>(View(bytes).from(offset));
  return aead_.open(nonce(counter), {bytes.data(), offset}, text, tag,
                    bytes.data() + offset + tag_bytes);
}

ChannelKeys ChannelKeys::derive(const Secret& agreed, const Quote& quote) {
  const Secret secret = hkdf_extract(sha256(bytes_of(quote)), agreed);
  return {{secret, quote, Purpose::command},
          {secret, quote, Purpose::completion},
          {secret, quote, Purpose::authorisation},
          {secret, quote, Purpose::summary}};
}

Buffer seal_message(ChannelKey& key, Opcode opcode, std::uint64_t sequence, View message) {
  return key.seal<Sealed>(sequence, encode(opcode, Sealed{{}, sequence, {}}, message));
}

}  // namespace casemate::wire
