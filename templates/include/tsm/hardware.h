// Every hardware instruction that kernels use, as a typed function. tsm/cuda/ holds the instructions and
// documents them; tsm/host/ holds their twins, which the emulator runs.
#pragma once

#ifdef __CUDACC__
#include "tsm/cuda/basic.h"
#include "tsm/cuda/hopper.h"
#include "tsm/cuda/mma.h"
#else
#include "tsm/host/basic.h"
#include "tsm/host/hopper.h"
#include "tsm/host/mma.h"
#endif
