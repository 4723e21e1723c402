#include "kernels/catalog.hpp"

namespace casemate::kernels {

// The catalogs are never destroyed: static objects may still launch kernels at exit.
const Catalog& catalog([[maybe_unused]] platform::Backend backend) {
#if defined(CASEMATE_GPU_KERNELS)
  if (backend != platform::Backend::cpu) {
    static const auto* const for_gpu = new Catalog(gpu::make_catalog());
    return *for_gpu;
  }
#endif
  static const auto* const for_cpu = new Catalog(cpu::make_catalog());
  return *for_cpu;
}

}  // namespace casemate::kernels
