#pragma once

#include "generator/families/cases.hpp"
#include "tools/interface/checker.hpp"

namespace tilesmith {

// A pair counts as supported if it occurs in a large, fixed draw of legal cases.
Coverage measure_coverage(const std::vector<Case>& passed, const Target& target, bool with_closing = false);

}  // namespace tilesmith
