// The CPU back end. Each call is done when it returns, so streams and events have nothing to do.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "platform/backends.hpp"
#include "platform/cpu_lanes.hpp"
#include "platform/parallel.hpp"

namespace casemate::platform {
namespace {

constexpr std::size_t alignment = 256;

class CpuGpu final : public Gpu {
 public:
  explicit CpuGpu(Properties properties) : properties_(std::move(properties)) {}

  [[nodiscard]] const Properties& properties() const override { return properties_; }

  void* allocate(Memory memory, std::size_t size) override {
    void* address = nullptr;
    if (size > properties_.memory_bytes || posix_memalign(&address, alignment, size) != 0) {
      throw Error(Cause::out_of_memory,
                  "cpu could not allocate " + std::to_string(size) + " bytes: out of memory");
    }
    // A GPU does not zero new memory either, and code that counts on it should fail here too.
    std::memset(address, 0xA5, size);
    if (memory == Memory::gpu) {
      const std::lock_guard lock(mutex_);
      ends_[address] = static_cast<const char*>(address) + size;
    }
    return address;
  }

  void release(Memory /*memory*/, void* address) noexcept override {
    const std::lock_guard lock(mutex_);
    ends_.erase(address);
    std::free(address);
  }

  Memory locate(const void* address) override {
    const std::lock_guard lock(mutex_);
    const auto after = ends_.upper_bound(address);
    const bool inside = after != ends_.begin() && std::less<>()(address, std::prev(after)->second);
    return inside ? Memory::gpu : Memory::host;
  }

  void copy(void* to, const void* from, std::size_t size, Stream /*stream*/) override {
    if (size != 0) std::memmove(to, from, size);
  }

  void fill(void* to, std::uint8_t value, std::size_t size, Stream /*stream*/) override {
    if (size != 0) std::memset(to, value, size);
  }

  void launch(const Launch& launch, const void* argument, Stream /*stream*/) override {
    in_parallel(launch.blocks, properties_.multiprocessors, [&](Tasks& blocks) {
      while (const auto block = blocks.take()) {
        cpu::run_block(launch, argument, *block, properties_.wave_size);
      }
    });
  }

  Stream create_stream() override { return this; }
  void destroy_stream(Stream /*stream*/) noexcept override {}
  void synchronize(Stream /*stream*/) override {}
  void synchronize_all() override {}
  Event create_event() override { return this; }
  void destroy_event(Event /*event*/) noexcept override {}
  void record(Event /*event*/, Stream /*stream*/) override {}
  bool has_passed(Event /*event*/) override { return true; }
  void wait(Stream /*stream*/, Event /*event*/) override {}

 private:
  Properties properties_;
  std::mutex mutex_;
  std::map<const void*, const void*> ends_;  // of the allocations that stand for GPU memory
};

int current_ordinal() { return 0; }

Properties describe(int ordinal) {
  if (ordinal != 0) {
    throw Error(Cause::no_gpu, "the cpu back end has no GPU " + std::to_string(ordinal));
  }
  Properties properties{};
  properties.backend = Backend::cpu;
  properties.name = "CPU";
  properties.architecture = "cpu";
  properties.multiprocessors = std::max(1U, std::thread::hardware_concurrency());
  properties.wave_size = 32;
  properties.banks = 1;
  properties.shared_bytes = std::size_t{128} << 10;
  properties.memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  properties.page_bytes = std::size_t{4} << 10;
  return properties;
}

std::unique_ptr<Gpu> make(const Properties& properties) {
  return std::make_unique<CpuGpu>(properties);
}

}  // namespace

const Provider cpu_provider{Backend::cpu, current_ordinal, describe, make};

}  // namespace casemate::platform
