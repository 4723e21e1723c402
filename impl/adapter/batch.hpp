// The operation `batch`.
#pragma once

#include "adapter/request.hpp"
#include "platform/gpu.hpp"

namespace casemate::adapter {

Json batch(platform::Gpu& gpu, const Request& request);

}  // namespace casemate::adapter
