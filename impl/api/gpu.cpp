#include "api/gpu.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "cipher/tables.hpp"

namespace platform = casemate::platform;
using casemate::Cause;
using casemate::Error;
using casemate::api::create;
using casemate::api::gpu_of;
using casemate::api::guard;
using casemate::api::required;

casemate_gpu::casemate_gpu(platform::Gpu& opened)
    : gpu(opened), safe_tables(casemate::cipher::safe_tables(opened)) {
  for (const std::string& name : safe_tables) table_names.push_back(name.c_str());
  table_names.push_back(nullptr);

  const platform::Properties& properties = gpu.properties();
  info.backend = platform::name(properties.backend);
  info.ordinal = properties.ordinal;
  info.name = properties.name.c_str();
  info.architecture = properties.architecture.c_str();
  info.multiprocessors = properties.multiprocessors;
  info.wave_size = properties.wave_size;
  info.memory_bytes = properties.memory_bytes;
  info.tables = table_names.data();
}

namespace {

casemate_gpu* handle_of(platform::Gpu& gpu) {
  static std::mutex mutex;
  // Never destroyed, so that a handle is still good in the caller's exit handlers.
  static auto* const handles = new std::map<platform::Gpu*, casemate_gpu>;
  const std::scoped_lock lock(mutex);
  return &handles->try_emplace(&gpu, gpu).first->second;
}

std::uintptr_t distance(const void* a, const void* b) {
  const auto x = reinterpret_cast<std::uintptr_t>(a);
  const auto y = reinterpret_cast<std::uintptr_t>(b);
  return std::max(x, y) - std::min(x, y);
}

}  // namespace

casemate_status casemate_gpu_open(const char* backend, int ordinal, casemate_gpu** gpu) {
  return create(gpu, "gpu", [&] {
    return handle_of(platform::open(
        backend == nullptr ? platform::default_backend() : platform::parse_backend(backend),
        ordinal == CASEMATE_CURRENT_GPU ? std::nullopt : std::optional(ordinal)));
  });
}

casemate_status casemate_gpu_get_info(casemate_gpu* gpu, const casemate_gpu_info** info) {
  return create(info, "info", [&] { return &required(gpu, "gpu")->info; });
}

casemate_status casemate_gpu_malloc(casemate_gpu* gpu, size_t size, void** address) {
  return create(address, "address", [&] {
    platform::Gpu& owner = gpu_of(gpu);
    return size == 0 ? nullptr : owner.allocate(platform::Memory::gpu, size);
  });
}

void casemate_gpu_free(casemate_gpu* gpu, void* address) {
  if (gpu != nullptr && address != nullptr) gpu->gpu.release(platform::Memory::gpu, address);
}

casemate_status casemate_gpu_memcpy(casemate_gpu* gpu, void* to, const void* from, size_t size,
                                    casemate_stream stream) {
  return guard([&] {
    platform::Gpu& owner = gpu_of(gpu);
    if (size == 0 || required(to, "to") == required(from, "from")) return;
    if (distance(to, from) < size) throw Error(Cause::overlap, "the two sides of a copy overlap");
    const bool stays_on_gpu =
        owner.locate(to) == platform::Memory::gpu && owner.locate(from) == platform::Memory::gpu;
    owner.copy(to, from, size, stream);
    if (!stays_on_gpu) owner.synchronize(stream);
  });
}

casemate_status casemate_gpu_synchronize(casemate_gpu* gpu) {
  return guard([&] { gpu_of(gpu).synchronize_all(); });
}

casemate_status casemate_stream_create(casemate_gpu* gpu, casemate_stream* stream) {
  return create(stream, "stream", [&] { return gpu_of(gpu).create_stream(); });
}

void casemate_stream_destroy(casemate_gpu* gpu, casemate_stream stream) {
  if (gpu != nullptr && stream != nullptr) gpu->gpu.destroy_stream(stream);
}

casemate_status casemate_stream_synchronize(casemate_gpu* gpu, casemate_stream stream) {
  return guard([&] { gpu_of(gpu).synchronize(stream); });
}

casemate_status casemate_stream_wait_event(casemate_gpu* gpu, casemate_stream stream,
                                           casemate_event event) {
  return guard([&] { gpu_of(gpu).wait(stream, required(event, "event")); });
}

casemate_status casemate_event_create(casemate_gpu* gpu, casemate_event* event) {
  return create(event, "event", [&] { return gpu_of(gpu).create_event(); });
}

void casemate_event_destroy(casemate_gpu* gpu, casemate_event event) {
  if (gpu != nullptr && event != nullptr) gpu->gpu.destroy_event(event);
}

casemate_status casemate_event_record(casemate_gpu* gpu, casemate_event event,
                                      casemate_stream stream) {
  return guard([&] { gpu_of(gpu).record(required(event, "event"), stream); });
}

casemate_status casemate_event_query(casemate_gpu* gpu, casemate_event event, bool* passed) {
  return create(passed, "passed", [&] { return gpu_of(gpu).has_passed(required(event, "event")); });
}
