// What is fixed when a device starts.
#pragma once

#include "platform/gpu.hpp"
#include "wire/protocol.gen.hpp"

namespace casemate::device {

struct Config {
  wire::Geometry geometry{};
  bool debug = false;  // what the quotes say
};

// Regions that span the GPU's memory, or half of the host's on the CPU back end. Their size costs
// nothing until pages are mapped.
Config default_config(const platform::Gpu& gpu);

// Returns the geometry, or throws Cause::bad_argument.
wire::Geometry validated(const wire::Geometry& geometry);

}  // namespace casemate::device
