// The offsets of `Count` consecutive numbers of a dimension, spread over a warp's lanes.
#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/indexed_arguments.h"

namespace tsm {

template <int Count>
class OffsetTable {
 public:
  // Numbers past `last` repeat it, so every offset lies in the tensor.
  TSM_FUNCTION OffsetTable(const Digits& digits, int first, int last) {
    TSM_UNROLL
    for (int i = 0; i < parts; ++i)
      own_[i] = digits.offset_of(lesser(first + i * wave_size + lane_index(), last));
  }

  // By the whole warp, whose lanes share `base`. `further` is under `Span`, which divides it.
  template <int Span>
  TSM_FUNCTION int at(u32 base, u32 further) const {
    int found = shuffle(part_with(base), static_cast<int>((base + further) % wave_size));
    TSM_UNROLL
    for (u32 next = wave_size; next < Span; next += wave_size) {
      const int other = shuffle(part_with(base + next), static_cast<int>(further % wave_size));
      found = further >= next ? other : found;
    }
    return found;
  }

 private:
  static constexpr int parts = ceil_div(Count, wave_size);

  // Registers can only be indexed by constants.
  TSM_FUNCTION int part_with(u32 entry) const {
    int part = own_[0];
    TSM_UNROLL
    for (u32 i = 1; i < parts; ++i) part = entry >= i * wave_size ? own_[i] : part;
    return part;
  }

  int own_[parts];
};

}  // namespace tsm
