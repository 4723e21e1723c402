#include "kernels/describe.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

LayoutKernels banked_32x2() { return kernels_of<Banked<32, 2>>("banked-32x2"); }

}  // namespace casemate::kernels::CASEMATE_TARGET
