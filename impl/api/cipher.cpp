#include "casemate/cipher.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "api/boundary.hpp"
#include "api/buffers.hpp"
#include "api/gpu.hpp"
#include "cipher/aes.hpp"
#include "cipher/checks.hpp"
#include "cipher/gcm.hpp"

namespace cipher = casemate::cipher;
using casemate::api::bytes;
using casemate::api::guard;
using casemate::api::output;
using casemate::api::required;

static_assert(CASEMATE_BLOCK_BYTES == cipher::block_bytes);
static_assert(CASEMATE_TAG_BYTES == cipher::tag_bytes);
static_assert(CASEMATE_GCM_MAX_TEXT_BYTES == cipher::max_gcm_text_bytes);
static_assert(sizeof(size_t) == sizeof(std::uint64_t), "a buffer may have more than 4 GiB");

struct casemate_aes : cipher::Aes {
  using Aes::Aes;
};

struct casemate_gcm : cipher::Gcm {
  using Gcm::Gcm;
};

namespace {

// The ciphers also run exact shapes, which are for tests and may leak on this GPU.
std::string_view safe_tables(const casemate_gpu& gpu, const char* tables) {
  if (tables == nullptr) return cipher::default_tables;
  const auto& safe = gpu.safe_tables;
  if (std::find(safe.begin(), safe.end(), tables) != safe.end()) return tables;
  std::string choices;
  for (const std::string& name : safe) choices += (choices.empty() ? "'" : ", '") + name + "'";
  throw casemate::Error(casemate::Cause::bad_argument,
                        "tables must be one of " + choices + ", not '" + tables + "'");
}

template <class Cipher>
casemate_status create_cipher(casemate_gpu* gpu, const void* key, size_t key_size,
                              const char* tables, Cipher** result, const char* name) {
  return casemate::api::create(result, name, [&] {
    const casemate_gpu& handle = *required(gpu, "gpu");
    return new Cipher(handle.gpu, bytes(key, key_size), safe_tables(handle, tables));
  });
}

casemate_status apply(const casemate_aes* aes, casemate_mode mode, cipher::Direction direction,
                      cipher::Bytes iv, cipher::Bytes in, void* out, size_t out_size,
                      casemate_stream stream) {
  return guard([&] {
    cipher::check_size(in.size, "the input", cipher::max_text_bytes);
    std::uint8_t* const result = output(out, out_size, in.size);
    required(aes, "aes")->apply(casemate::api::mode_of(mode), direction, iv, in, result, stream);
  });
}

// A text past the limit is refused as that, and not as longer than its output.
std::uint8_t* gcm_output(size_t in_size, void* out, size_t out_size) {
  cipher::check_size(in_size, "a GCM text", cipher::max_gcm_text_bytes);
  return output(out, out_size, in_size);
}

}  // namespace

casemate_status casemate_aes_create(casemate_gpu* gpu, const void* key, size_t key_size,
                                    const char* tables, casemate_aes** aes) {
  return create_cipher(gpu, key, key_size, tables, aes, "aes");
}

void casemate_aes_destroy(casemate_aes* aes) { delete aes; }

casemate_status casemate_aes_encrypt(const casemate_aes* aes, casemate_mode mode, const void* iv,
                                     size_t iv_size, const void* in, size_t in_size, void* out,
                                     size_t out_size, casemate_stream stream) {
  return apply(aes, mode, cipher::Direction::encrypt, bytes(iv, iv_size), bytes(in, in_size), out,
               out_size, stream);
}

casemate_status casemate_aes_decrypt(const casemate_aes* aes, casemate_mode mode, const void* iv,
                                     size_t iv_size, const void* in, size_t in_size, void* out,
                                     size_t out_size, casemate_stream stream) {
  return apply(aes, mode, cipher::Direction::decrypt, bytes(iv, iv_size), bytes(in, in_size), out,
               out_size, stream);
}

casemate_status casemate_xor(casemate_gpu* gpu, const void* in, size_t in_size,
                             const void* keystream, size_t keystream_size, void* out,
                             size_t out_size, casemate_stream stream) {
  return guard([&] {
    cipher::xor_keystream(casemate::api::gpu_of(gpu), bytes(in, in_size),
                          bytes(keystream, keystream_size), output(out, out_size, in_size), stream);
  });
}

casemate_status casemate_gcm_create(casemate_gpu* gpu, const void* key, size_t key_size,
                                    const char* tables, casemate_gcm** gcm) {
  return create_cipher(gpu, key, key_size, tables, gcm, "gcm");
}

void casemate_gcm_destroy(casemate_gcm* gcm) { delete gcm; }

casemate_status casemate_gcm_seal(const casemate_gcm* gcm, const void* iv, size_t iv_size,
                                  const void* aad, size_t aad_size, const void* in, size_t in_size,
                                  void* out, size_t out_size, void* tag, casemate_stream stream) {
  return guard([&] {
    required(gcm, "gcm")
        ->seal(bytes(iv, iv_size), bytes(aad, aad_size), bytes(in, in_size),
               gcm_output(in_size, out, out_size), static_cast<std::uint8_t*>(tag), stream);
  });
}

casemate_status casemate_gcm_open(const casemate_gcm* gcm, const void* iv, size_t iv_size,
                                  const void* aad, size_t aad_size, const void* in, size_t in_size,
                                  const void* tag, void* out, size_t out_size,
                                  casemate_stream stream) {
  return guard([&] {
    required(gcm, "gcm")
        ->open(bytes(iv, iv_size), bytes(aad, aad_size), bytes(in, in_size),
               static_cast<const std::uint8_t*>(tag), gcm_output(in_size, out, out_size), stream);
  });
}
