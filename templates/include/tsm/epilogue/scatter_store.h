// Moves a team's sums to a D that is a tensor. They pass through staging a chunk of columns at a time, where
// their rows take D's order, so that neighbouring threads store neighbouring pieces.
#pragma once

#include "tsm/epilogue/partial_sums.h"
#include "tsm/epilogue/scattered_pieces.h"

namespace tsm {

// Which of its team's sums a thread has, in a wgmma kernel. `r` and `c` count its own rows and columns, and
// it has two of every eight columns of its warp's part.
template <class Accumulators>
struct WarpgroupSums {
  using Sums = Accumulators;
  static constexpr int own_rows = Accumulators::own_rows;
  static constexpr int part_columns = Accumulators::columns;
  static constexpr int parts = 1;  // side by side

  static TSM_FUNCTION int part() { return 0; }
  static TSM_FUNCTION int row(int r) { return Accumulators::first_row() + Accumulators::row_offset(r); }
  static TSM_FUNCTION int column(int c) {
    return Accumulators::first_column() + Accumulators::column_offset(c);
  }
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
  static TSM_FUNCTION int row(int r) {
    return Block::row() + Accumulators::row(r / 2, lane_index() / 4 + r % 2 * 8);
  }
  static TSM_FUNCTION int column(int c) { return Accumulators::column(c / 2, lane_index() % 4 * 2 + c % 2); }
  static TSM_FUNCTION auto get(const Sums& acc, int r, int c) {
    return acc.get(r / 2, c / 2, r % 2 * 2 + c % 2);
  }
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
  // The sums of a piece.
  static constexpr int widest = 16 / sizeof(typename Finish::Output);
  static constexpr int narrowest = Finish::sides;
  static_assert(rows <= warpgroup_size && lines <= wave_size);

 public:
  TSM_FUNCTION ScatterStore(Shared<Untyped> staging, int team) : staging_(staging), barrier_(1 + team) {}

  static TSM_FUNCTION void prefetch_descriptor(const Product& /*product*/) {}
  static TSM_FUNCTION void join_barriers() {}
  static TSM_FUNCTION void finish(const Product& /*product*/) {}
  static TSM_FUNCTION void meanwhile(const Product& /*product*/, const Work& /*work*/, int /*k_block*/) {}

  // All tiles are of one product.
  TSM_FUNCTION Finish look_ahead(const Product& product, const Work& work, int m, int n, bool stores) {
    if (row_ < 0) {
      find_places(static_cast<const IndexedProduct&>(product));
      factors_ = Finish::factors_of(product);
    }
    const Finish epilogue(product, factors_);
    if (stores && !work.is_partial()) {
      epilogue.visit_inputs_like_d([&](Global<Untyped> origin, int size) {
        prefetch(static_cast<const IndexedProduct&>(product), work, m, n, origin, size);
      });
    }
    return epilogue;
  }

  TSM_FUNCTION void store_tile(const Accumulators& acc, const Finish& epilogue, const Product& given,
                               const Work& work, int m, int n) const {
    const auto& product = static_cast<const IndexedProduct&>(given);
    const IndexedMatrix& d = product.indexed_d;
    const int m_left = static_cast<int>(product.shape.m) - m;
    const int end_n = m_left > 0 ? static_cast<int>(product.shape.n) : 0;
    const Row row{static_cast<u32>(work.batch), static_cast<u32>(m + row_), row_ < m_left,
                  opaque(d.batches.offset_of(work.batch) + d.rows.offset_of(m + row_))};
    TSM_NO_UNROLL
    for (int chunk = 0; chunk < chunks && n < end_n; ++chunk, n += Chunk) {
      sync();  // nobody still reads the staging
      // Registers can only be indexed by constants.
      TSM_UNROLL
      for (int known = 0; known < chunks; ++known) {
        if (known == chunk) stage(acc, known);
      }
      const int column = n + column_of(lane_index());
      const int column_offset =
          column < end_n && lane_index() < lines ? d.columns.offset_of(column) : outside_d;
      sync();
      if (work.is_partial()) {
        store_partial_sums(product, work, m, n);
      } else if (widest > narrowest && is_wide(product)) {
        scatter<widest>(epilogue, row, n, column_offset);
      } else {
        scatter<narrowest>(epilogue, row, n, column_offset);
      }
    }
  }

 private:
  // Where a thread's pieces start.
  struct Row {
    u32 batch;
    u32 number;
    bool is_inside;
    int offset;
  };

  static TSM_FUNCTION u32 thread() { return static_cast<u32>(thread_index()) % warpgroup_size; }
  static TSM_FUNCTION int column_of(u32 line) {
    return static_cast<int>(line / Chunk * Own::part_columns + line % Chunk);
  }
  static TSM_FUNCTION bool is_wide(const IndexedProduct& product) {
    return product.indexed_d.piece_bytes == 16;
  }

  TSM_FUNCTION void sync() const { sync_threads<warpgroup_size>(barrier_); }

  // A piece of 32 bytes of sums has its halves swapped in every other 128.
  TSM_FUNCTION Shared<Untyped> place(u32 line, u32 row) const {
    return staging_ + Bytes{line * pitch + swizzled(row * sizeof(Sum), widest * sizeof(Sum))};
  }

