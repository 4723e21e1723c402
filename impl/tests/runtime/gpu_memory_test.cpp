// What the device takes from the GPU under it, and what it leaves there.
#include <list>

#include "forwarding_gpu.hpp"
#include "rig.hpp"

namespace casemate::test {
namespace {

using platform::Memory;
using platform::Stream;

// The real GPU, with a limit on its memory and a view of what is in it.
class WatchedGpu final : public platform::ForwardingGpu {
 public:
  WatchedGpu() : ForwardingGpu(platform::open()) {}

  std::size_t limit = SIZE_MAX;
  std::size_t taken = 0;
  bool fills_fail = false;
  Buffer released;  // the last contents of all the memory that came back

  Buffer contents() {
    Buffer all;
    for (const auto& block : blocks_) append(all, block.first);
    return all;
  }

  void* allocate(Memory memory, std::size_t size) override {
    const std::lock_guard lock(mutex_);
    if (memory == Memory::gpu && (taken > limit || size > limit - taken))
      throw Error(Cause::out_of_memory, "the test's limit");
    void* address = gpu_.allocate(memory, size);
    gpu_.fill(address, 0xa5, size, nullptr);
    gpu_.synchronize_all();
    taken += blocks_[address] = size;
    return address;
  }
  void release(Memory memory, void* address) noexcept override {  // NOLINT(*-exception-escape)
    const std::lock_guard lock(mutex_);
    append(released, address);
    taken -= blocks_.extract(address).mapped();
    gpu_.release(memory, address);
  }
  void fill(void* to, std::uint8_t value, std::size_t size, Stream stream) override {
    if (fills_fail) throw Error(Cause::gpu_failure, "the test's failure");
    gpu_.fill(to, value, size, stream);
  }

 private:
  void append(Buffer& all, void* address) {
    const std::size_t start = all.size();
    all.resize(start + blocks_.at(address));
    gpu_.synchronize_all();
    gpu_.copy(all.data() + start, address, all.size() - start, nullptr);
    gpu_.synchronize_all();
  }

  std::mutex mutex_;  // the threads of a copy allocate
  std::map<void*, std::size_t> blocks_;
};

device::Config large_config() { return {{page, 0, 1, 1U << 30U, 1, 1U << 20U, 512, 4, 65536}}; }

constexpr std::size_t mib = std::size_t{1} << 20U;
constexpr std::size_t reserved_bytes = mib / 5;  // for copies, some of it in the ciphers' pools

struct GpuMemory : testing::Test {
  // A Gpu lives as long as the process: the ciphers keep memory in pools.
  static inline auto& gpus = *new std::list<WatchedGpu>;

  WatchedGpu& gpu = gpus.emplace_back();
  std::unique_ptr<Rig> rig = std::make_unique<Rig>(large_config(), gpu);
  std::unique_ptr<Context> context = std::make_unique<Context>(rig->driver, rig->policy);
};

TEST_F(GpuMemory, IsTakenForMappedPagesAndGivenBack) {
  EXPECT_EQ(gpu.taken, 0);
  const std::uint64_t address = context->allocate(8 * mib);
  EXPECT_GE(gpu.taken, 8 * mib);
  EXPECT_LT(gpu.taken, 9 * mib);
  EXPECT_EQ(fetch(*context, address + 5 * mib, 100), Buffer(100));
  context->free(address);
  EXPECT_LE(gpu.taken, mib + reserved_bytes);
}

TEST_F(GpuMemory, RunningOutFailsOnlyThatAllocation) {
  gpu.limit = 5 * mib;
  const Buffer bytes = random_bytes(100);
  const std::uint64_t kept = store(*context, bytes);
  const std::uint64_t free_pages = rig->driver.free_pages();
  EXPECT_TRUE(fails(Cause::out_of_memory, "no room", [&] { context->allocate(6 * mib); }));
  EXPECT_EQ(rig->driver.free_pages(), free_pages);
  EXPECT_LT(gpu.taken, 2 * mib);
  context->allocate(4 * mib);
  EXPECT_EQ(fetch(*context, kept, 100), bytes);
}

TEST_F(GpuMemory, FillingItDoesNotStopTheFirstLongCopy) {
  const Buffer bytes = random_bytes(20 * page);
  const std::uint64_t address = context->allocate(bytes.size());
  gpu.limit = gpu.taken;
  context->copy_to_device(address, bytes.data(), bytes.size());
  EXPECT_EQ(fetch(*context, address, bytes.size()), bytes);
}

TEST_F(GpuMemory, ChunksTakeTurnsWhenItIsFull) {
  BareChannel channel(rig->driver);
  channel.connection->map(1);
  const auto post = [&](std::uint64_t place) {
    const wire::Copy copy{{}, page, place * page, 1, place, 100, 0, {}};
    return channel.post(wire::encode(Opcode::copy_out, copy));
  };
  post(0)();
  gpu.limit = gpu.taken;
  const std::vector<transport::Answer> answers{post(1), post(2), post(3)};
  for (std::size_t i = 0; i < answers.size(); ++i) {
    EXPECT_EQ(status_of(channel.open(i + 2, answers[i]())), Status::ok);
  }
}

TEST_F(GpuMemory, AChunkThatFailsStopsTheNext) {
  BareChannel channel(rig->driver);
  channel.connection->map(1);
  const Buffer copy = wire::encode(Opcode::copy_in, wire::Copy{{}, page, 0, 1, 0, 100, 0, {}});
  const transport::Answer first = channel.post(copy);
  const transport::Answer second = channel.post(copy);
  gpu.fills_fail = true;
  EXPECT_TRUE(fails(Cause::gpu_failure, "the test's", first));
  gpu.fills_fail = false;
  EXPECT_EQ(status_of(channel.open(2, second())), Status::faulted);
}

TEST_F(GpuMemory, HoldsNoPlaintextAfterAFree) {
  const Buffer bytes = random_bytes(3 * page);
  const View sample = View(bytes).part(100, 16);
  const std::uint64_t address = store(*context, bytes);
  context->copy_to_device(address, bytes.data(), page + 1);
  EXPECT_TRUE(contains(gpu.contents(), sample));
  context->free(address);
  EXPECT_FALSE(contains(gpu.contents(), sample));
  EXPECT_FALSE(contains(gpu.released, sample));
}

TEST_F(GpuMemory, IsScrubbedWhenTheDeviceGoes) {
  const Buffer bytes = random_bytes(16);
  store(*context, bytes);
  rig->tap.intercept(Opcode::ch_destroy, [](const Buffer&) { return wire::encode({Status::ok}); });
  context.reset();
  EXPECT_TRUE(contains(gpu.contents(), bytes));
  rig.reset();
  EXPECT_LE(gpu.taken, reserved_bytes);
  EXPECT_FALSE(contains(gpu.contents(), bytes));
  EXPECT_FALSE(contains(gpu.released, bytes));
}

TEST_F(GpuMemory, AFailedScrubHaltsTheDevice) {
  const std::uint64_t address = store(*context, random_bytes(16));
  gpu.fills_fail = true;
  EXPECT_TRUE(fails(Cause::gpu_failure, "the test's", [&] { context->free(address); }));
  gpu.fills_fail = false;
  EXPECT_TRUE(fails(Cause::gpu_failure, "halted", [&] { Context(rig->driver, rig->policy); }));
}

}  // namespace
}  // namespace casemate::test
