// Launches every shipped kernel on one kind of input, for a profiler to watch.
#pragma once

#include <string_view>

#include "platform/gpu.hpp"

namespace casemate::lab {

// `input` is "zero", "random" or "worst", for both keys and texts. Each makes the same launches in
// the same order: the control's, then those of every layout and GHASH that this GPU can run.
void exercise(platform::Gpu& gpu, std::string_view input);

}  // namespace casemate::lab
