#include "casemate/cipher.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "api/boundary.hpp"
#include "api/gpu.hpp"
#include "cipher/aes.hpp"
#include "cipher/gcm.hpp"

namespace cipher = casemate::cipher;
using casemate::api::guard;
using casemate::api::required;

static_assert(CASEMATE_BLOCK_BYTES == cipher::block_bytes);
static_assert(CASEMATE_TAG_BYTES == cipher::tag_bytes);

struct casemate_aes : cipher::Aes {
  using Aes::Aes;
};

struct casemate_gcm : cipher::Gcm {
  using Gcm::Gcm;
};

namespace {

cipher::Bytes bytes(const void* data, size_t size) {
  return {static_cast<const std::uint8_t*>(data), size};
}

std::uint8_t* writable(void* data) { return static_cast<std::uint8_t*>(data); }

// The ciphers also run exact shapes, which are for tests and may leak on this GPU.
std::string_view safe_tables(const casemate_gpu& gpu, const char* tables) {
  if (tables == nullptr) return cipher::default_tables;
  const auto& safe = gpu.safe_tables;
  if (std::find(safe.begin(), safe.end(), tables) != safe.end()) return tables;
  std::string choices;
  for (const std::string& name : safe) choices += (choices.empty() ? "'" : " or '") + name + "'";
  throw casemate::Error(casemate::Cause::bad_argument,
                        "tables must be " + choices + ", not '" + tables + "'");
}

template <class Cipher>
casemate_status create_cipher(casemate_gpu* gpu, const void* key, size_t key_size,
                              const char* tables, Cipher** result, const char* name) {
  return casemate::api::create(result, name, [&] {
    const casemate_gpu& handle = *required(gpu, "gpu");
    return new Cipher(handle.gpu, bytes(key, key_size), safe_tables(handle, tables));
  });
}

casemate_status ecb(const casemate_aes* aes, cipher::Direction direction, const void* in,
                    size_t size, void* out, casemate_stream stream) {
  return guard([&] {
    required(aes, "aes")
        ->apply(cipher::Mode::ecb, direction, {}, bytes(in, size), writable(out), stream);
  });
}

}  // namespace

casemate_status casemate_aes_create(casemate_gpu* gpu, const void* key, size_t key_size,
                                    const char* tables, casemate_aes** aes) {
  return create_cipher(gpu, key, key_size, tables, aes, "aes");
}

void casemate_aes_destroy(casemate_aes* aes) { delete aes; }

casemate_status casemate_aes_ecb_encrypt(const casemate_aes* aes, const void* in, size_t size,
                                         void* out, casemate_stream stream) {
  return ecb(aes, cipher::Direction::encrypt, in, size, out, stream);
}

casemate_status casemate_aes_ecb_decrypt(const casemate_aes* aes, const void* in, size_t size,
                                         void* out, casemate_stream stream) {
  return ecb(aes, cipher::Direction::decrypt, in, size, out, stream);
}

casemate_status casemate_aes_ctr(const casemate_aes* aes, const void* iv, size_t iv_size,
                                 const void* in, size_t size, void* out, casemate_stream stream) {
  return guard([&] {
    required(aes, "aes")
        ->apply(cipher::Mode::ctr, cipher::Direction::encrypt, bytes(iv, iv_size), bytes(in, size),
                writable(out), stream);
  });
}

casemate_status casemate_gcm_create(casemate_gpu* gpu, const void* key, size_t key_size,
                                    const char* tables, casemate_gcm** gcm) {
  return create_cipher(gpu, key, key_size, tables, gcm, "gcm");
}

void casemate_gcm_destroy(casemate_gcm* gcm) { delete gcm; }

casemate_status casemate_gcm_seal(const casemate_gcm* gcm, const void* iv, size_t iv_size,
                                  const void* aad, size_t aad_size, const void* in, size_t size,
                                  void* out, void* tag, casemate_stream stream) {
  return guard([&] {
    required(gcm, "gcm")
        ->seal(bytes(iv, iv_size), bytes(aad, aad_size), bytes(in, size), writable(out),
               writable(tag), stream);
  });
}

casemate_status casemate_gcm_open(const casemate_gcm* gcm, const void* iv, size_t iv_size,
                                  const void* aad, size_t aad_size, const void* in, size_t size,
                                  const void* tag, void* out, casemate_stream stream) {
  return guard([&] {
    required(gcm, "gcm")
        ->open(bytes(iv, iv_size), bytes(aad, aad_size), bytes(in, size),
               static_cast<const std::uint8_t*>(tag), writable(out), stream);
  });
}
