// How a product's work is divided. The host does the divisions, each of which takes a GPU some 200 cycles.
#pragma once

#include "tsm/schedules/pattern.h"

namespace tsm {

// Divides numbers under 2^31 by a multiplication.
class Divisor {
 public:
  Divisor() = default;
  TSM_FUNCTION constexpr explicit Divisor(u32 value) : value_(value), multiplier_(0), shift_(31) {
    while (u64{1} << (shift_ - 31) < value) ++shift_;
    if (value != 0) multiplier_ = static_cast<u32>(ceil_div<u64>(u64{1} << shift_, value));
  }

  TSM_FUNCTION constexpr u32 value() const { return value_; }

  friend TSM_FUNCTION constexpr u32 operator/(u32 number, const Divisor& by) {
    return static_cast<u32>(u64{number} * by.multiplier_ >> by.shift_);
  }
  friend TSM_FUNCTION constexpr u32 operator%(u32 number, const Divisor& by) {
    return number - number / by * by.value_;
  }

 private:
  u32 value_;
  u32 multiplier_;
  u32 shift_;
};

// `total` items split in order into `parts`, of which the first have one more than the others.
class EvenSplit {
 public:
  EvenSplit() = default;
  TSM_FUNCTION constexpr EvenSplit(u32 total, u32 parts) : share_(total / parts), longer_(total % parts) {}

  TSM_FUNCTION u32 start(u32 part) const { return part * share_ + lesser(part, longer_); }
  TSM_FUNCTION u32 part_with(u32 item) const {
    return item < start(longer_) ? item / (share_ + 1) : (item - longer_) / share_;
  }

 private:
  u32 share_;
  u32 longer_;
};

// The work of a product, in units of one cluster tile over one range of K.
struct Schedule {
  int units;
  int leading_units;     // so many of the first are whole tiles of the first raster group
  Divisor raster_width;  // tiles are visited in raster groups this many wide along N, for reuse in L2
  Divisor k_blocks;      // of DepthU each
  int tiles_n;
  Divisor tiles;              // of one batch
  Divisor last_raster_width;  // of the last group
  Divisor raster_tiles;       // of a whole group
  Divisor splits;             // at most `k_blocks`
  bool is_split;              // even one split leaves partial sums, if a second pass is to finish them
  Pattern pattern;
  bool has_real_diagonal;  // of a complex triangle

  // Stream-K: the k-blocks of the tiles after `whole_tiles` are split evenly among `workers`, if there are
  // any.
  int whole_tiles;
  int workers;
  EvenSplit k_split;  // of those k-blocks among the workers, or else of a tile's among the splits

  struct TriangleTiles {
    Divisor side;
    u32 off_diagonal;  // in all batches. The other members describe the rectangle that they fold into
  };
  struct StaircaseTiles {
    Divisor wave;  // the clusters of the launch
    u32 lines;     // of tiles, along the operand's rows
  };
  union {
    TriangleTiles triangle;
    StaircaseTiles staircase;
  };
};

}  // namespace tsm
