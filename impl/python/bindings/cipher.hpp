// casemate.AES, casemate.AESGCM and casemate.xor.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

#include "casemate/casemate.h"

namespace casemate::python {

// Also checks that there is an IV if and only if the mode takes one.
casemate_mode parse_mode(nanobind::handle name, nanobind::handle iv);

// The library checks this too, but only after we would have allocated the result.
void check_gcm_size(std::uint64_t size);

void bind_cipher(nanobind::module_& module);

}  // namespace casemate::python
