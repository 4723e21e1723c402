#include "casemate/batch.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "api/boundary.hpp"
#include "api/buffers.hpp"
#include "api/gpu.hpp"
#include "cipher/batch.hpp"

namespace cipher = casemate::cipher;
using casemate::Cause;
using casemate::Error;
using casemate::api::bytes;
using casemate::api::gpu_of;
using casemate::api::guard;
using casemate::api::output;

static_assert(sizeof(bool) == sizeof(std::uint8_t));

namespace {

cipher::Batch batch_of(const casemate_batch* given, void* out, size_t out_size) {
  const casemate_batch& from = *casemate::api::required(given, "batch");
  cipher::Batch batch;
  batch.count = from.count;
  batch.keys = bytes(from.keys, from.keys_size);
  batch.ivs = bytes(from.ivs, from.ivs_size);
  batch.in = bytes(from.in, from.in_size);
  batch.out = output(out, out_size, from.in_size);
  batch.sizes = from.sizes;
  batch.aad = bytes(from.aad, from.aad_size);
  batch.aad_sizes = from.aad_sizes;
  return batch;
}

size_t tags_size_of(const cipher::Batch& batch) {
  return std::min(batch.count, SIZE_MAX / cipher::tag_bytes) * cipher::tag_bytes;
}

casemate_status apply(casemate_gpu* gpu, casemate_mode mode, cipher::Direction direction,
                      const casemate_batch* batch, void* out, size_t out_size,
                      casemate_stream stream) {
  return guard([&] {
    cipher::aes_batch(gpu_of(gpu), casemate::api::mode_of(mode), direction,
                      batch_of(batch, out, out_size), stream);
  });
}

}  // namespace

casemate_status casemate_batch_encrypt(casemate_gpu* gpu, casemate_mode mode,
                                       const casemate_batch* batch, void* out, size_t out_size,
                                       casemate_stream stream) {
  return apply(gpu, mode, cipher::Direction::encrypt, batch, out, out_size, stream);
}

casemate_status casemate_batch_decrypt(casemate_gpu* gpu, casemate_mode mode,
                                       const casemate_batch* batch, void* out, size_t out_size,
                                       casemate_stream stream) {
  return apply(gpu, mode, cipher::Direction::decrypt, batch, out, out_size, stream);
}

casemate_status casemate_batch_seal(casemate_gpu* gpu, const casemate_batch* batch, void* out,
                                    size_t out_size, void* tags, size_t tags_size,
                                    casemate_stream stream) {
  return guard([&] {
    const cipher::Batch all = batch_of(batch, out, out_size);
    cipher::seal_batch(gpu_of(gpu), all,
                       output(tags, tags_size, tags_size_of(all), "the buffer of tags"), stream);
  });
}

casemate_status casemate_batch_open(casemate_gpu* gpu, const casemate_batch* batch,
                                    const void* tags, size_t tags_size, void* out, size_t out_size,
                                    bool* valid, casemate_stream stream) {
  return guard([&] {
    const cipher::Batch all = batch_of(batch, out, out_size);
    if (tags_size != tags_size_of(all)) {
      throw Error(Cause::bad_argument, "the tags have " + std::to_string(tags_size) +
                                           " bytes, not 16 for each of " +
                                           std::to_string(all.count) + " messages");
    }
    const size_t failed = cipher::open_batch(gpu_of(gpu), all, bytes(tags, tags_size).data,
                                             reinterpret_cast<std::uint8_t*>(valid), stream);
    if (failed == 0) return;
    const auto first = std::find(valid, valid + all.count, false) - valid;
    throw Error(Cause::invalid_tag, "the tag does not match in " + std::to_string(failed) + " of " +
                                        std::to_string(all.count) + " messages, first at index " +
                                        std::to_string(first));
  });
}
