// Moves a warpgroup's accumulators out: to D through its staging buffer in shared memory, a chunk of columns
// at a time. A warpgroup holds `Bands` bands of 64 rows; its rows run along M, or along N if `Swapped`.
#pragma once

#include "tsm/epilogue.h"

namespace tsm {

template <class Output, int Bands, int Columns, bool Swapped>
class WgmmaOutput {
 public:
  using Sums = Accumulator<Columns>[Bands];

  TSM_FUNCTION WgmmaOutput(Shared<Untyped> staging, int barrier)
      : staging_(staging), barrier_(barrier), thread_(thread_index() % 128) {}

  // D = alpha * sums for 16-bit outputs. Two buffers alternate, so that a chunk is written while TMA reads
  // the one before, and the last leaves under the next tile's products.
  template <int Chunk>
  TSM_FUNCTION void store_in_bulk(const Sums& sums, float alpha, const BulkOutput& bulk, int batch, int m,
                                  int n) {
    constexpr int line_bytes = 2 * (Swapped ? Chunk : 64);
    const int matrix = thread_ / 8 % 4;
    const int row = thread_ / 32 * 16 + matrix % 2 * 8;
    const int column = matrix / 2 * 8;
    const int first_line = Swapped ? (row + thread_ % 8) * line_bytes + column * 2
                                   : (column + thread_ % 8) * line_bytes + row * 2;
    TSM_UNROLL
    for (int band = 0; band < Bands; ++band) {
      TSM_UNROLL
      for (int start = 0; start < Columns; start += Chunk) {
        const Shared<Untyped> buffer = staging_ + Bytes{64 * Chunk * 2} * buffer_;
        buffer_ ^= 1;
        TSM_UNROLL
        for (int step = 0; step < Chunk; step += 16) {
          const auto pair = [&](int q) {
            const int i = (start + step) / 2 + 2 * q;
            return narrow_pair<Output>(alpha * sums[band][i], alpha * sums[band][i + 1]);
          };
          const u32 line = first_line + step * (Swapped ? 2 : line_bytes);
          store_matrices<!Swapped>(buffer + Bytes{swizzled(line, line_bytes)}, pair(0), pair(1), pair(2),
                                   pair(3));
        }
        fence_async_proxy();
        settle();
        if (thread_ == 0) {
          tensor_store(bulk.map, bulk.hint, m + (Swapped ? start : 64 * band),
                       n + (Swapped ? 64 * band : start), batch, buffer);
        }
      }
    }
  }

  // Straight from registers: a warp's f32 values already fill whole 32-byte sectors. Like every writer of
  // partial sums, it fills the last run of each column.
  TSM_FUNCTION void store_partial_sums(const Sums& sums, const Epilogue& epilogue,
                                       const PartialSums& partials, const Work& work, int m, int n) const {
    const int row = thread_ / 32 * 16 + thread_ / 4 % 8;
    const int column = thread_ % 4 * 2;
    m += Swapped ? column : row;
    n += Swapped ? row : column;
    const int m_left = static_cast<int>(round_up<i64>(epilogue.m, run_length)) - m;
    const int n_left = static_cast<int>(epilogue.n) - n;
    // A thread's rows are 8 apart, two to a band; its columns come in pairs that are 8 apart.
    constexpr int own_rows = 2 * Bands;
    constexpr int own_columns = Columns / 4;
    const auto row_offset = [](int r) { return r / 2 * 64 + r % 2 * 8; };
    const auto column_offset = [](int c) { return c / 2 * 8 + c % 2; };
    const auto sum = [&](int r, int c) { return sums[r / 2][c / 2 * 4 + r % 2 * 2 + c % 2]; };
    Global<float> line = partial_run(partials, work.split, work.batch, m, n).as<float>();
    TSM_UNROLL
    for (int j = 0; j < (Swapped ? own_rows : own_columns); ++j) {
      const int along_n = Swapped ? row_offset(j) : column_offset(j);
      line = opaque(line);
      TSM_UNROLL
      for (int i = 0; i < (Swapped ? own_columns : own_rows); i += Swapped ? 2 : 1) {
        const int along_m = Swapped ? column_offset(i) : row_offset(i);
        if (along_m >= m_left || along_n >= n_left) continue;
        if constexpr (Swapped) {
          store((line + Elements{along_m}).as<Pack<float, 2>>(), {{sum(j, i), sum(j, i + 1)}});
        } else {
          store(line + Elements{along_m}, sum(i, j));
        }
      }
      line = line +
             partials.first.column_stride * ((Swapped ? row_offset(j + 1) : column_offset(j + 1)) - along_n);
    }
  }

  // Any epilogue at any alignment. The loop stays rolled to keep the code small.
  // `Pitch` pads the staged lines so that writing them meets no bank conflict.
  template <int Chunk, int Pitch>
  TSM_FUNCTION void store_by_runs(const Sums& sums, const Epilogue& epilogue, int batch, int m, int n) {
    constexpr int chunks = Columns / Chunk;
    constexpr int runs_per_line = (Swapped ? Chunk : 64) / run_length;
    TSM_NO_UNROLL
    for (int piece = 0; piece < Bands * chunks; ++piece) {
      const int piece_m = m + (Swapped ? piece % chunks * Chunk : piece / chunks * 64);
      const int piece_n = n + (Swapped ? piece / chunks * 64 : piece % chunks * Chunk);
      if (piece_m >= epilogue.m || piece_n >= epilogue.n) continue;
      settle();
      // Registers can only be indexed by constants.
      TSM_UNROLL
      for (int known = 0; known < Bands * chunks; ++known) {
        if (known == piece) stage<Chunk, Pitch>(sums[known / chunks], known % chunks * Chunk);
      }
      sync_threads<128>(barrier_);
      TSM_NO_UNROLL
      for (int run = thread_; run < 64 * Chunk / run_length; run += 128) {
        const int line = run / runs_per_line;
        const int offset = run % runs_per_line * run_length;
        const Run staged = load(staging_.as<float>()[line * Pitch + offset].template as<Run>());
        if (piece_m + offset < epilogue.m && piece_n + line < epilogue.n) {
          finish_run<Output>(epilogue, batch, piece_m + offset, piece_n + line, staged);
        }
      }
    }
    sync_threads<128>(barrier_);
  }

  // Shared memory must outlive the stores that read it.
  TSM_FUNCTION void finish() const {
    if (thread_ == 0) tensor_store_wait<0>();
  }

 private:
  // Afterwards no earlier store or thread still reads the staging buffer.
  TSM_FUNCTION void settle() const {
    finish();
    sync_threads<128>(barrier_);
  }

  template <int Chunk, int Pitch>
  TSM_FUNCTION void stage(const Accumulator<Columns>& sums, int start) const {
    const Shared<float> staged = staging_.as<float>();
    TSM_UNROLL
    for (int i = 0; i < Chunk / 2; i += 2) {
      const int row = thread_ / 32 * 16 + thread_ / 4 % 8 + i / 2 % 2 * 8;
      const int column = i / 4 * 8 + thread_ % 4 * 2;
      const Pack<float, 2> pair{{sums[start / 2 + i], sums[start / 2 + i + 1]}};
      if constexpr (Swapped) {
        store(staged[row * Pitch + column].as<Pack<float, 2>>(), pair);
      } else {
        store(staged[column * Pitch + row], pair[0]);
        store(staged[(column + 1) * Pitch + row], pair[1]);
      }
    }
  }

  Shared<Untyped> staging_;
  int barrier_;
  int thread_;
  int buffer_ = 0;
};

}  // namespace tsm
