#pragma once

#include <vector>

#include "runtime/core/types.hpp"
#include "templates/harness/oracle.h"

namespace tilesmith {

// How many elements are wrong, by how much, where they lie, and the first few of them.
std::string describe_mismatch(const std::vector<double>& got,
                              const std::vector<tsm::oracle::Bounded>& expected, const tsm::oracle::View& d,
                              Extent tile);

}  // namespace tilesmith
