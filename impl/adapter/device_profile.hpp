// The `device` profile: a driver's view of one small device (docs/adapter-device.md).
#pragma once

#include <ostream>
#include <string_view>

#include "adapter/profile.hpp"
#include "platform/gpu.hpp"

namespace casemate::adapter {

// With a `log`, it is a debug device of a few large pages, which logs its transitions there.
// Otherwise `geometry` may choose sizes, as for suite_geometry.
Profile device_profile(platform::Gpu& gpu, std::ostream* log, std::string_view geometry);

}  // namespace casemate::adapter
