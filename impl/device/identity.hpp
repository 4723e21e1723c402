// The software device's endorsement key, which stands in for a vendor's fuses.
#pragma once

#include <filesystem>

#include "wire/certificate.hpp"

namespace casemate::device {

// CASEMATE_HOME if it is set and not empty, else .casemate in the user's home.
std::filesystem::path default_home();

class Identity {
 public:
  // Reads `identity` in the folder, making both on first use. Processes that race get the same
  // key. Throws Cause::bad_identity for a file that is damaged, newer than this code or open to
  // other users, and leaves it as it is.
  static Identity open(const std::filesystem::path& home = default_home());

  // An identity that is stored nowhere.
  explicit Identity(const wire::Secret& seed);

  [[nodiscard]] const wire::SigningKey& key() const { return key_; }
  // Self-signed, and the same on every run: a verifier's trust root.
  [[nodiscard]] const wire::Certificate& certificate() const { return certificate_; }

 private:
  wire::SigningKey key_;
  wire::Certificate certificate_;
};

}  // namespace casemate::device
