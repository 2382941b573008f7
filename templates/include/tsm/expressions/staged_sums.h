// A piece of a warpgroup's sums in shared memory: one band by `Chunk` columns, as lines that run along M. It
// is swizzled, since padding a whole tile would cost a stage.
#pragma once

#include "tsm/epilogue/pieces.h"

namespace tsm {

template <class AccumulatorsType, int Chunk>
class StagedSums {
 public:
  using Accumulators = AccumulatorsType;
  using Piece = Pieces<Accumulators, Chunk>;
  using Sum = typename Accumulators::Sum;
  static constexpr int bytes = band_rows * Chunk * sizeof(Sum);

  TSM_FUNCTION explicit StagedSums(Shared<Untyped> staging) : first_(staging.as<Sum>()) {}

  TSM_FUNCTION void write(const Accumulators& acc, int piece) const {
    // Registers can only be indexed by constants.
    TSM_UNROLL
    for (int known = 0; known < Piece::total; ++known) {
      if (known == piece) write(Piece::sums_of(acc, known)[0]);
    }
  }

  // Of the line `first + line`, where `first` is a multiple of `Lines`.
  template <int Lines>
  TSM_FUNCTION Run<Sum> run_at(u32 m, u32 first, u32 line) const {
    const u32 own = m ^ swizzle(Lines % 8 == 0 ? line : first + line);
    return load(first_[first * Piece::size_m + own][line * Piece::size_m].template as<Run<Sum>>());
  }

 private:
  // A warp writes 8 sums to each of four lines at once. All of a thread's lines have one swizzle.
  static TSM_FUNCTION constexpr u32 swizzle(u32 n) {
    constexpr u32 period = lesser(Piece::size_m & -Piece::size_m, 32);
    return (Piece::is_swapped ? n : n / 2) * 8 % period;
  }

  TSM_FUNCTION void write(const Pack<Sum, Piece::count>& sums) const {
    // Or the addresses would be made once for all tiles, and take the registers of the main loop.
    const int line = opaque(Piece::first_n() * Piece::size_m);
    const u32 start = opaque(Piece::first_m() ^ swizzle(Piece::first_n()));
    const auto place = [&](int i) {
      const u32 m = Piece::offset_m(i);
      return first_[line + (start ^ m % 32)][Piece::offset_n(i) * Piece::size_m + m / 32 * 32];
    };
    TSM_UNROLL
    for (int i = 0; i < Piece::count; i += 2) {
      if constexpr (Piece::is_swapped) {
        store(place(i).template as<Pack<Sum, 2>>(), {{sums[i], sums[i + 1]}});
      } else {
        store(place(i), sums[i]);
        store(place(i + 1), sums[i + 1]);
      }
    }
  }

  Shared<Sum> first_;
};

}  // namespace tsm
