#pragma once

#include "runtime/model/kernel.hpp"

namespace tilesmith {

// Adds what templates/epilogues/ need to a kernel's JSON. Nothing of the user's text is among it.
void add_epilogue_values(std::string& values, const Tiling& tiling);

}  // namespace tilesmith
