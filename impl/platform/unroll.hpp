// Loop hints for a GPU's compiler, for code that the host may compile too.
#pragma once

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define CASEMATE_UNROLL _Pragma("unroll")
#define CASEMATE_NO_UNROLL _Pragma("unroll 1")
#else
#define CASEMATE_UNROLL
#define CASEMATE_NO_UNROLL
#endif
