// casemate.AESBatch and casemate.AESGCMBatch.
#pragma once

#include <nanobind/nanobind.h>

namespace casemate::python {

void bind_batch(nanobind::module_& module);

}  // namespace casemate::python
