#include "cipher/staging.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "cipher/pool.hpp"
#include "platform/owners.hpp"
#include "platform/parallel.hpp"

namespace casemate::cipher {
namespace {

using platform::Gpu;
using platform::Memory;

// Measured on an H100's host, where the threads' copies set the pace.
constexpr std::size_t stage_bytes = std::size_t{1} << 20;
constexpr unsigned max_threads = 16;

// Which of a text's buffers lie in host memory.
struct OnHost {
  bool in;
  bool out;
  bool keystream;

  OnHost(Gpu& gpu, const Text& text) : in(!on_gpu(gpu, text.in)) {
    const auto locate = [&](const std::uint8_t* bytes) {
      return bytes != nullptr && (bytes == text.in.data ? in : !on_gpu(gpu, {bytes, text.in.size}));
    };
    out = locate(text.out);
    keystream = locate(text.keystream);
  }
};

// Kernels read and write pinned memory in place, so a chunk costs one launch and no DMA calls.
class Stage {
 public:
  explicit Stage(Gpu& gpu) : gpu_(gpu), buffer_(gpu, Memory::host, stage_bytes), stream_(gpu) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  // Only a failed call ends a stage, and its launches may still be writing.
  ~Stage() {
    try {
      gpu_.synchronize(stream());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): then nothing runs any more
    }
    wipe();
  }

  [[nodiscard]] platform::Stream stream() const { return stream_.get(); }

  void pass(const Text& text, OnHost on_host, Chunk chunk,
            const std::function<void(const Chunk&)>& launch) {
    std::uint8_t* const out = chunk.out;
    if (on_host.in) chunk.in = fill(0, {chunk.in, chunk.size});
    if (on_host.keystream) {
      chunk.keystream = fill(kernel_aligned(chunk.size), {chunk.keystream, chunk.size});
    }
    if (on_host.out) chunk.out = buffer_.data();
    used_ = std::max(used_, chunk.size);
    launch(chunk);
    gpu_.synchronize(chunk.queue.stream);
    if (on_host.out && (!text.deliver || text.deliver())) {
      std::memcpy(out, buffer_.data(), chunk.size);
    }
  }

  void wipe() {
    explicit_bzero(buffer_.data(), used_);
    used_ = 0;
  }

 private:
  static std::size_t kernel_aligned(std::size_t size) {
    return (size + block_bytes - 1) / block_bytes * block_bytes;
  }

  const std::uint8_t* fill(std::size_t offset, Bytes bytes) {
    used_ = std::max(used_, offset + bytes.size);
    std::memcpy(buffer_.data() + offset, bytes.data, bytes.size);
    return buffer_.data() + offset;
  }

  Gpu& gpu_;
  platform::Allocation buffer_;
  platform::OwnedStream stream_;
  std::size_t used_ = 0;
};

unsigned staging_threads(Gpu& gpu) {
  // The CPU back end's launches already use every core.
  if (gpu.properties().backend == platform::Backend::cpu) return 1;
  static const unsigned cores = std::thread::hardware_concurrency();
  return std::clamp(cores, 1U, max_threads);
}

Chunk chunk_of(const Text& text, std::size_t offset, std::size_t most, Queue queue) {
  const auto at = [offset](auto* bytes) { return bytes == nullptr ? nullptr : bytes + offset; };
  return {offset, at(text.in.data),  at(text.out), std::min(most, text.in.size - offset),
          queue,  at(text.keystream)};
}

}  // namespace

bool on_gpu(Gpu& gpu, Bytes bytes) {
  return bytes.size == 0 || gpu.locate(bytes.data) == Memory::gpu;
}

void wait_if_any_on_host(Gpu& gpu, std::initializer_list<Bytes> buffers, platform::Stream stream) {
  const auto reachable = [&](Bytes bytes) { return on_gpu(gpu, bytes); };
  if (!std::all_of(buffers.begin(), buffers.end(), reachable)) gpu.synchronize(stream);
}

Queue whole_gpu(Gpu& gpu, platform::Stream stream) {
  return {stream, gpu.properties().multiprocessors};
}

bool fits_one_chunk(Gpu& gpu, Bytes in, const std::uint8_t* out) {
  return in.size <= stage_bytes || (on_gpu(gpu, in) && on_gpu(gpu, {out, in.size}));
}

bool for_each_chunk(Gpu& gpu, const Text& text, platform::Stream stream,
                    const std::function<void(const Chunk&)>& launch) {
  const std::size_t size = text.in.size;
  const OnHost on_host(gpu, text);
  if (!on_host.in && !on_host.out && !on_host.keystream) {
    launch(chunk_of(text, 0, size, whole_gpu(gpu, stream)));
    return true;
  }

  // The stream's earlier work may be what fills the input.
  gpu.synchronize(stream);
  const unsigned threads = text.in_order ? 1 : staging_threads(gpu);
  const std::size_t wanted =
      text.deliver ? stage_bytes : size / threads / min_chunk_bytes * min_chunk_bytes;
  const std::size_t chunk_bytes =
      std::clamp(wanted, min_chunk_bytes, on_host.keystream ? stage_bytes / 2 : stage_bytes);
  const std::size_t chunks = (size + chunk_bytes - 1) / chunk_bytes;
  // Each thread's launches leave room for the others', so that the bus is busy both ways.
  const auto busy = static_cast<unsigned>(std::min<std::size_t>(chunks, threads));
  const unsigned share = std::max(1U, gpu.properties().multiprocessors / busy);
  platform::in_parallel(chunks, threads, [&](platform::Tasks& tasks) {
    const Lease<Stage> stage(gpu);
    while (const auto task = tasks.take()) {
      const Chunk chunk =
          chunk_of(text, *task * chunk_bytes, chunk_bytes, {stage->stream(), share});
      stage->pass(text, on_host, chunk, launch);
    }
    stage->wipe();
  });
  return false;
}

void copy_and_wait(Gpu& gpu, std::uint8_t* to, Bytes from, platform::Stream stream) {
  if (from.size == 0) return;
  const bool queued = for_each_chunk(gpu, {from, to}, stream, [&](const Chunk& chunk) {
    if (chunk.in != chunk.out) gpu.copy(chunk.out, chunk.in, chunk.size, chunk.queue.stream);
  });
  if (queued) gpu.synchronize(stream);
}

}  // namespace casemate::cipher
