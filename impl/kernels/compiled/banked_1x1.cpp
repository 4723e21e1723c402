// Only for the CPU. On a GPU this shape would be the plain table, which leaks by bank conflicts.
#include "kernels/describe.hpp"

namespace casemate::kernels::cpu {

LayoutKernels banked_1x1() { return kernels_of<Banked<1, 1>>("banked-1x1"); }

}  // namespace casemate::kernels::cpu
