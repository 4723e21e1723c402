#include "adapter/device_geometry.hpp"

#include <algorithm>

#include "cipher/launch.hpp"
#include "device/config.hpp"
#include "modules/images.hpp"

namespace casemate::adapter {
namespace {

// Most cases with big pages take and scrub a few, which on a GPU is what they cost.
constexpr std::size_t most_big_page_bytes = std::size_t{8} << 20U;

template <typename Geometry, typename Visit>
void each_field(Geometry& geometry, Visit visit) {
  visit("page_bytes", geometry.page_bytes);
  visit("big_page_bytes", geometry.big_page_bytes);
  visit("unprotected_pages", geometry.unprotected_pages);
  visit("protected_pages", geometry.protected_pages);
  visit("hidden_pages", geometry.hidden_pages);
  visit("directory_entries", geometry.directory_entries);
  visit("table_entries", geometry.table_entries);
  visit("channels", geometry.channels);
  visit("host_bytes", geometry.host_bytes);
}

[[noreturn]] void refuse(const std::string& why) {
  throw Error(Cause::bad_argument, "--geometry " + why);
}

wire::Geometry changed(wire::Geometry geometry, Json sizes) {
  each_field(geometry, [&](const char* name, auto& field) {
    using Size = std::remove_reference_t<decltype(field)>;
    const Json size = sizes.value(name, Json(field));
    if (!size.is_number_unsigned() || size > std::numeric_limits<Size>::max()) {
      refuse("cannot set " + std::string(name) + " to " + size.dump());
    }
    field = size.get<Size>();
    sizes.erase(name);
  });
  if (!sizes.empty()) refuse("has no field " + sizes.begin().key());
  return geometry;
}

std::size_t largest_image(const platform::Gpu& gpu) {
  const platform::Backend backend = gpu.properties().backend;
  return std::max(modules::auth_dec(backend).size(), modules::suite_kernels(backend).size());
}

}  // namespace

wire::Geometry suite_geometry(const platform::Gpu& gpu, std::string_view chosen) {
  const Json sizes = Json::parse(chosen.empty() ? "{}" : chosen, nullptr, false);
  if (!sizes.is_object()) refuse("takes a JSON object, not '" + std::string(chosen) + "'");
  const wire::Geometry usual = device::default_config(gpu).geometry;
  wire::Geometry geometry = changed(usual, sizes);
  if (geometry.page_bytes == 0 || geometry.page_bytes % usual.page_bytes != 0) {
    refuse("needs a page_bytes that is a multiple of " + std::to_string(usual.page_bytes));
  }
  if (!sizes.contains("big_page_bytes")) {
    std::uint32_t pages = usual.big_page_bytes / usual.page_bytes;
    while (pages > 2 && std::size_t{pages} * geometry.page_bytes > most_big_page_bytes) pages /= 2;
    geometry.big_page_bytes = pages * geometry.page_bytes;
  }
  const std::size_t image_bytes = largest_image(gpu);
  const std::uint32_t big = std::max(geometry.big_page_bytes / geometry.page_bytes, 2U);
  const auto halves = cipher::divide_up(4 * image_bytes, std::size_t{big} * geometry.page_bytes);
  const auto two_runs = static_cast<std::uint32_t>(halves * big);
  // No two sizes agree, so a mix-up shows. The protected pages are enough to fill a table.
  geometry.unprotected_pages = two_runs + 2 * big;
  geometry.table_entries = 4 * two_runs + 3 * big;
  geometry.protected_pages = 12 * geometry.table_entries + 7 * big;
  geometry.hidden_pages = 2;
  // A range that is too long for a module still lies in the address space.
  const std::size_t table_bytes = std::size_t{geometry.table_entries} * geometry.page_bytes;
  geometry.directory_entries = 7 + static_cast<std::uint32_t>(wire::max_module_bytes / table_bytes);
  geometry.channels = 13;
  geometry.host_bytes = 2 * image_bytes + (std::uint64_t{1} << 20U);
  return device::validated(changed(geometry, sizes));
}

wire::Geometry logged_geometry(const platform::Gpu& gpu) {
  wire::Geometry geometry = suite_geometry(gpu, "");
  geometry.page_bytes *= cipher::divide_up(2 * largest_image(gpu), geometry.page_bytes);
  geometry.big_page_bytes = 2 * geometry.page_bytes;
  geometry.unprotected_pages = 2;
  geometry.protected_pages = 22;
  geometry.hidden_pages = 1;
  geometry.directory_entries = 2;
  geometry.table_entries = 4;
  geometry.channels = 5;
  return geometry;
}

Json describe(const wire::Geometry& geometry) {
  Json fields;
  each_field(geometry, [&](const char* name, auto size) { fields[name] = size; });
  return fields;
}

}  // namespace casemate::adapter
