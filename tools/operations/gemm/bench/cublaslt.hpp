// cuBLASLt as a peer. It is opened only when needed, and the program builds without it.
#pragma once

#include <functional>
#include <vector>

#include "runtime/devices/device.hpp"

namespace tilesmith {

// Throws if cuBLASLt was not found at build time, or cannot be opened now.
std::string cublaslt_version();

using PeerLaunch = std::function<void(const tsm_gemm_args& args, Stream stream)>;

// Its first 16 heuristics for a dense call with this workspace, in its own order. Each takes any arguments
// that differ from `args` only in their matrices' addresses. Throws if it lacks the call's epilogue. Needs a
// current context.
std::vector<PeerLaunch> cublaslt_candidates(Device& device, const tsm_gemm_args& args);

}  // namespace tilesmith
