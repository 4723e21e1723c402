// The sizes of the adapter's device (docs/adapter-device.md).
#pragma once

#include <string_view>

#include "adapter/request.hpp"
#include "platform/gpu.hpp"
#include "wire/protocol.gen.hpp"

namespace casemate::adapter {

// What the suite needs, and a little more. `chosen` is empty, or a JSON object with any fields of
// the hello's `device`; the other sizes follow its page sizes. Throws Cause::bad_argument if no
// device on this GPU can have the result.
wire::Geometry suite_geometry(const platform::Gpu& gpu, std::string_view chosen);

// Few enough pages that TLC can hold them all, with room for an image in half of one.
wire::Geometry logged_geometry(const platform::Gpu& gpu);

Json describe(const wire::Geometry& geometry);

}  // namespace casemate::adapter
