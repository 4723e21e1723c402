// What each back end gives to backends.cpp.
#pragma once

#include <memory>

#include "platform/gpu.hpp"

namespace casemate::platform {

struct Provider {
  Backend backend;
  // These two throw Cause::no_gpu.
  int (*current_ordinal)();
  Properties (*describe)(int ordinal);
  std::unique_ptr<Gpu> (*make)(const Properties& properties);
};

extern const Provider cpu_provider;
extern const Provider vendor_provider;

}  // namespace casemate::platform
