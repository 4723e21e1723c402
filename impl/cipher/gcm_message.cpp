#include "cipher/gcm_message.hpp"

#include <cstring>

namespace casemate::cipher {

using kernels::Ending;

GcmMessage::GcmMessage(const KeyedKernels& keyed, const kernels::HashKey* hash_key, Bytes iv,
                       platform::Stream stream)
    : keyed_(keyed),
      gpu_(keyed.gpu()),
      stream_(stream),
      scratch_(gpu_, stream),
      hash_{hash_key, &scratch_.on_gpu()->accumulator} {
  if (iv.size == kernels::plain_iv_bytes) {
    std::memcpy(counter_.j0.data(), iv.data, iv.size);
    counter_.j0 = kernels::with_count(counter_.j0, 1);
  } else {
    hash(iv, nullptr, 1, trailer_for(Ending::store_j0, {}, iv.size));
    counter_.stored_j0 = &hash_.accumulator->j0;
  }
}

bool GcmMessage::seal(Bytes aad, Bytes in, std::uint8_t* out, std::uint8_t* tag) {
  const bool tag_on_gpu = on_gpu(gpu_, {tag, tag_bytes});
  kernels::Trailer trailer = trailer_for(Ending::write_tag, aad, in.size);
  trailer.tag = tag_on_gpu ? tag : scratch_.mailbox().tag.data();
  bool queued = hash(in, out, 1, trailer);
  if (!tag_on_gpu) {
    if (queued) gpu_.synchronize(stream_);
    queued = false;
    std::memcpy(tag, scratch_.mailbox().tag.data(), tag_bytes);
  }
  end(queued);
  return queued;
}

bool GcmMessage::open(Bytes aad, Bytes in, const std::uint8_t* tag, std::uint8_t* out) {
  kernels::Trailer trailer = trailer_for(Ending::check_tag, aad, in.size);
  if (on_gpu(gpu_, {tag, tag_bytes})) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): this ending only reads it
    trailer.tag = const_cast<std::uint8_t*>(tag);
  } else {
    std::memcpy(scratch_.mailbox().tag.data(), tag, tag_bytes);
    trailer.tag = scratch_.mailbox().tag.data();
  }
  scratch_.mailbox().tag_matches = 0;
  trailer.tag_matches = &scratch_.mailbox().tag_matches;
  const auto matches = [&] { return scratch_.mailbox().tag_matches == 1; };
  const auto decrypt = [&](const Chunk& chunk) {
    keyed_.run({{chunk.in, chunk.out, chunk.size, 0},
                counter_at(chunk),
                {},
                &hash_.accumulator->tag_matches},
               {}, chunk.queue);
  };

  if (fits_one_chunk(gpu_, in, out)) {
    // The gate lets both passes be queued at once.
    const auto check_and_decrypt = [&](const Chunk& chunk) {
      keyed_.run({{chunk.in, nullptr, chunk.size, 1}, counter_, hash_, nullptr}, trailer,
                 chunk.queue);
      decrypt(chunk);
    };
    if (for_each_chunk(gpu_, {in, out, nullptr, false, matches}, stream_, check_and_decrypt)) {
      gpu_.synchronize(stream_);
    }
  } else {
    if (hash(in, nullptr, 1, trailer)) gpu_.synchronize(stream_);
    if (matches()) for_each_chunk(gpu_, {in, out}, stream_, decrypt);
  }
  end(false);
  return matches();
}

// Short AAD rides in the trailer. Any other is hashed here.
kernels::Trailer GcmMessage::trailer_for(Ending ending, Bytes aad, std::uint64_t text_bytes) {
  kernels::Trailer trailer{};
  trailer.ending = ending;
  trailer.lengths = kernels::lengths(aad.size, text_bytes);
  const std::uint64_t blocks_after = kernels::blocks_in(text_bytes) + 1;
  const bool reachable = on_gpu(gpu_, aad);
  if (reachable && aad.size < min_span_piece_bytes) {
    trailer.aad = {aad.data, nullptr, aad.size, blocks_after};
  } else if (!reachable && aad.size <= sizeof trailer.short_aad) {
    trailer.aad = {nullptr, nullptr, aad.size, blocks_after};
    std::memcpy(trailer.short_aad.data(), aad.data, aad.size);
  } else {
    hash(aad, nullptr, blocks_after, {});
  }
  return trailer;
}

kernels::Counter GcmMessage::counter_at(const Chunk& chunk) const {
  kernels::Counter counter = counter_;
  counter.first = 1 + chunk.offset / block_bytes;
  return counter;
}

// Hashes a text, encrypting it first if there is an output, and then runs the trailer. Returns
// whether they may still be running.
bool GcmMessage::hash(Bytes in, std::uint8_t* out, std::uint64_t blocks_after,
                      const kernels::Trailer& trailer) {
  bool trailed = false;
  const bool queued = for_each_chunk(gpu_, {in, out}, stream_, [&](const Chunk& chunk) {
    const std::uint64_t later = kernels::blocks_in(in.size - chunk.offset - chunk.size);
    const kernels::Piece text{chunk.in, chunk.out, chunk.size, blocks_after + later};
    const bool alone = chunk.size == in.size;
    if (alone) trailed = true;
    keyed_.run({text, counter_at(chunk), hash_, nullptr}, alone ? trailer : kernels::Trailer{},
               chunk.queue);
  });
  if (!trailed && trailer.ending != Ending::none) {
    keyed_.run({{}, counter_, hash_, nullptr}, trailer, whole_gpu(gpu_, stream_));
    gpu_.synchronize(stream_);
  }
  return queued;
}

void GcmMessage::end(bool queued) {
  // A derived J0 and its IV together give away the hash key.
  if (counter_.stored_j0 != nullptr) {
    gpu_.fill(&hash_.accumulator->j0, 0, sizeof(kernels::Block), stream_);
    queued = true;
  }
  if (queued) scratch_.keep_until_done();
}

}  // namespace casemate::cipher
