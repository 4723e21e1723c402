#include "cipher/keyed_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "cipher/checks.hpp"

namespace casemate::cipher {
namespace {

std::uint64_t divide_up(std::uint64_t count, std::uint64_t unit) {
  return (count + unit - 1) / unit;
}

}  // namespace

KeyedKernels::KeyedKernels(platform::Gpu& gpu, Bytes key, std::string_view tables)
    : gpu_(gpu),
      catalog_(kernels::catalog(gpu.properties().backend)),
      layout_(find_layout(gpu, tables)) {
  if (key.size != 16 && key.size != 24 && key.size != 32) {
    throw Error(Cause::bad_key_length,
                "an AES key has 16, 24 or 32 bytes, not " + std::to_string(key.size));
  }
  check_on_host(gpu, key, "the key");
  kernels::expand_key(key.data, key.size, forward_);
  inverse_ = forward_;
  kernels::invert_schedule(inverse_);
}

KeyedKernels::~KeyedKernels() {
  explicit_bzero(&forward_, sizeof forward_);
  explicit_bzero(&inverse_, sizeof inverse_);
}

template <class Argument>
void KeyedKernels::launch(const kernels::Kernel<Argument>& kernel, std::uint64_t blocks,
                          Argument argument, platform::Stream stream) const {
  // The argument holds the round keys.
  const auto wipe = [](Argument* used) { explicit_bzero(used, sizeof *used); };
  const std::unique_ptr<Argument, decltype(wipe)> wiped(&argument, wipe);
  gpu_.launch({kernel.entry, static_cast<unsigned>(blocks), kernel.threads, kernel.shared_bytes},
              &argument, stream);
}

void KeyedKernels::ecb(Direction direction, const Chunk& chunk) const {
  if (chunk.size == 0) return;
  const bool encrypts = direction == Direction::encrypt;
  const std::uint64_t spans = divide_up(chunk.size, kernels::span_bytes);
  launch(encrypts ? layout_.ecb_encrypt : layout_.ecb_decrypt,
         std::min<std::uint64_t>(spans, chunk.queue.multiprocessors),
         {encrypts ? forward_ : inverse_, chunk.in, chunk.out, chunk.size / block_bytes},
         chunk.queue.stream);
}

const kernels::Kernel<kernels::SpanArgument>& KeyedKernels::span_kernel(bool encrypts,
                                                                        bool hashes) const {
  if (!hashes) return layout_.ctr;
  const kernels::HashingKernels& either = encrypts ? layout_.seal : catalog_.hash;
  return gpu_.properties().bit_matrix ? either.matrix : either.integer;
}

void KeyedKernels::run(kernels::Job job, const kernels::Trailer& trailer, Queue queue) const {
  kernels::Piece& text = job.text;
  if (text.size >= min_span_piece_bytes) {
    const std::uint64_t spans = text.size / kernels::span_bytes;
    const std::uint64_t rest = text.size % kernels::span_bytes;
    kernels::Job body = job;
    body.text.size -= rest;
    body.text.blocks_after += kernels::blocks_in(rest);
    launch(span_kernel(text.out != nullptr, job.hash.key != nullptr),
           std::min<std::uint64_t>(spans, queue.multiprocessors), {forward_, body}, queue.stream);
    text.in += body.text.size;
    if (text.out != nullptr) text.out += body.text.size;
    text.size = rest;
    job.counter.first += spans * kernels::span_blocks;
  }

  const std::uint64_t threads = kernels::edge_threads_for(text, trailer);
  if (threads == 0) return;
  launch(layout_.edge, divide_up(threads, layout_.edge.threads), {forward_, job, trailer},
         queue.stream);
}

void KeyedKernels::make_hash_key(kernels::HashKey* key, platform::Stream stream) const {
  launch(catalog_.make_hash_key, 1, {forward_, key, gpu_.properties().bit_matrix}, stream);
}

}  // namespace casemate::cipher
