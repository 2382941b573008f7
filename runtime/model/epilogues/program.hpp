#pragma once

#include "runtime/model/epilogues/graph.hpp"

namespace tilesmith {

// The interpreter's steps. Throws BadEpilogue if too many values would wait at once.
tsm::Program program_of(const EpilogueGraph& graph);

}  // namespace tilesmith
