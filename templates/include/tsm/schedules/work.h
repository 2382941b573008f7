// One unit of work: a tile, and a range of its K.
#pragma once

#include "tsm/schedules/plan.h"

namespace tsm {

struct Columns {
  int first;
  int end;

  TSM_FUNCTION int count() const { return end - first; }
};

// The numbers of columns that a routed kernel has instructions for.
template <int Step, int Least, int Most>
struct Widths {
  static constexpr int step = Step;

  static TSM_FUNCTION int holding(Columns columns) {
    return Least == Most ? Most : greater(Least, static_cast<int>(round_up<u32>(columns.count(), Step)));
  }
};

struct Work {
  int batch;
  int tile_m;
  int tile_n;
  int first_k_block;
  int end_k_block;
  int slot;  // among the partial sums; negative if the sums are final

  // A tile of a routed product has these in place of `tile_n`. A kernel knows at compile time which it is.
  bool is_routed = false;
  Columns columns = {};

  // No sums are stored from this column on, in a product that has `n`.
  TSM_FUNCTION i64 end_n(i64 n) const { return is_routed ? columns.end : n; }

  TSM_FUNCTION int k_blocks() const { return end_k_block - first_k_block; }
  TSM_FUNCTION bool is_empty() const { return first_k_block >= end_k_block; }
  TSM_FUNCTION bool is_partial() const { return slot >= 0; }
};

// One part of the work's K. The last ones are empty if there are too few k-blocks.
TSM_FUNCTION Work part_of(Work work, u32 part, const EvenSplit& split) {
  work.end_k_block = work.first_k_block + static_cast<int>(split.start(part + 1));
  work.first_k_block += static_cast<int>(split.start(part));
  return work;
}

}  // namespace tsm
