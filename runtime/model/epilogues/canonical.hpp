// One form for the graphs that compute the same, so that they share a kernel.
#pragma once

#include "runtime/model/epilogues/graph.hpp"

namespace tilesmith {

// Without repeats, and with nodes and leaves in an order that no name or spelling changes. Throws BadEpilogue
// if it is past a limit.
EpilogueGraph canonical(EpilogueGraph graph);

// A digest of all of a canonical graph that a kernel has compiled in. It is never 0.
u64 signature_of(const EpilogueGraph& graph);

}  // namespace tilesmith
