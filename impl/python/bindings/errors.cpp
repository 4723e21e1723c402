#include "errors.hpp"

namespace casemate::python {

nb::object error_class(const char* name) {
  return nb::module_::import_("casemate._errors").attr(name);
}

void raise_error(const char* name, const std::string& message) {
  // Unlike PyErr_SetString, this survives a message that quotes a path which is not UTF-8.
  PyErr_Format(error_class(name).ptr(), "%s", message.c_str());
  throw nb::python_error();
}

void raise_value_error(const std::string& message) { throw nb::value_error(message.c_str()); }

void raise_wrong_type(const char* name, const char* wanted, nb::handle object) {
  raise_error("WrongType",
              std::string(name) + " must be " + wanted + ", not " + nb::inst_name(object).c_str());
}

void check(casemate_status status) {
  switch (status) {
    case CASEMATE_OK:
      return;
    case CASEMATE_BAD_ARGUMENT:
    case CASEMATE_BAD_KEY_LENGTH:
    case CASEMATE_BAD_IV_LENGTH:
    case CASEMATE_PARTIAL_BLOCK:
      raise_value_error(casemate_last_error());
    case CASEMATE_TOO_LONG:
      raise_error("TooLong", casemate_last_error());
    case CASEMATE_OVERLAP:
      raise_error("Overlap", casemate_last_error());
    case CASEMATE_INVALID_TAG:
      raise_error("InvalidTag", casemate_last_error());
    case CASEMATE_OUT_OF_MEMORY:
      raise_error("OutOfMemory", casemate_last_error());
    default:
      raise_error("Error", casemate_last_error());
  }
}

}  // namespace casemate::python
