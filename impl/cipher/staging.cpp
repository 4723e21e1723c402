#include "cipher/staging.hpp"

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
constexpr std::size_t min_chunk_bytes = std::size_t{256} << 10;
constexpr std::size_t max_chunk_bytes = std::size_t{1} << 20;
constexpr unsigned max_threads = 16;

// Kernels read and write pinned memory in place, so a chunk costs one launch and no DMA calls.
class Stage {
 public:
  explicit Stage(Gpu& gpu) : gpu_(gpu), buffer_(gpu, Memory::host, max_chunk_bytes), stream_(gpu) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { wipe(); }

  [[nodiscard]] platform::Stream stream() const { return stream_.get(); }

  void pass(Chunk chunk, bool from_host, bool to_host,
            const std::function<void(const Chunk&)>& launch, const std::function<bool()>& deliver) {
    used_ = std::max(used_, chunk.size);
    std::uint8_t* const out = chunk.out;
    if (from_host) {
      std::memcpy(buffer_.data(), chunk.in, chunk.size);
      chunk.in = buffer_.data();
    }
    if (to_host) chunk.out = buffer_.data();
    launch(chunk);
    gpu_.synchronize(chunk.queue.stream);
    if (to_host && deliver()) std::memcpy(out, buffer_.data(), chunk.size);
  }

  void wipe() {
    explicit_bzero(buffer_.data(), used_);
    used_ = 0;
  }

 private:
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

}  // namespace

bool on_gpu(Gpu& gpu, Bytes bytes) {
  return bytes.size == 0 || gpu.locate(bytes.data) == Memory::gpu;
}

Queue whole_gpu(Gpu& gpu, platform::Stream stream) {
  return {stream, gpu.properties().multiprocessors};
}

bool is_one_chunk(Gpu& gpu, Bytes in, const std::uint8_t* out) {
  return in.size <= min_chunk_bytes || (on_gpu(gpu, in) && on_gpu(gpu, {out, in.size}));
}

bool for_each_chunk(Gpu& gpu, Bytes in, std::uint8_t* out, platform::Stream stream,
                    const std::function<void(const Chunk&)>& launch,
                    const std::function<bool()>& deliver) {
  const bool from_host = !on_gpu(gpu, in);
  const bool to_host =
      out != nullptr && (out == in.data ? from_host : !on_gpu(gpu, {out, in.size}));
  if (!from_host && !to_host) {
    launch({0, in.data, out, in.size, whole_gpu(gpu, stream)});
    return true;
  }

  // The stream's earlier work may be what fills the input.
  gpu.synchronize(stream);
  const unsigned threads = staging_threads(gpu);
  const std::size_t chunk_bytes = std::clamp(in.size / threads / min_chunk_bytes * min_chunk_bytes,
                                             min_chunk_bytes, max_chunk_bytes);
  const std::size_t chunks = (in.size + chunk_bytes - 1) / chunk_bytes;
  // Each thread's launches leave room for the others', so that the bus is busy both ways.
  const auto busy = static_cast<unsigned>(std::min<std::size_t>(chunks, threads));
  const unsigned share = std::max(1U, gpu.properties().multiprocessors / busy);
  platform::in_parallel(chunks, threads, [&](platform::Tasks& tasks) {
    const Lease<Stage> stage(gpu);
    while (const auto task = tasks.take()) {
      const std::size_t offset = *task * chunk_bytes;
      stage->pass({offset, in.data + offset, out == nullptr ? nullptr : out + offset,
                   std::min(chunk_bytes, in.size - offset), Queue{stage->stream(), share}},
                  from_host, to_host, launch, deliver);
    }
    stage->wipe();
  });
  return false;
}

}  // namespace casemate::cipher
