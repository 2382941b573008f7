#pragma once

#include "runtime/core/library.hpp"

namespace tilesmith {

// Enqueues the call. `forced` stands in for the selector's choice, for sweeps and tuning.
void gemm(Library& library, const GemmCall& call, Stream stream,
          std::optional<Solution> forced = std::nullopt);

// The workspace that the call would like, whatever it has now.
u64 gemm_workspace_size(const Library& library, GemmCall call, std::optional<Solution> forced = std::nullopt);

// The kernel that does the call's work; empty if there is none to do.
const std::string& gemm_kernel_name(const Library& library, const GemmCall& call);

}  // namespace tilesmith
