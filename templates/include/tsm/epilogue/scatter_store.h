// Moves a team's sums to a D that is a tensor. They pass through staging a chunk of columns at a time, where
// their rows take D's order, so that neighbouring threads store neighbouring pieces.
#pragma once

#include "tsm/epilogue/indexed.h"
#include "tsm/epilogue/partial_sums.h"
#include "tsm/operands/offset_table.h"

namespace tsm {

// Which of its team's sums a thread has, in a wgmma kernel. `r` and `c` count its own rows and columns, and it
// has two of every eight columns of its warp's part.
template <class Accumulators>
struct WarpgroupSums {
  using Sums = Accumulators;
  static constexpr int own_rows = Accumulators::own_rows;
  static constexpr int part_columns = Accumulators::columns;
  static constexpr int parts = 1;  // side by side

  static TSM_FUNCTION int part() { return 0; }
  static TSM_FUNCTION int row(int r) { return Accumulators::first_row() + Accumulators::row_offset(r); }
  static TSM_FUNCTION int column(int c) { return Accumulators::first_column() + Accumulators::column_offset(c); }
  static TSM_FUNCTION auto get(const Sums& acc, int r, int c) { return acc.get(r, c); }
};

// The same in a dmma kernel.
template <class Block, class Accumulators>
struct WarpGridSums {
  using Sums = Accumulators;
  static constexpr int own_rows = 2 * Accumulators::down;
  static constexpr int part_columns = Block::warp_columns;
  static constexpr int parts = 4 / Block::warps_down;

  static TSM_FUNCTION int part() { return Block::column() / part_columns; }
  static TSM_FUNCTION int row(int r) { return Block::row() + Accumulators::row(r / 2, lane_index() / 4 + r % 2 * 8); }
  static TSM_FUNCTION int column(int c) { return Accumulators::column(c / 2, lane_index() % 4 * 2 + c % 2); }
  static TSM_FUNCTION auto get(const Sums& acc, int r, int c) { return acc.get(r / 2, c / 2, r % 2 * 2 + c % 2); }
};

// A chunk has `Chunk` columns of each part. It has the public members of WarpgroupStore.
template <class Finish, class Own, int Chunk>
class ScatterStore {
  using Accumulators = typename Own::Sums;
  using Sum = typename Accumulators::Sum;
  static constexpr int rows = Accumulators::rows;
  static constexpr int lines = Chunk * Own::parts;
  static constexpr int chunks = Own::part_columns / Chunk;
  static constexpr int pitch = rows * sizeof(Sum) + 16;  // in bytes, against bank conflicts
  static constexpr int widest = 16 / sizeof(typename Finish::Output);
  static_assert(rows <= warpgroup_size && lines <= wave_size);

 public:
  TSM_FUNCTION ScatterStore(Shared<Untyped> staging, int team) : staging_(staging), barrier_(1 + team) {}

  static TSM_FUNCTION void prefetch_descriptor(const Product& /*product*/) {}
  static TSM_FUNCTION void join_barriers() {}
  static TSM_FUNCTION void finish(const Product& /*product*/) {}
  static TSM_FUNCTION void meanwhile(const Product& /*product*/, const Work& /*work*/, int /*k_block*/) {}
  static TSM_FUNCTION Finish look_ahead(const Product& product, const Work& /*work*/, int /*m*/, int /*n*/,
                                        bool /*stores*/) {
    return Finish(product);
  }

  TSM_FUNCTION void store_tile(const Accumulators& acc, const Finish& epilogue, const Product& given,
                               const Work& work, int m, int n) const {
    const auto& product = static_cast<const IndexedProduct&>(given);
    if (m >= product.shape.m) return;
    const int lead_bits = work.is_partial() ? 0 : product.lead_bits;
    const bool is_wide = product.indexed_d.piece_bytes == 16 && rows >> lead_bits >= widest;

    // The thread's first row, as the product counts them.
    const u32 staged_row = thread() % (is_wide ? rows / widest : rows) * (is_wide ? widest : 1);
    const u32 turned = staged_row << lead_bits;
    const int row = m + static_cast<int>(turned % rows + turned / rows);
    const int offset = product.indexed_d.batches.offset_of(work.batch) + product.indexed_d.rows.offset_of(row);

    TSM_NO_UNROLL
    for (int chunk = 0; chunk < chunks && n + chunk * Chunk < product.shape.n; ++chunk) {
      sync();  // nobody still reads the staging
      // Registers can only be indexed by constants.
      TSM_UNROLL
      for (int known = 0; known < chunks; ++known) {
        if (known == chunk) stage(acc, known, lead_bits);
      }
      sync();
      const Chunked at{n + chunk * Chunk, staged_row, offset, row < product.shape.m};
      if (work.is_partial()) {
        store_partial_sums(product, work, m, at.n);
      } else if (is_wide) {
        scatter<widest>(epilogue, product, at);
      } else if constexpr (widest > 1) {
        scatter<1>(epilogue, product, at);
      }
    }
  }

