// The kernel that follows each timed call. It adds 1 to a few floats, as a framework's element-wise kernel
// does.
#pragma once

#include "tsm/base.h"
#ifdef TSM_ON_GPU
#include "tsm/arch/hardware.h"
#endif

namespace tsm::spacer {

constexpr int floats = 4096;
constexpr int threads = 128;
constexpr int floats_per_thread = 4;
constexpr int blocks = floats / (threads * floats_per_thread);

struct alignas(16) Vector {
  float values[floats_per_thread];
};

#ifdef TSM_ON_GPU
// It does not let the next kernel start early, since other people's kernels do not.
TSM_KERNEL(timing_spacer, threads, 1, Vector* vectors) {
  Vector& stored = vectors[block_index() * threads + thread_index()];
  Vector vector = stored;
  for (float& value : vector.values) value += 1;
  stored = vector;
}
#endif

}  // namespace tsm::spacer
