#include "adapter/device_profile.hpp"

#include <algorithm>
#include <memory>

#include "device/device.hpp"

namespace casemate::adapter {
namespace {

using device::Device;

// Small, because every case starts with a reset. No two sizes agree, so a mix-up shows.
wire::Geometry small_geometry(const platform::Gpu& gpu) {
  wire::Geometry geometry = device::default_config(gpu).geometry;
  geometry.unprotected_pages = 3;
  geometry.protected_pages = 29;
  geometry.hidden_pages = 2;
  geometry.directory_entries = 5;
  geometry.table_entries = 12;
  geometry.channels = 10;
  geometry.host_bytes = std::uint64_t{1} << 20U;
  return geometry;
}

Json describe(const wire::Geometry& geometry) {
  return {{"page_bytes", geometry.page_bytes},
          {"big_page_bytes", geometry.big_page_bytes},
          {"unprotected_pages", geometry.unprotected_pages},
          {"protected_pages", geometry.protected_pages},
          {"hidden_pages", geometry.hidden_pages},
          {"directory_entries", geometry.directory_entries},
          {"table_entries", geometry.table_entries},
          {"channels", geometry.channels},
          {"host_bytes", geometry.host_bytes}};
}

std::string hex(wire::View bytes) { return to_hex({bytes.begin(), bytes.end()}); }

Json status(wire::Status value) { return {{"status", wire::number(value)}}; }

std::uint32_t u32(const Request& request, const char* key) {
  return static_cast<std::uint32_t>(
      request.integer(key, std::numeric_limits<std::uint32_t>::max()));
}

std::uint8_t* host_range(Device& device, const Request& request, std::size_t size) {
  const transport::HostMemory host = device.host_memory();
  const std::uint64_t address = request.integer("address");
  if (!wire::within(address, size, host.size)) {
    throw Refusal("BAD_REQUEST", "the range leaves host memory");
  }
  return host.data + address;
}

Json reset(Device& device, const Request& /*request*/) {
  device.reset();
  return Json::object();
}

Json mmio_read(Device& device, const Request& request) {
  const wire::Outcome outcome = device.mmio_read(request.integer("address"), u32(request, "size"));
  return {{"status", wire::number(outcome.status)}, {"data", hex(outcome.body)}};
}

Json mmio_write(Device& device, const Request& request) {
  return status(device.mmio_write(request.integer("address"), request.bytes("data")));
}

Json mmio_bind(Device& device, const Request& request) {
  return status(device.mmio_bind(u32(request, "channel"), u32(request, "page")));
}

Json submit(Device& device, const Request& request) {
  return {{"reply", hex(device.submit(u32(request, "channel"), request.bytes("message")))}};
}

Json error_register(Device& device, const Request& /*request*/) {
  return status(device.error_register());
}

Json host_read(Device& device, const Request& request) {
  const std::size_t size = u32(request, "size");
  return {{"data", hex({host_range(device, request, size), size})}};
}

Json host_write(Device& device, const Request& request) {
  const ByteString data = request.bytes("data");
  std::copy(data.begin(), data.end(), host_range(device, request, data.size()));
  return Json::object();
}

}  // namespace

Profile device_profile(platform::Gpu& gpu) {
  const device::Config config{small_geometry(gpu)};
  // Started on first use, so that a run of other profiles needs no identity.
  const auto slot = std::make_shared<std::unique_ptr<Device>>();
  const auto on_device = [&](Json (*operation)(Device&, const Request&)) -> Operation {
    return [&gpu, config, slot, operation](const Request& request) {
      if (!*slot) *slot = std::make_unique<Device>(gpu, device::Identity::open(), config);
      return operation(**slot, request);
    };
  };
  return {"device",
          {},
          describe(config.geometry),
          {{"reset", on_device(reset)},
           {"mmio_read", on_device(mmio_read)},
           {"mmio_write", on_device(mmio_write)},
           {"mmio_bind", on_device(mmio_bind)},
           {"submit", on_device(submit)},
           {"error_register", on_device(error_register)},
           {"host_read", on_device(host_read)},
           {"host_write", on_device(host_write)}}};
}

}  // namespace casemate::adapter
