// The sizes of a warpgroup's store, where the kernel interprets its epilogue.
#pragma once

#include "generator/families/wgmma/consumer_sums.hpp"

namespace tilesmith {

class InterpreterStore {
 public:
  // It takes what it has use for of `room` bytes. If it cannot do with those, it has a fair size.
  InterpreterStore(DataType output, const ConsumerSums& sums, int room);

  int staging_bytes() const { return staging_bytes(chunk_) + (has_finishers() ? barrier_bytes : 0); }
  bool has_finishers() const { return finisher_registers_ != 0; }
  int finisher_registers() const { return finisher_registers_; }
  int lines() const { return lines_; }  // of which a thread takes a run each, at a time
  int chunk() const { return chunk_; }  // the columns that are staged at a time

 private:
  static constexpr int barrier_bytes = 128;  // so that the next team starts in the first bank

  static int staging_bytes(int chunk) { return chunk * tsm::band_rows * 4; }

  int chunk_;
  int lines_ = 1;
  int finisher_registers_ = 0;
};

}  // namespace tilesmith
