// Tensile's candidates were chosen for its own kernels, which spend registers and shared memory otherwise.
#pragma once

#include "generator/config/config.hpp"
#include "generator/families/target.hpp"

namespace tilesmith {

// Keeps each tile that fits with one stage, no cluster or a lower DepthU. Only if that leaves the block no
// legal candidate are its tiles made smaller. Notes each change.
void fit_candidates(Block& block, const Target& target, Notes& notes);

}  // namespace tilesmith
