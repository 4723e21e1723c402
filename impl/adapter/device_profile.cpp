#include "adapter/device_profile.hpp"

#include <algorithm>
#include <memory>

#include "adapter/device_geometry.hpp"
#include "adapter/device_restart.hpp"
#include "device/log.hpp"
#include "modules/images.hpp"

namespace casemate::adapter {
namespace {

using transport::DevicePort;

// The device, and the port through which the adapter uses it.
struct Started {
  Started(platform::Gpu& gpu, const device::Config& config, std::ostream* out)
      : device(gpu, device::Identity::open(), config) {
    if (out != nullptr) log.emplace(device, *out);
  }

  DevicePort& port() { return log ? static_cast<DevicePort&>(*log) : device; }

  device::Device device;
  std::optional<device::Log> log;
};

std::string hex(wire::View bytes) { return to_hex({bytes.begin(), bytes.end()}); }

Json status(wire::Status value) { return {{"status", wire::number(value)}}; }

std::uint32_t u32(const Request& request, const char* key) {
  return static_cast<std::uint32_t>(
      request.integer(key, std::numeric_limits<std::uint32_t>::max()));
}

std::uint8_t* host_range(DevicePort& device, const Request& request, std::size_t size) {
  const transport::HostMemory host = device.host_memory();
  const std::uint64_t address = request.integer("address");
  if (!wire::within(address, size, host.size)) {
    throw Refusal("BAD_REQUEST", "the range leaves host memory");
  }
  return host.data + address;
}

Json reset(Started& started) {
  if (started.device.has_lost_gpu()) restart_as_reset(started.device.host_memory());
  started.port().reset();
  return Json::object();
}

Json mmio_read(DevicePort& device, const Request& request) {
  const wire::Outcome outcome = device.mmio_read(request.integer("address"), u32(request, "size"));
  return {{"status", wire::number(outcome.status)}, {"data", hex(outcome.body)}};
}

Json mmio_write(DevicePort& device, const Request& request) {
  return status(device.mmio_write(request.integer("address"), request.bytes("data")));
}

Json mmio_bind(DevicePort& device, const Request& request) {
  return status(device.mmio_bind(u32(request, "channel"), u32(request, "page")));
}

Json submit(DevicePort& device, const Request& request) {
  return {{"reply", hex(device.submit(u32(request, "channel"), request.bytes("message")))}};
}

Json error_register(DevicePort& device, const Request& /*request*/) {
  return status(device.error_register());
}

Json host_read(DevicePort& device, const Request& request) {
  const std::size_t size = u32(request, "size");
  return {{"data", hex({host_range(device, request, size), size})}};
}

Json host_write(DevicePort& device, const Request& request) {
  const ByteString data = request.bytes("data");
  std::copy(data.begin(), data.end(), host_range(device, request, data.size()));
  return Json::object();
}

Json module(platform::Backend backend, const Request& request) {
  const bool auth_dec = request.choice("name", {"auth-dec", "kernels"}) == "auth-dec";
  return {{"data", hex(auth_dec ? modules::auth_dec(backend) : modules::suite_kernels(backend))}};
}

}  // namespace

Profile device_profile(platform::Gpu& gpu, std::ostream* log, std::string_view geometry) {
  if (log != nullptr && !geometry.empty()) {
    throw Error(Cause::bad_argument, "--log fixes the geometry, so it takes no --geometry");
  }
  const device::Config config{log != nullptr ? logged_geometry(gpu) : suite_geometry(gpu, geometry),
                              log != nullptr,
                              {{}, /*any=*/true}};
  // Started on first use, so that a run of other profiles needs no identity.
  const auto slot = std::make_shared<std::optional<Started>>();
  const auto started = [&gpu, config, log, slot]() -> Started& {
    return *slot ? **slot : slot->emplace(gpu, config, log);
  };
  const auto on_device = [&](Json (*operation)(DevicePort&, const Request&)) -> Operation {
    return [started, operation](const Request& request) {
      return operation(started().port(), request);
    };
  };
  if (was_restarted()) resume(started().device.host_memory());
  return {"device",
          {},
          describe(config.geometry),
          {{"reset", [started](const Request& /*request*/) { return reset(started()); }},
           {"module",
            [&gpu](const Request& request) { return module(gpu.properties().backend, request); }},
           {"mmio_read", on_device(mmio_read)},
           {"mmio_write", on_device(mmio_write)},
           {"mmio_bind", on_device(mmio_bind)},
           {"submit", on_device(submit)},
           {"error_register", on_device(error_register)},
           {"host_read", on_device(host_read)},
           {"host_write", on_device(host_write)}}};
}

}  // namespace casemate::adapter