  // In the staging, the rows' first digit is their last.
  TSM_FUNCTION void find_places(const IndexedProduct& product) {
    TSM_UNROLL
    for (int r = 0; r < Own::own_rows; ++r) {
      const u32 row = Own::row(r);
      written_[r] =
          place(Own::part() * Chunk + Own::column(0), ((row * rows | row) >> product.lead_bits) % rows);
    }
    const u32 first = thread() * (is_wide(product) ? widest : narrowest);
    read_[0] = place(first / rows, first % rows);
    read_[1] = place(first / rows, first % rows + widest / 2);
    const u32 turned = first % rows << product.lead_bits;
    row_ = static_cast<int>(turned % rows + turned / rows);
  }

  // Brings the tile's part of an input to L2, where the few loads that a thread has under way find it sooner.
  TSM_FUNCTION void prefetch(const IndexedProduct& product, const Work& work, int m, int n,
                             Global<Untyped> origin, int size) const {
    constexpr int pass_lines = warpgroup_size * widest / rows;
    if (!is_wide(product)) return;
    const IndexedMatrix& d = product.indexed_d;
    const Global<Untyped> row =
        origin + Bytes{i64{d.batches.offset_of(work.batch) + d.rows.offset_of(m + row_)} * size};
    const int columns = lesser(static_cast<int>(product.shape.n) - n, Own::parts * Own::part_columns);
    TSM_NO_UNROLL
    for (int first = 0; first < columns; first += wave_size) {
      const int lanes_offset = d.columns.offset_of(n + first + lane_index());
      TSM_UNROLL
      for (int pass = 0; pass < wave_size / pass_lines; ++pass) {
        const int line = pass * pass_lines + static_cast<int>(thread() * widest / rows);
        const int offset = shuffle(lanes_offset, line);
        if (first + line < columns && m + row_ < product.shape.m)
          prefetch_line(row + Bytes{i64{offset} * size});
      }
    }
  }

  TSM_FUNCTION void stage(const Accumulators& acc, int chunk) const {
    const int step = Own::column(1) - Own::column(0);
    TSM_UNROLL
    for (int r = 0; r < Own::own_rows; ++r) {
      TSM_UNROLL
      for (int c = 0; c < Chunk / 4; ++c) {
        store((written_[r] + Bytes{(c / 2 * 8 + c % 2 * step) * pitch}).template as<Sum>(),
              Own::get(acc, r, chunk * Chunk / 4 + c));
      }
    }
  }

  // A thread keeps its rows, and takes a group of columns at a time. Each lane knows one column's offset.
  template <int Width>
  TSM_FUNCTION void scatter(const Finish& epilogue, const Row& row, int n, int column_offset) const {
    constexpr int count = Finish::pieces_of(Width);
    constexpr int pass_lines = warpgroup_size * Width / rows;
    constexpr int at_once = lesser<int>(Width, 16 / sizeof(Sum));
    const u32 first_line = thread() * Width / rows;
    TSM_NO_UNROLL
    for (int done = 0; done < lines; done += count * pass_lines) {
      Pack<Sum, count * Width> sums{};
      ScatteredPieces<count, Axis::n> pieces{row.batch, row.number, {}, row.offset};
      TSM_UNROLL
      for (int i = 0; i < count; ++i) {
        const int line = done + i * pass_lines;
        const bool is_staged = lines % (count * pass_lines) == 0 || line + first_line < lines;
        const int offset = shuffle(column_offset, static_cast<int>((line + first_line) % wave_size));
        pieces.own[i] = n + column_of(line + first_line);
        pieces.offsets[i] = row.is_inside && is_staged ? offset : outside_d;
        TSM_UNROLL
        for (int half = 0; half < Width / at_once && is_staged; ++half) {
          const auto some = load((read_[half] + Bytes{line * pitch}).template as<Pack<Sum, at_once>>());
          TSM_UNROLL
          for (int j = 0; j < at_once; ++j) sums[i * Width + half * at_once + j] = some[j];
        }
      }
      epilogue.template finish_pieces<Width>(sums, pieces);
    }
  }

  // The rows are then in the product's order.
  TSM_FUNCTION void store_partial_sums(const Product& product, const Work& work, int m, int n) const {
    constexpr int line_runs = rows / run_length;
    TSM_NO_UNROLL
    for (u32 run = thread(); run < lines * line_runs; run += warpgroup_size) {
      const u32 row = run % line_runs * run_length;
      const int column = n + column_of(run / line_runs);
      if (m + row >= product.shape.m || column >= product.shape.n) continue;
      store(partial_sum<Sum>(product.partials, work, m + row, column).template as<Run<Sum>>(),
            load(place(run / line_runs, row).template as<Run<Sum>>()));
    }
  }

  Shared<Untyped> staging_;
  int barrier_;
  Shared<Untyped> written_[Own::own_rows] = {};  // where its sums of each row go
  Shared<Untyped> read_[2] = {};                 // the halves of its first piece
  typename Finish::Factors factors_{};
  int row_ = -1;  // of that piece, in the team's tile
};

}  // namespace tsm
