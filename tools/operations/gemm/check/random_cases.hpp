#pragma once

#include "generator/families/cases.hpp"

namespace tilesmith {

// Legal cases drawn from the keys' declared samples: `calls` for each of `kernels` draws of what goes into a
// kernel's source, and for some more with quantised operands. The same seed gives the same cases on any
// machine.
std::vector<Case> random_cases(const Target& target, u64 seed, int kernels, int calls);

// Those of so many draws that are legal calls of this case's kernel, whose name is the seed.
std::vector<Case> random_calls(const Case& like, const Target& target, int draws);

}  // namespace tilesmith
