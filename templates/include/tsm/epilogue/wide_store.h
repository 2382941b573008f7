// Moves a warp's sums out of a dmma kernel. Partial sums, and alpha * sums + beta * C, leave straight from
// registers. C comes to L2 under the tile's last products. Anything else goes through the warp's staging.
#pragma once

#include "tsm/epilogue/warp_store.h"

namespace tsm {

// It has the public members of WarpgroupStore.
template <class Finish, class Tile, class Block, class Accumulators>
class WideStore {
  using T = typename Accumulators::Sum;
  static constexpr bool is_general = is_same<Finish, GeneralEpilogue<T>>;

 public:
  TSM_FUNCTION WideStore(Shared<Untyped> staging, int /*team*/)
      : staging_(staging), row_(warp_uniform(Block::row())), column_(warp_uniform(Block::column())) {}

  static TSM_FUNCTION void prefetch_descriptor(const Product& /*product*/) {}
  static TSM_FUNCTION void join_barriers() {}
  static TSM_FUNCTION void finish(const Product& /*product*/) {}

  TSM_FUNCTION int look_ahead(const Product& product, const Work& work, int m, int n, bool /*stores*/) {
    constexpr int lead = ceil_div(80, Tile::depth);  // any sooner, much of C is gone again
    m_ = m + row_;
    n_ = n + column_;
    const bool reads_c = is_general && !work.is_partial() && beta_of(product.epilogue) != T{};
    prefetches_at_ = warp_uniform(reads_c ? greater(work.first_k_block, work.end_k_block - lead) : -1);
    return 0;
  }

  TSM_FUNCTION void meanwhile(const Product& product, const Work& work, int k_block) const {
    if (k_block != prefetches_at_) return;
    constexpr int line_rows = lesser<int>(128 / sizeof(T), Block::warp_rows);
    constexpr int column_lines = Block::warp_rows / line_rows;
    TSM_UNROLL
    for (int first = 0; first < column_lines * Block::warp_columns; first += wave_size) {
      const int line = (first + lane_index()) % (column_lines * Block::warp_columns);
      const int m = m_ + line % column_lines * line_rows;
      const int n = n_ + line / column_lines;
      prefetch_line(
          product.epilogue.c
              .at<T>(work.batch, lesser<i64>(m, product.shape.m - 1), lesser<i64>(n, product.shape.n - 1))
              .template as<Untyped>());
    }
  }

  TSM_FUNCTION void store_tile(const Accumulators& acc, int /*ahead*/, const Product& product,
                               const Work& work, int /*m*/, int /*n*/) const {
    if (m_ >= product.shape.m || n_ >= product.shape.n) return;
    Update update{};
    if (!describe(update, product, work)) {
      WarpStore<Finish, Block, Accumulators, NoShortWay>::store_tile(acc, product, work, m_, n_, staging_);
    } else if (Accumulators::row_run == 2 && update.has_pairs()) {
      store_runs<Accumulators::row_run>(acc, update);
    } else {
      store_runs<1>(acc, update);
    }
  }

 private:
  struct Columns {
    Global<T> corner;
    Elements stride;

    TSM_FUNCTION bool has_pairs() const { return corner.is_aligned(2 * sizeof(T)) && stride.value % 2 == 0; }
  };

  // to = alpha * sums + beta * from, for as much of the matrix as is left.
  struct Update {
    T alpha;
    T beta;
    Columns to;
    Columns from;
    int m_left;
    int n_left;

    TSM_FUNCTION bool has_pairs() const {
      return to.has_pairs() && from.has_pairs() && (m_left % 2 == 0 || m_left > Block::warp_rows);
    }
  };

  static TSM_FUNCTION T beta_of(const Epilogue& epilogue) {
    return scaled_factor<T>(epilogue.beta, epilogue.scale_c);
  }

  // False if the tile needs more than that. An alpha of 0 must hide even NaN sums.
  TSM_FUNCTION bool describe(Update& update, const Product& product, const Work& work) const {
    const Epilogue& epilogue = product.epilogue;
    update.m_left = static_cast<int>(product.shape.m) - m_;
    update.n_left = static_cast<int>(product.shape.n) - n_;
    if (work.is_partial()) {
      update.alpha = T{1};
      update.to = {partial_sum<T>(product.partials, work, m_, n_), product.partials.column_stride};
      update.m_left = round_up(update.m_left, run_length);
      return true;
    }
    if (!is_general || !has_only_factors(epilogue)) return false;
    update.alpha = scaled_alpha<T>(epilogue);
    update.beta = beta_of(epilogue);
    update.to = {epilogue.d.at<T>(work.batch, m_, n_), epilogue.d.column_stride};
    if (update.beta != T{}) update.from = {epilogue.c.at<T>(work.batch, m_, n_), epilogue.c.column_stride};
    return update.alpha != T{};
  }

  // C may be D, so loads must be written ahead of the stores to get there.
  template <int Width>
  static TSM_FUNCTION void store_runs(const Accumulators& acc, const Update& update) {
    using Values = Pack<T, Width>;
    constexpr int runs = 2 * Accumulators::down / Width;  // in a column
    constexpr int columns = 2 * Accumulators::across;
    constexpr int ahead = lesser<int>(columns, greater<int>(192 / (runs * sizeof(Values)), 1));
    const int lane = lane_index();
    const int first_row = Accumulators::row(0, lane / 4);
    const auto row = [](int run) { return Accumulators::row(run * Width / 2, run * Width % 2 * 8); };
    const auto column = [&](int c) { return Accumulators::column(c / 2, lane % 4 * 2 + c % 2); };
    const auto each_run = [&](const Columns& matrix, int c, auto visit) {
      const Global<T> line = opaque(matrix.corner + (matrix.stride * column(c) + Elements{first_row}));
      const int rows_left = column(c) < update.n_left ? update.m_left - first_row : 0;
      TSM_UNROLL
      for (int run = 0; run < runs; ++run) {
        if (row(run) < rows_left) visit(run, (line + Elements{row(run)}).template as<Values>());
      }
    };

    const bool reads = is_general && update.beta != T{};
    Values old[ahead][runs] = {};
    TSM_UNROLL
    for (int c = -ahead; c < columns; ++c) {
      const int slot = (c + ahead) % ahead;
      if (c >= 0) {
        each_run(update.to, c, [&](int run, Global<Values> to) {
          Values values;
          TSM_UNROLL
          for (int i = 0; i < Width; ++i) {
            const int r = run * Width + i;
            values[i] = times(update.alpha, acc.get(r / 2, c / 2, r % 2 * 2 + c % 2));
            if (reads) values[i] += times(update.beta, old[slot][run][i]);
          }
          store(to, values);
        });
      }
      if (reads && c + ahead < columns)
        each_run(update.from, c + ahead, [&](int run, Global<Values> from) { old[slot][run] = load(from); });
    }
  }

  Shared<Untyped> staging_;
  int row_;  // of the warp's part, in its team's
  int column_;
  int m_ = 0;  // and in D
  int n_ = 0;
  int prefetches_at_ = -1;  // the k-block
};

}  // namespace tsm
