// Chooses a back end, and keeps the GPUs that have been opened.
#include "platform/backends.hpp"

#include <strings.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

namespace casemate::platform {
namespace {

const Provider& provider(Backend backend) {
  if (backend == Backend::cpu) return cpu_provider;
#if defined(CASEMATE_WITH_CUDA) || defined(CASEMATE_WITH_HIP)
  if (backend == vendor_provider.backend) return vendor_provider;
#endif
  throw Error(Cause::no_gpu, std::string("this build of Casemate has no ") + name(backend) +
                                 " back end: build it on a machine with that GPU, or set "
                                 "CASEMATE_BACKEND=cpu to run without one");
}

// A driver's device file shows a GPU that this build cannot use, which must then be an error.
Backend find_backend() {
  for (const Backend backend : {Backend::cuda, Backend::hip}) {
    try {
      provider(backend).current_ordinal();
      return backend;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): open() reports it if it matters
    }
  }
  if (access("/dev/nvidiactl", F_OK) == 0) return Backend::cuda;
  if (access("/dev/kfd", F_OK) == 0) return Backend::hip;
  return Backend::cpu;
}

struct Opened {
  std::mutex mutex;
  std::map<std::pair<Backend, int>, std::unique_ptr<Gpu>> gpus;
  std::vector<std::unique_ptr<Gpu>> views;
};

// Never destroyed: static objects may still use a GPU at exit.
Opened& opened() {
  static auto* const all = new Opened;
  return *all;
}

}  // namespace

const char* name(Backend backend) {
  switch (backend) {
    case Backend::cuda:
      return "cuda";
    case Backend::hip:
      return "hip";
    case Backend::cpu:
      break;
  }
  return "cpu";
}

Backend parse_backend(std::string_view text) {
  const std::string wanted(text);
  for (const Backend backend : {Backend::cuda, Backend::hip, Backend::cpu}) {
    if (strcasecmp(wanted.c_str(), name(backend)) == 0) return backend;
  }
  throw Error(Cause::bad_argument,
              "unknown back end '" + wanted + "': CASEMATE_BACKEND takes cuda, hip or cpu");
}

Backend default_backend() {
  const char* chosen = std::getenv("CASEMATE_BACKEND");
  if (chosen != nullptr && *chosen != '\0') return parse_backend(chosen);
  static const Backend found = find_backend();
  return found;
}

Gpu& open(Backend backend, std::optional<int> ordinal) {
  const Provider& from = provider(backend);
  const int number = ordinal ? *ordinal : from.current_ordinal();
  const std::lock_guard lock(opened().mutex);
  auto& gpu = opened().gpus[{backend, number}];
  if (!gpu) gpu = from.make(from.describe(number));
  return *gpu;
}

Gpu& open_as(const Properties& properties) {
  const std::lock_guard lock(opened().mutex);
  return *opened().views.emplace_back(provider(properties.backend).make(properties));
}

}  // namespace casemate::platform
