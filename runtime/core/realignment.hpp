// Keeps unaligned operands on the tensor cores: they are first copied to the workspace, aligned for TMA.
#pragma once

#include "runtime/core/gemm_call.hpp"

namespace tilesmith {

class Library;

// The workspace that the copies take: 0 if TMA can read the operands as they are, and more than any workspace
// has if it cannot read them at all.
u64 realignment_bytes(const GemmCall& call);

// Enqueues the copies, and returns the call that reads them and has the rest of the workspace.
GemmCall realign(Library& library, const GemmCall& call, Stream stream);

}  // namespace tilesmith
