// Ownership and errors for OpenSSL's objects. Only this part's sources include it.
#pragma once

#include <openssl/err.h>

#include <array>
#include <limits>
#include <memory>
#include <string>

#include "platform/error.hpp"
#include "wire/bytes.hpp"

namespace casemate::wire::openssl {

// For calls that no input can make fail.
inline void require(bool succeeded) {
  if (succeeded) return;
  std::array<char, 256> reason{};
  ERR_error_string_n(ERR_get_error(), reason.data(), reason.size());
  ERR_clear_error();
  throw Error(Cause::crypto_failure, std::string("OpenSSL failed: ") + reason.data());
}

// For calls that bad input makes fail. The thread's error queue is also our caller's.
inline bool accepted(bool succeeded) {
  if (!succeeded) ERR_clear_error();
  return succeeded;
}

template <class T, class Free>
std::unique_ptr<T, Free> own(T* object, Free free) {
  require(object != nullptr);
  return {object, free};
}

inline int length(View bytes) {
  if (bytes.size() > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
    throw Error(Cause::too_long, "OpenSSL takes less than 2 GiB in one call");
  }
  return static_cast<int>(bytes.size());
}

}  // namespace casemate::wire::openssl
