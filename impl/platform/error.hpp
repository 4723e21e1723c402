// The one exception that the parts below the C API throw.
#pragma once

#include <stdexcept>
#include <string>

namespace casemate {

enum class Cause {
  bad_argument,
  bad_key_length,
  bad_iv_length,
  partial_block,
  too_long,
  overlap,
  invalid_tag,
  unsupported,
  no_gpu,
  out_of_memory,
  gpu_failure,
};

class Error : public std::runtime_error {
 public:
  Error(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

}  // namespace casemate
