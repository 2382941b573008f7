// The few functions of the standard library that the reference uses. NVRTC has them without a header, and
// AMD's compiler not at all.
#pragma once

#if defined(__HIP__)
#include "tsm/soft_math.h"

namespace tsm::oracle {

TSM_FUNCTION double fabs(double x) { return __builtin_fabs(x); }
TSM_FUNCTION double fmin(double x, double y) { return __builtin_fmin(x, y); }
TSM_FUNCTION double fmax(double x, double y) { return __builtin_fmax(x, y); }
TSM_FUNCTION double rint(double x) { return __builtin_rint(x); }
TSM_FUNCTION double exp(double x) { return soft::exponential(x); }
TSM_FUNCTION double tanh(double x) { return soft::hyperbolic_tangent(x); }
TSM_FUNCTION double log(double x) { return soft::logarithm(x); }
TSM_FUNCTION double sqrt(double x) { return __builtin_sqrt(x); }
TSM_FUNCTION double erf(double x) { return soft::error_function(x); }
TSM_FUNCTION double erfc(double x) { return 1 - soft::error_function(x); }
TSM_FUNCTION float sqrtf(float x) { return __builtin_sqrtf(x); }
TSM_FUNCTION float logf(float x) { return __builtin_logf(x); }
TSM_FUNCTION float cosf(float x) { return __builtin_cosf(x); }
TSM_FUNCTION void memcpy(void* to, const void* from, u64 bytes) { __builtin_memcpy(to, from, bytes); }

}  // namespace tsm::oracle
#elif !defined(__CUDACC__)
#include <cmath>
#include <cstring>
#endif
