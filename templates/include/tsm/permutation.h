// What the runtime passes to the kernel that copies a tensor to other strides. Steps count bytes.
#pragma once

#include "tsm/schedules/plan.h"
#include "tsm/units.h"

namespace tsm {

// The tensor is cut into tiles, which are boxes with long runs in the source and in the target. At most two
// indices, the edges, are cut into blocks of which the last may be short.
struct Permutation {
  static constexpr int threads = 256;
  static constexpr int slots = 4;  // a thread's vectors of a tile
  static constexpr int widest_vector = 16;
  static constexpr int shared_bytes = 20 << 10;
  static constexpr int most_windows = 4;
  static constexpr int most_tile_digits = 16;
  static constexpr int most_digits = 24;
  static constexpr int edges = 2;

  using Positions = Pack<i64, most_windows>;

  // Of a vector's number within a tile.
  struct TileDigit {
    i64 step;
    Divisor extent;
    u32 shared_step;
    Pack<u32, edges> edge_steps;
  };

  // The source or the target, with the digits in its own order.
  struct Side {
    Global<Untyped> origin;
    int vector_bytes;
    u32 vectors;
    int digit_count;
    TileDigit digits[most_tile_digits];
  };

  // Of a tile's number.
  struct Digit {
    i64 from_step;
    i64 to_step;
    Divisor blocks;
    u32 edge_bit;  // 0 unless it is an edge's
  };

  // Elements of the source are zeros unless each of their positions is at least 0 and under its length.
  struct Windows {
    int count;
    Positions origin;
    Positions lengths;
    Positions tile_steps[most_tile_digits];
    Positions steps[most_digits];
  };

  u32 tiles;
  int digit_count;
  int piece_bytes;  // a vector of the target is pieces that lie so far apart in shared memory
  u32 piece_step;
  Pack<u32, edges> last_blocks;  // their lengths
  Side from;
  Side to;
  Digit digits[most_digits];
  Windows windows;
};
static_assert(sizeof(Permutation) <= 4096 - 256);

}  // namespace tsm
