// Assembles the embedded mode: the device, the driver and the runtime in this process.
#include "casemate/context.h"

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "api/boundary.hpp"
#include "api/gpu.hpp"
#include "device/device.hpp"
#include "driver/driver.hpp"
#include "runtime/context.hpp"

namespace casemate::api {
namespace {

struct Embedded {
  explicit Embedded(platform::Gpu& gpu)
      : identity(device::Identity::open()),
        device(gpu, identity, device::default_config(gpu)),
        driver(device) {}

  // The process trusts its own software device, and no other.
  [[nodiscard]] runtime::Policy policy() const {
    runtime::Policy policy{identity.certificate()};
    policy.allow_software = true;
    return policy;
  }

  device::Identity identity;
  device::Device device;
  driver::Driver driver;
};

// A GPU's contexts share one device, which stops with the last of them.
std::shared_ptr<Embedded> embedded_on(platform::Gpu& gpu) {
  static std::mutex mutex;
  static std::map<platform::Gpu*, std::weak_ptr<Embedded>> running;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Embedded> embedded = running[&gpu].lock();
  if (!embedded) running[&gpu] = embedded = std::make_shared<Embedded>(gpu);
  return embedded;
}

}  // namespace
}  // namespace casemate::api

namespace api = casemate::api;

struct casemate_context {
  explicit casemate_context(casemate::platform::Gpu& owner)
      : gpu(owner),
        embedded(api::embedded_on(owner)),
        runtime(embedded->driver, embedded->policy()) {}

  casemate::platform::Gpu& gpu;
  std::shared_ptr<api::Embedded> embedded;
  casemate::runtime::Context runtime;
};

namespace {

casemate::runtime::Context& runtime_of(casemate_context* context) {
  return api::required(context, "context")->runtime;
}

// The runtime seals and opens with the CPU, which would fault on a GPU's address.
void check_host_side(casemate_context* context, const void* host, size_t size, const char* name) {
  casemate::platform::Gpu& gpu = api::required(context, "context")->gpu;
  if (size != 0 && gpu.locate(api::required(host, name)) == casemate::platform::Memory::gpu) {
    throw casemate::Error(casemate::Cause::bad_argument,
                          std::string(name) + " lies in GPU memory, but must be host memory");
  }
}

}  // namespace

casemate_status casemate_context_create(casemate_gpu* gpu, casemate_context** context) {
  return api::create(context, "context", [&] { return new casemate_context(api::gpu_of(gpu)); });
}

casemate_status casemate_context_close(casemate_context* context) {
  return api::guard([&] { runtime_of(context).close(); });
}

void casemate_context_destroy(casemate_context* context) { delete context; }

casemate_status casemate_malloc(casemate_context* context, size_t size, casemate_address* address) {
  return api::create(address, "address", [&] { return runtime_of(context).allocate(size); });
}

casemate_status casemate_free(casemate_context* context, casemate_address address) {
  return api::guard([&] {
    if (address != 0) runtime_of(context).free(address);
  });
}

casemate_status casemate_memcpy_htod(casemate_context* context, casemate_address to,
                                     const void* from, size_t size) {
  return api::guard([&] {
    check_host_side(context, from, size, "from");
    runtime_of(context).copy_to_device(to, from, size);
  });
}

casemate_status casemate_memcpy_dtoh(casemate_context* context, void* to, casemate_address from,
                                     size_t size) {
  return api::guard([&] {
    check_host_side(context, to, size, "to");
    runtime_of(context).copy_to_host(to, from, size);
  });
}
