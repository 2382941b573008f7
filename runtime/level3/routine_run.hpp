// Runs a routine's steps.
#pragma once

#include "runtime/gemm/grouped_gemm.hpp"
#include "runtime/level3/routine_call.hpp"

namespace tilesmith {

// The workspace that the call would like, whatever it has now.
u64 routine_workspace_size(const LibraryFor& library_for, RoutineCall call);

// Every step is planned and its kernels are loaded before the first is enqueued, so a refused call writes
// nothing. `note` sees each product once it is enqueued.
void run_routine(const LibraryFor& library_for, const RoutineCall& call, Stream stream,
                 const std::function<void(const GemmCall&)>& note = {});

// For a routine whose products are all in one library.
inline LibraryFor only(Library& library) {
  return [&library](const GemmCall& /*call*/) -> Library& { return library; };
}

}  // namespace tilesmith
