#include "kernels/describe.hpp"

namespace casemate::kernels::CASEMATE_TARGET {

std::vector<LayoutKernels> sliced_layouts() {
  return {kernels_of<Sg<4>>("sg4"), kernels_of<Sg<2>>("sg2"), kernels_of<Sg<1>>("sg1")};
}

}  // namespace casemate::kernels::CASEMATE_TARGET
