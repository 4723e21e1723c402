#include "kernels/describe.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

LayoutKernels banked_64x1() { return kernels_of<Banked<64, 1>>("banked-64x1"); }

}  // namespace casemate::kernels::CASEMATE_TARGET
