#include "kernels/describe.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

LayoutKernels banked_32x4() { return kernels_of<Banked<32, 4>>("banked-32x4"); }

}  // namespace casemate::kernels::CASEMATE_TARGET
