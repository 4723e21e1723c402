// The `runtime` profile (docs/adapter-runtime.md): our runtime, with the runner as its driver.
#pragma once

#include "adapter/profile.hpp"

namespace casemate::adapter {

Profile runtime_profile();

}  // namespace casemate::adapter
