// casemate.AES and casemate.AESGCM.
#pragma once

#include <nanobind/nanobind.h>

namespace casemate::python {

void bind_cipher(nanobind::module_& module);

}  // namespace casemate::python
