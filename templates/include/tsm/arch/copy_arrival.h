// On Hopper, a thread's copy_async can complete on an mbarrier.
#pragma once

#include "tsm/arch/hardware.h"

namespace tsm {

// Arrives once all the copies that this thread has started have landed. It does not wait for them.
TSM_FUNCTION void arrive_after_copies(Shared<Mbarrier> barrier) {
#ifdef __CUDACC__
  asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier.address) : "memory");
#else
  host::machine->arrive_after_copies(barrier.address);
#endif
}

}  // namespace tsm
