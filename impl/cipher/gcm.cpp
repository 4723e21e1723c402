#include "cipher/gcm.hpp"

#include <atomic>
#include <cstring>

#include "cipher/checks.hpp"
#include "cipher/gcm_message.hpp"
#include "cipher/keyed_kernels.hpp"
#include "cipher/pool.hpp"
#include "platform/owners.hpp"

namespace casemate::cipher {
namespace {

using platform::Gpu;

struct HashKeyMemory {
  explicit HashKeyMemory(Gpu& gpu)
      : memory(gpu, platform::Memory::gpu, sizeof(kernels::HashKey)), stream(gpu) {}

  [[nodiscard]] kernels::HashKey* key() const {
    return reinterpret_cast<kernels::HashKey*>(memory.data());
  }

  platform::Allocation memory;
  platform::OwnedStream stream;
};

void check_message(Gpu& gpu, Bytes iv, Bytes aad, Bytes in, const std::uint8_t* out,
                   const std::uint8_t* tag) {
  check_gcm_iv_size(iv.size);
  check_on_host(gpu, iv, "the IV");
  check_buffer(aad, "the AAD", max_gcm_aad_bytes);
  check_buffer({tag, tag_bytes}, "the tag", tag_bytes);
  check_text(in, out, max_gcm_text_bytes);
  check_apart({out, in.size}, iv, "the output overlaps the IV");
  check_apart({out, in.size}, aad, "the output overlaps the AAD");
  check_apart({out, in.size}, {tag, tag_bytes}, "the output overlaps the tag");
}

}  // namespace

struct Gcm::State {
  State(Gpu& gpu, Bytes key, std::string_view tables) : keyed(gpu, key, tables), hash_key(gpu) {
    keyed.make_hash_key(hash_key->key(), hash_key->stream.get());
    gpu.synchronize(hash_key->stream.get());
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // The memory's next user works on the same stream, so nobody waits for the wipe.
  ~State() {
    try {
      if (has_queued) keyed.gpu().synchronize_all();
      keyed.gpu().fill(hash_key->key(), 0, sizeof(kernels::HashKey), hash_key->stream.get());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the GPU has gone, and the key with it
    }
  }

  KeyedKernels keyed;
  Lease<HashKeyMemory> hash_key;
  std::atomic<bool> has_queued{false};
};

Gcm::Gcm(Gpu& gpu, Bytes key, std::string_view tables)
    : state_(std::make_unique<State>(gpu, key, tables)) {}

Gcm::~Gcm() = default;

void Gcm::seal(Bytes iv, Bytes aad, Bytes in, std::uint8_t* out, std::uint8_t* tag,
               platform::Stream stream) const {
  Gpu& gpu = state_->keyed.gpu();
  check_message(gpu, iv, aad, in, out, tag);
  for (const Bytes input : {iv, aad, in}) {
    check_apart({tag, tag_bytes}, input, "the tag overlaps an input");
  }
  wait_if_any_on_host(gpu, {in, {out, in.size}, {tag, tag_bytes}}, stream);
  GcmMessage message(state_->keyed, state_->hash_key->key(), iv, stream);
  if (message.seal(aad, in, out, tag)) state_->has_queued = true;
}

bool Gcm::try_open(Bytes iv, Bytes aad, Bytes in, const std::uint8_t* tag, std::uint8_t* out,
                   platform::Stream stream) const {
  Gpu& gpu = state_->keyed.gpu();
  check_message(gpu, iv, aad, in, out, tag);
  wait_if_any_on_host(gpu, {in, {out, in.size}, {tag, tag_bytes}}, stream);
  if (GcmMessage(state_->keyed, state_->hash_key->key(), iv, stream).open(aad, in, tag, out)) {
    return true;
  }
  if (out == in.data || in.size == 0) return false;
  if (on_gpu(gpu, {out, in.size})) {
    gpu.fill(out, 0, in.size, stream);
    gpu.synchronize(stream);
  } else {
    std::memset(out, 0, in.size);
  }
  return false;
}

void Gcm::open(Bytes iv, Bytes aad, Bytes in, const std::uint8_t* tag, std::uint8_t* out,
               platform::Stream stream) const {
  if (!try_open(iv, aad, in, tag, out, stream)) {
    throw Error(Cause::invalid_tag,
                "the tag does not match: the key, IV, AAD, ciphertext or tag is wrong");
  }
}

}  // namespace casemate::cipher
