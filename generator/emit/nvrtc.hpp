// NVIDIA's compiler.
#pragma once

#include "generator/emit/compiler.hpp"

namespace tilesmith {

// Throws if it is missing or too old.
std::string nvrtc_version();

std::vector<std::string> nvrtc_flags(const Target& target, int optimisation);

// Throws with the compiler's log.
CompiledCode run_nvrtc(const std::string& name, const KernelSource& source,
                       const std::vector<std::string>& flags, bool is_portable);

}  // namespace tilesmith
