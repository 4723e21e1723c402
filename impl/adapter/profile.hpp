// What the adapter offers for one conformance profile.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "adapter/request.hpp"

namespace casemate::adapter {

// Returns the reply, a JSON object. Whatever it throws becomes an "error" reply.
using Operation = std::function<Json(const Request&)>;

struct Profile {
  std::string name;
  std::vector<std::string> features;
  Json parameters;  // unless null, the hello has them under the profile's name
  std::map<std::string, Operation> operations;  // by "op"
};

}  // namespace casemate::adapter
