// One line of the adapter protocol (docs/adapter.md), with checked access to its fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace casemate::adapter {

using Json = nlohmann::json;
using ByteString = std::vector<std::uint8_t>;

constexpr std::size_t max_line_bytes = std::size_t{64} << 20;
constexpr std::size_t max_generated_bytes = std::size_t{1} << 30;
constexpr std::size_t max_hex_output_bytes = std::size_t{16} << 20;

// Becomes the reply {"error": code, "message": what()}. The code is a string literal.
class Refusal : public std::runtime_error {
 public:
  Refusal(const char* code, const std::string& message)
      : std::runtime_error(message), code_(code) {}
  [[nodiscard]] const char* code() const { return code_; }

 private:
  const char* code_;
};

// Every member throws a BAD_REQUEST that names the field, if it is missing or malformed.
class Request {
 public:
  explicit Request(std::string_view line);

  [[nodiscard]] bool has(const char* key) const { return fields_.contains(key); }
  [[nodiscard]] const Json& field(const char* key) const;
  [[nodiscard]] const std::string& text(const char* key) const;
  [[nodiscard]] const std::string& choice(const char* key,
                                          std::initializer_list<std::string_view> choices) const;
  [[nodiscard]] std::uint64_t integer(
      const char* key, std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const;
  [[nodiscard]] std::vector<std::uint64_t> integers(const char* key) const;
  // False if it is missing.
  [[nodiscard]] bool flag(const char* key) const;
  // Hex, or {"shake128": seed, "size": n}.
  [[nodiscard]] ByteString bytes(const char* key) const;

  // The reply {"data": hex}, or {"sha256": hex} if the request says "digest": true.
  [[nodiscard]] Json output(const ByteString& data) const;

  // The SHA-256 of the fields, for choices that should vary between requests but not between runs.
  [[nodiscard]] ByteString fingerprint() const;

 private:
  Json fields_;
};

// In lower case.
std::string to_hex(const ByteString& bytes);

}  // namespace casemate::adapter
