// Every hardware instruction that kernels use, as a typed function. tsm/cuda/ and tsm/hip/ hold the
// instructions, and the first documents them; tsm/host/ holds their twins, which the emulator runs.
#pragma once

#if defined(__HIP__)
#include "tsm/hip/basic.h"
#elif defined(__CUDACC__)
#include "tsm/cuda/basic.h"
#include "tsm/cuda/mma.h"
#if __CUDA_ARCH__ >= 900
#include "tsm/cuda/hopper.h"
#endif
#else
#include "tsm/host/basic.h"
#include "tsm/host/hopper.h"
#include "tsm/host/mma.h"
#endif
