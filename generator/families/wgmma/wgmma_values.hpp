#pragma once

#include "generator/families/wgmma/wgmma_geometry.hpp"

namespace tilesmith {

// What wgmma.cu.j2 is told of a kernel, as JSON.
std::string wgmma_values(const Kernel& kernel, const WgmmaGeometry& geometry, Gating gating);

}  // namespace tilesmith
