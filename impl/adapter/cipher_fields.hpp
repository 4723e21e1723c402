// The fields that several `cipher` operations share.
#pragma once

#include <string>
#include <string_view>

#include "adapter/request.hpp"
#include "cipher/tables.hpp"

namespace casemate::adapter {

inline std::string_view tables(const Request& request) {
  return request.has("tables") ? request.text("tables") : cipher::default_tables;
}

inline cipher::Direction direction(const Request& request) {
  return request.choice("direction", {"encrypt", "decrypt"}) == "encrypt"
             ? cipher::Direction::encrypt
             : cipher::Direction::decrypt;
}

inline cipher::Mode mode(const Request& request) {
  const std::string& name = request.choice("mode", {"ecb", "cbc", "ctr", "ofb"});
  if (name == "ecb") return cipher::Mode::ecb;
  if (name == "cbc") return cipher::Mode::cbc;
  return name == "ctr" ? cipher::Mode::ctr : cipher::Mode::ofb;
}

// ECB may leave the field out.
inline ByteString iv_for(cipher::Mode mode, const Request& request, const char* key) {
  return mode == cipher::Mode::ecb && !request.has(key) ? ByteString() : request.bytes(key);
}

}  // namespace casemate::adapter
