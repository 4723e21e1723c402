#include "adapter/request.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <memory>

namespace casemate::adapter {
namespace {

// Far above any real request. They bound the parser's time and memory.
constexpr int max_depth = 16;
constexpr int max_tokens = 10000;

[[noreturn]] void refuse(const std::string& key, const std::string& problem) {
  throw Refusal("BAD_REQUEST", '"' + key + "\" " + problem);
}

void require_openssl(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL failed");
}

Json parse(std::string_view line) {
  // The parser would take this byte for the end of its input.
  if (line.find('\0') != std::string_view::npos) {
    throw Refusal("BAD_REQUEST", "the line is not JSON: it has a null byte");
  }
  int tokens = 0;
  const auto limit = [&tokens](int depth, Json::parse_event_t, const Json&) {
    if (depth > max_depth) throw Refusal("BAD_REQUEST", "the line is nested too deeply");
    if (++tokens > max_tokens) throw Refusal("BAD_REQUEST", "the line has too many values");
    return true;
  };
  try {
    return Json::parse(line, limit);
  } catch (const Json::exception& error) {
    throw Refusal("BAD_REQUEST", std::string("the line is not JSON: ") + error.what());
  }
}

const Json& member(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end()) refuse(key, "is missing");
  return *found;
}

const std::string& text_member(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (!value.is_string()) refuse(key, "must be a string");
  return value.get_ref<const std::string&>();
}

std::uint64_t integer_member(const Json& object, const char* key, std::uint64_t most) {
  const Json& value = member(object, key);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > most) {
    refuse(key, "must be an integer from 0 to " + std::to_string(most));
  }
  return value.get<std::uint64_t>();
}

ByteString hex_member(const Json& object, const char* key) {
  const std::string& hex = text_member(object, key);
  ByteString bytes(hex.size() / 2);
  std::size_t size = 0;
  if (OPENSSL_hexstr2buf_ex(bytes.data(), bytes.size(), &size, hex.c_str(), '\0') != 1 ||
      2 * size != hex.size()) {
    refuse(key, "must be an even number of hex digits");
  }
  return bytes;
}

ByteString shake128(const ByteString& seed, std::size_t size) {
  ByteString bytes(size);
  if (size == 0) return bytes;
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free);
  require_openssl(state && EVP_DigestInit_ex(state.get(), EVP_shake128(), nullptr) == 1 &&
                  EVP_DigestUpdate(state.get(), seed.data(), seed.size()) == 1 &&
                  EVP_DigestFinalXOF(state.get(), bytes.data(), size) == 1);
  return bytes;
}

ByteString sha256(const void* data, std::size_t size) {
  ByteString digest(SHA256_DIGEST_LENGTH);
  require_openssl(EVP_Digest(data, size, digest.data(), nullptr, EVP_sha256(), nullptr) == 1);
  return digest;
}

}  // namespace

Request::Request(std::string_view line) : fields_(parse(line)) {
  if (!fields_.is_object()) throw Refusal("BAD_REQUEST", "the line is not a JSON object");
}

const Json& Request::field(const char* key) const { return member(fields_, key); }

const std::string& Request::text(const char* key) const { return text_member(fields_, key); }

const std::string& Request::choice(const char* key,
                                   std::initializer_list<std::string_view> choices) const {
  const std::string& value = text(key);
  if (std::find(choices.begin(), choices.end(), value) == choices.end()) {
    refuse(key, "must be one of " + Json(choices).dump());
  }
  return value;
}

std::uint64_t Request::integer(const char* key, std::uint64_t most) const {
  return integer_member(fields_, key, most);
}

std::vector<std::uint64_t> Request::integers(const char* key) const {
  const Json& list = field(key);
  const auto is_integer = [](const Json& item) { return item.is_number_unsigned(); };
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_integer)) {
    refuse(key, "must be a list of integers, none of them negative");
  }
  return list.get<std::vector<std::uint64_t>>();
}

bool Request::flag(const char* key) const {
  if (!has(key)) return false;
  if (!field(key).is_boolean()) refuse(key, "must be true or false");
  return field(key).get<bool>();
}

ByteString Request::bytes(const char* key) const {
  const Json& value = field(key);
  if (!value.is_object()) return hex_member(fields_, key);
  const ByteString seed = hex_member(value, "shake128");
  return shake128(seed, integer_member(value, "size", max_generated_bytes));
}

Json Request::output(const ByteString& data) const {
  if (flag("digest")) return {{"sha256", to_hex(sha256(data.data(), data.size()))}};
  if (data.size() > max_hex_output_bytes) {
    refuse("digest", "must be true above " + std::to_string(max_hex_output_bytes) + " bytes");
  }
  return {{"data", to_hex(data)}};
}

ByteString Request::fingerprint() const {
  const std::string canonical = fields_.dump();
  return sha256(canonical.data(), canonical.size());
}

std::string to_hex(const ByteString& bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex(2 * bytes.size(), '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    hex[2 * i] = digits[bytes[i] / 16];
    hex[2 * i + 1] = digits[bytes[i] % 16];
  }
  return hex;
}

}  // namespace casemate::adapter
