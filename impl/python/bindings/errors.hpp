// Python's exceptions for the C API's statuses and for bad arguments.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "casemate/casemate.h"

namespace casemate::python {

namespace nb = nanobind;

// The class of that name in casemate._errors.
nb::object error_class(const char* name);

[[noreturn]] void raise_error(const char* name, const std::string& message);

[[noreturn]] void raise_value_error(const std::string& message);

// "<name> must be <wanted>, not <the object's type>"
[[noreturn]] void raise_wrong_type(const char* name, const char* wanted, nb::handle object);

// Raises casemate_last_error(), unless the status is CASEMATE_OK.
void check(casemate_status status);

// Checks what `call` returns. Other Python threads run meanwhile.
template <class Function>
void check_without_gil(const Function& call) {
  check([&] {
    const nb::gil_scoped_release released;
    return call();
  }());
}

// A deleter for handles whose end waits for the GPU.
template <auto Destroy>
struct WithoutGil {
  template <class Handle>
  void operator()(Handle* handle) const {
    const nb::gil_scoped_release released;
    Destroy(handle);
  }
};

}  // namespace casemate::python
