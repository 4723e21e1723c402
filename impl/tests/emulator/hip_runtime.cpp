// Stands in for AMD's runtime library under an unchanged HIP build of Casemate, and hands each
// launch to tools/emulator. Calls are done when they return.
//
// Kernels can reach only the memory that is allocated here: the emulator's process maps it at the
// same address, and has none of our other memory.
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

namespace {

[[noreturn]] void stop(const char* cause) {
  std::fprintf(stderr, "%s\n", cause);
  std::_Exit(2);
}

// tools/emulator/adapter.py sets these.
const char* setting(const std::string& name) {
  const char* text = std::getenv(("CASEMATE_EMULATOR_" + name).c_str());
  if (text == nullptr) stop("This stand-in for the HIP runtime runs only under tools/emulator.");
  return text;
}

std::size_t number(const std::string& name) { return std::stoull(setting(name)); }

constexpr std::size_t page_bytes = 4096;

struct Allocation {
  std::size_t size;
  bool on_gpu;
};

struct State {
  std::mutex mutex;
  std::map<const void*, std::string> kernel_names;
  std::map<const char*, Allocation> allocations;
  int emulator = static_cast<int>(number("SOCKET"));
  std::size_t unused_bytes = number("MEMORY_BYTES");
  char* unused = static_cast<char*>(
      mmap(reinterpret_cast<void*>(number("MEMORY_ADDRESS")), unused_bytes, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_FIXED_NOREPLACE, static_cast<int>(number("MEMORY_FILE")), 0));
};

// Never destroyed: static objects may still use the GPU at exit.
State& state() {
  static auto* const only = new State;
  return *only;
}

// No address is used twice.
hipError_t allocate(void** address, std::size_t size, bool on_gpu) {
  State& all = state();
  const std::lock_guard lock(all.mutex);
  const std::size_t taken = (size / page_bytes + 1) * page_bytes;
  if (all.unused == MAP_FAILED || size >= all.unused_bytes) return hipErrorOutOfMemory;
  *address = std::memset(all.unused, 0xA5, taken);  // a GPU does not zero new memory either
  all.allocations[all.unused] = {size, on_gpu};
  all.unused += taken;
  all.unused_bytes -= taken;
  return hipSuccess;
}

hipError_t release(void* address) {
  const std::lock_guard lock(state().mutex);
  const auto found = state().allocations.extract(static_cast<const char*>(address));
  if (found.empty()) return hipErrorInvalidValue;
  madvise(address, found.mapped().size, MADV_REMOVE);
  return hipSuccess;
}

// Sends a message, and gives the emulator's answer. It ends if a kernel fails, and so do we.
std::uint32_t ask(const void* message, std::size_t size) {
  std::uint32_t answer = 0;
  const bool answered = send(state().emulator, message, size, MSG_NOSIGNAL) >= 0 &&
                        recv(state().emulator, &answer, sizeof answer, 0) == sizeof answer;
  if (!answered) stop("The emulator's process has ended.");
  return answer;
}

template <class Handle>
hipError_t create(Handle* handle) {
  *handle = reinterpret_cast<Handle>(&state());
  return hipSuccess;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): HIP's names
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// The compiler's start-up code calls these four.
void* __hipRegisterFatBinary(const void*) { return &state(); }
void __hipUnregisterFatBinary(void*) {}
void __hipRegisterVar() {}
void __hipRegisterFunction(void*, const void* kernel, const char* name) {
  state().kernel_names[kernel] = name;
}

hipError_t hipLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                           std::size_t shared_bytes, hipStream_t) {
  const std::lock_guard lock(state().mutex);
  const std::string launch = state().kernel_names[kernel] + ' ' + std::to_string(blocks.x) + ' ' +
                             std::to_string(threads.x) + ' ' + std::to_string(shared_bytes);
  const std::uint32_t argument_bytes = ask(launch.data(), launch.size());
  ask(arguments[0], argument_bytes);
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int) {
  *properties = {};
  const char* target = setting("TARGET");
  std::snprintf(properties->name, sizeof properties->name, "%s emulator (not hardware)", target);
  std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", target);
  properties->multiProcessorCount = 2;
  properties->warpSize = static_cast<int>(number("WAVE_SIZE"));
  properties->sharedMemPerBlock = number("SHARED_BYTES");
  properties->totalGlobalMem = number("MEMORY_BYTES");
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int* count) {
  *count = 1;
  return hipSuccess;
}

hipError_t hipGetDevice(int* ordinal) {
  *ordinal = 0;
  return hipSuccess;
}

hipError_t hipMalloc(void** address, std::size_t size) { return allocate(address, size, true); }
hipError_t hipHostMalloc(void** address, std::size_t size, unsigned) {
  return allocate(address, size, false);
}
hipError_t hipFree(void* address) { return release(address); }
hipError_t hipHostFree(void* address) { return release(address); }

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* address) {
  const std::lock_guard lock(state().mutex);
  const auto* byte = static_cast<const char*>(address);
  const auto after = state().allocations.upper_bound(byte);
  if (after == state().allocations.begin()) return hipErrorInvalidValue;
  const auto& [start, allocation] = *std::prev(after);
  if (!std::less<>()(byte, start + allocation.size)) return hipErrorInvalidValue;
  *attributes = {};
#if HIP_VERSION_MAJOR >= 6
  attributes->type = allocation.on_gpu ? hipMemoryTypeDevice : hipMemoryTypeHost;
#else
  attributes->memoryType = allocation.on_gpu ? hipMemoryTypeDevice : hipMemoryTypeHost;
#endif
  return hipSuccess;
}

hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t size, hipMemcpyKind,
                          hipStream_t) {
  if (size != 0) std::memmove(to, from, size);
  return hipSuccess;
}

hipError_t hipMemsetAsync(void* to, int value, std::size_t size, hipStream_t) {
  if (size != 0) std::memset(to, value, size);
  return hipSuccess;
}

const char* hipGetErrorString(hipError_t status) {
  return status == hipErrorOutOfMemory ? "out of memory" : "invalid value";
}

hipError_t hipGetLastError() { return hipSuccess; }
hipError_t hipDeviceSynchronize() { return hipSuccess; }
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned) { return create(stream); }
hipError_t hipStreamDestroy(hipStream_t) { return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned) { return hipSuccess; }
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode*) { return hipSuccess; }
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) { return create(event); }
hipError_t hipEventDestroy(hipEvent_t) { return hipSuccess; }
hipError_t hipEventRecord(hipEvent_t, hipStream_t) { return hipSuccess; }
hipError_t hipEventQuery(hipEvent_t) { return hipSuccess; }

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
