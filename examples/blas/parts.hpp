// A call as smaller ones.
#pragma once

#include <vector>

#include "call.hpp"

namespace tileblas {

// Of a GEMM: the call for a block of C.
Call block_of(const Call& call, Range rows, Range columns);

// C can be cut into panels that do not depend on each other, along so many of its columns or rows. All panels
// need all of A, or of B, or of both.
struct Panels {
  explicit Panels(const Call& call);

  Size length;
  bool are_rows;
  bool share_a;
  bool share_b;
};

// Lists of calls for one panel. Those of a list update one block of C, in turn.
std::vector<std::vector<Call>> panel_of(const Call& call, Range range);

// Calls that do the same in turn, each on about half of the largest matrix. Empty if all sizes are 1.
std::vector<Call> halves_of(const Call& call);

}  // namespace tileblas
