// The operations of the `cipher` profile.
#pragma once

#include "adapter/profile.hpp"
#include "platform/gpu.hpp"

namespace casemate::adapter {

Profile cipher_profile(platform::Gpu& gpu);

}  // namespace casemate::adapter
