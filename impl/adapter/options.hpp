// The adapter's options, which make it run as another GPU.
#pragma once

#include <string_view>
#include <vector>

#include "platform/gpu.hpp"

namespace casemate::adapter {

// These properties as the options change them, with the options added to the name, so that a report
// shows them. Throws Cause::bad_argument for a bad option, or one that this hardware cannot follow.
platform::Properties apply_options(platform::Properties properties,
                                   const std::vector<std::string_view>& words);

}  // namespace casemate::adapter
