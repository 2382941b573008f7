// WarpStore's short way to a D that is a tensor with wide pieces. A lane keeps its rows, of which it takes a
// run in D's order, and goes through the columns.
#pragma once

#include "tsm/epilogue/scattered_pieces.h"
#include "tsm/epilogue/warp_staging.h"
#include "tsm/schedules/work.h"

namespace tsm {

template <class Finish>
struct ByPieces {
  template <class Output, class Block, class Accumulators>
  static TSM_FUNCTION bool take(const Accumulators& acc, const Product& given, const Work& work, i64 m,
                                i64 n) {
    using Staging = WarpStaging<Block, Accumulators>;
    constexpr int width = greater(lesser<int>(run_length, 16 / sizeof(Output)), Finish::sides);
    constexpr int line_pieces = Block::warp_rows / width;
    if constexpr (Block::splits > 1 || wave_size % line_pieces != 0) {
      return false;
    } else {
      const auto& product = static_cast<const IndexedProduct&>(given);
      if (work.is_partial() || product.indexed_d.piece_bytes != 16 || line_pieces >> product.lead_bits == 0)
        return false;
      const int lead = 1 << product.lead_bits;
      const int piece = lane_index() % line_pieces;
      const Lane<width, wave_size / line_pieces> lane{(piece & -lead) * width + (piece & (lead - 1)), lead,
                                                      lane_index() / line_pieces};
      const Staging staging;
      TSM_NO_UNROLL
      for (int own = 0; own < Staging::pieces; ++own) {
        staging.write_any(acc, own);
        Staging::sync();
        lane.scatter(staging, own, product, work, static_cast<int>(m), static_cast<int>(n));
        Staging::sync();
      }
      return true;
    }
  }

 private:
  // The warp covers `PassLines` lines at a time.
  template <int Width, int PassLines>
  struct Lane {
    int row;  // in the warp's part
    int apart;
    int first_line;

    template <class Staging>
    TSM_FUNCTION void scatter(const Staging& staging, int staged, const IndexedProduct& product,
                              const Work& work, int m, int n) const {
      constexpr int count = Finish::pieces_of(Width);
      const IndexedMatrix& d = product.indexed_d;
      const Finish epilogue(product);
      ScatteredPieces<count, Axis::n> pieces{static_cast<u32>(work.batch), static_cast<u32>(m + row)};
      pieces.base = d.batches.offset_of(pieces.batch) + d.rows.offset_of(pieces.shared);
      TSM_NO_UNROLL
      for (int done = 0; done < Staging::lines; done += count * PassLines) {
        Pack<decltype(staging.single(0, 0)), count * Width> sums{};
        TSM_UNROLL
        for (int i = 0; i < count; ++i) {
          const int line = done + i * PassLines + first_line;
          const int column = n + Staging::column(staged, line);
          pieces.own[i] = column;
          pieces.offsets[i] = outside_d;
          if (line >= Staging::lines || m + row >= product.shape.m || column >= product.shape.n) continue;
          pieces.offsets[i] = d.columns.offset_of(column);
          TSM_UNROLL
          for (int j = 0; j < Width; ++j) sums[i * Width + j] = staging.single(line, row + j * apart);
        }
        epilogue.template finish_pieces<Width>(sums, pieces);
      }
    }
  };
};

}  // namespace tsm
