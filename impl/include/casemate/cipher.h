/* AES (FIPS 197) in ECB, CTR (SP 800-38A) and GCM (SP 800-38D). casemate.h has the conventions.
 *
 * A key has 16, 24 or 32 bytes. `tables` is one of the layouts in casemate_gpu_info, or NULL for
 * "banked". An output has as many bytes as its input. Destroying a handle wipes its key.
 */
#ifndef CASEMATE_CIPHER_H_
#define CASEMATE_CIPHER_H_

#include <stddef.h>

#include "casemate/gpu.h"
#include "casemate/status.h"

enum { CASEMATE_BLOCK_BYTES = 16, CASEMATE_TAG_BYTES = 16 };

typedef struct casemate_aes casemate_aes;

CASEMATE_API casemate_status casemate_aes_create(casemate_gpu* gpu, const void* key,
                                                 size_t key_size, const char* tables,
                                                 casemate_aes** aes);
CASEMATE_API void casemate_aes_destroy(casemate_aes* aes);

/* The size is a whole number of blocks: there is no padding. */
CASEMATE_API casemate_status casemate_aes_ecb_encrypt(const casemate_aes* aes, const void* in,
                                                      size_t size, void* out,
                                                      casemate_stream stream);
CASEMATE_API casemate_status casemate_aes_ecb_decrypt(const casemate_aes* aes, const void* in,
                                                      size_t size, void* out,
                                                      casemate_stream stream);

/* Encrypts or decrypts. The IV is 16 bytes: the first value of a big-endian 128-bit counter. No
 * value of the counter may serve twice under one key. */
CASEMATE_API casemate_status casemate_aes_ctr(const casemate_aes* aes, const void* iv,
                                              size_t iv_size, const void* in, size_t size,
                                              void* out, casemate_stream stream);

typedef struct casemate_gcm casemate_gcm;

CASEMATE_API casemate_status casemate_gcm_create(casemate_gpu* gpu, const void* key,
                                                 size_t key_size, const char* tables,
                                                 casemate_gcm** gcm);
/* Waits for the handle's queued calls first. */
CASEMATE_API void casemate_gcm_destroy(casemate_gcm* gcm);

/* The IV has one byte or more; twelve is the fast case. No IV may serve twice under one key. The
 * tag has CASEMATE_TAG_BYTES. */
CASEMATE_API casemate_status casemate_gcm_seal(const casemate_gcm* gcm, const void* iv,
                                               size_t iv_size, const void* aad, size_t aad_size,
                                               const void* in, size_t size, void* out, void* tag,
                                               casemate_stream stream);

/* Always returns when it is done. It decrypts only if the tag matches: after CASEMATE_INVALID_TAG,
 * `out` is as it was. So it reads `in` twice. Copy an input that someone else can change. */
CASEMATE_API casemate_status casemate_gcm_open(const casemate_gcm* gcm, const void* iv,
                                               size_t iv_size, const void* aad, size_t aad_size,
                                               const void* in, size_t size, const void* tag,
                                               void* out, casemate_stream stream);

#endif
