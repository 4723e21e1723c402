/* Many messages in one launch, each with its own key, IV and length. casemate.h has the
 * conventions, and cipher.h the modes.
 *
 * A batch uses the "banked" tables. It runs after its stream's earlier work and returns when it is
 * done, with our copies of its keys wiped. The results lie end to end in `out`, as the texts do in
 * `in`.
 */
#ifndef CASEMATE_BATCH_H_
#define CASEMATE_BATCH_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "casemate/cipher.h"
#include "casemate/gpu.h"
#include "casemate/status.h"

/* Each buffer holds `count` parts end to end, and its size is that of them all. Leave what you do
 * not use zero. */
typedef struct casemate_batch {
  size_t count;
  const void* keys; /* all of one length */
  size_t keys_size;
  const void* ivs; /* all of one length */
  size_t ivs_size;
  const void* in;
  size_t in_size;
  const uint64_t* sizes; /* of each text, in host memory; NULL if they are all equal */
  const void* aad;       /* GCM only */
  size_t aad_size;
  const uint64_t* aad_sizes; /* like `sizes` */
} casemate_batch;

CASEMATE_API casemate_status casemate_batch_encrypt(casemate_gpu* gpu, casemate_mode mode,
                                                    const casemate_batch* batch, void* out,
                                                    size_t out_size, casemate_stream stream);
CASEMATE_API casemate_status casemate_batch_decrypt(casemate_gpu* gpu, casemate_mode mode,
                                                    const casemate_batch* batch, void* out,
                                                    size_t out_size, casemate_stream stream);

/* GCM. Each message has CASEMATE_TAG_BYTES of `tags`. */
CASEMATE_API casemate_status casemate_batch_seal(casemate_gpu* gpu, const casemate_batch* batch,
                                                 void* out, size_t out_size, void* tags,
                                                 size_t tags_size, casemate_stream stream);

/* Gives CASEMATE_INVALID_TAG if any tag does not match. The result of such a message is zeros, or
 * in place its ciphertext, and the others are good. `valid` has `count` entries in host memory,
 * which are set to say which is which. */
CASEMATE_API CASEMATE_MUST_CHECK casemate_status casemate_batch_open(
    casemate_gpu* gpu, const casemate_batch* batch, const void* tags, size_t tags_size, void* out,
    size_t out_size, bool* valid, casemate_stream stream);

#endif