 private:
  // A thread's place in a chunk.
  struct Chunked {
    int n;
    u32 staged_row;
    int offset;  // in D, but for the column's
    bool is_inside;
  };

  static TSM_FUNCTION u32 thread() { return static_cast<u32>(thread_index()) % warpgroup_size; }
  static TSM_FUNCTION int column_of(u32 line) {
    return static_cast<int>(line / Chunk * Own::part_columns + line % Chunk);
  }

  TSM_FUNCTION void sync() const { sync_threads<warpgroup_size>(barrier_); }
  TSM_FUNCTION Shared<Untyped> place(u32 line, u32 row) const {
    return staging_ + Bytes{line * pitch + swizzled(row * sizeof(Sum), sizeof(Sum) == 4 ? 32 : 16)};
  }

  // The rows' first digit becomes their last.
  TSM_FUNCTION void stage(const Accumulators& acc, int chunk, int lead_bits) const {
    TSM_UNROLL
    for (int r = 0; r < Own::own_rows; ++r) {
      const u32 row = Own::row(r);
      const u32 turned = ((row * rows | row) >> lead_bits) % rows;
      TSM_UNROLL
      for (int c = 0; c < Chunk / 4; ++c) {
        store(place(Own::part() * Chunk + Own::column(c), turned).template as<Sum>(),
              Own::get(acc, r, chunk * Chunk / 4 + c));
      }
    }
  }

  template <int Count>
  TSM_FUNCTION void read(Sum* sums, u32 line, u32 row) const {
    constexpr int width = lesser<int>(Count, 16 / sizeof(Sum));
    TSM_UNROLL
    for (int first = 0; first < Count; first += width) {
      const auto some = load(place(line, row + first).template as<Pack<Sum, width>>());
      TSM_UNROLL
      for (int i = 0; i < width; ++i) sums[first + i] = some[i];
    }
  }

  // A thread keeps its rows, and takes a group of columns at a time.
  template <int Width>
  TSM_FUNCTION void scatter(const Finish& epilogue, const IndexedProduct& product, const Chunked& at) const {
    constexpr int pass_lines = warpgroup_size / (rows / Width);
    constexpr int group = Width == 8 ? 2 : 4;
    const int last = static_cast<int>(product.shape.n) - 1;
    const int own_column = product.indexed_d.columns.offset_of(lesser(at.n + column_of(lane_index()), last));
    TSM_NO_UNROLL
    for (u32 done = 0; done < lines && at.n + column_of(done) <= last; done += group * pass_lines) {
      Pack<Sum, group * Width> sums;
      Pack<int, group> offsets;
      int count = 0;
      TSM_UNROLL
      for (int i = 0; i < group; ++i) {
        const u32 line = done + i * pass_lines + thread() / (rows / Width);
        const bool is_staged = lines % (group * pass_lines) == 0 || line < lines;
        read<Width>(&sums[i * Width], is_staged ? line : 0, at.staged_row);
        offsets[i] = at.offset + shuffle(own_column, static_cast<int>(line % wave_size));
        if (at.is_inside && is_staged && at.n + column_of(line) <= last) count = i + 1;
      }
      epilogue.template finish_pieces<Width>(sums, offsets, count);
    }
  }

  TSM_FUNCTION void store_partial_sums(const Product& product, const Work& work, int m, int n) const {
    constexpr int line_runs = rows / run_length;
    TSM_NO_UNROLL
    for (u32 run = thread(); run < lines * line_runs; run += warpgroup_size) {
      const u32 row = run % line_runs * run_length;
      const int column = n + column_of(run / line_runs);
      Run<Sum> sums;
      read<run_length>(&sums[0], run / line_runs, row);
      if (m + row < product.shape.m && column < product.shape.n)
        store(partial_sum<Sum>(product.partials, work, m + row, column).template as<Run<Sum>>(), sums);
    }
  }

  Shared<Untyped> staging_;
  int barrier_;
};

}  // namespace tsm
