// An operand with windows, copied with its zeros but not written out: the two indices of a window stay one
// axis. What is left of a convolution then has only strides that overlap, which an indexed product gathers.
#pragma once

#include "runtime/model/contraction/tiles.hpp"

namespace tilesmith::contraction {

struct PaddedCopy {
  Copy copy;
  u64 bytes;
  Contraction rest;  // which reads the copy
};

// Nothing if the operand has no window, if an index is in more than its window, or if the copy is too large.
std::optional<PaddedCopy> padded_copy(const Contraction& whole, Role role, u64 address, u64 most_bytes);

}  // namespace tilesmith::contraction
