// The `device` profile: a driver's view of one small device (docs/adapter-device.md).
#pragma once

#include "adapter/profile.hpp"
#include "platform/gpu.hpp"

namespace casemate::adapter {

Profile device_profile(platform::Gpu& gpu);

}  // namespace casemate::adapter
