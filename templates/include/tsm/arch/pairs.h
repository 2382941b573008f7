// Arithmetic on two 16-bit floats in one register, on Hopper. Results are rounded to nearest, and subnormals
// count.
#pragma once

#include "tsm/arch/hardware.h"

#ifdef __CUDACC__
#include "tsm/arch/cuda/pairs.h"
#else
#include "tsm/arch/host/pairs.h"
#endif
