// Targets by the names that users give.
#pragma once

#include "runtime/model/targets.hpp"

namespace tilesmith {

// Throws, naming the targets that exist.
const Target& find_target(std::string_view name);

// The best one for a GPU of this architecture, such as sm_86. Throws likewise.
const Target& target_for_gpu(const std::string& architecture);

}  // namespace tilesmith
