// Moves a warpgroup's accumulators out by the shortest way that a tile may take: straight from registers, by
// TMA, or through staging and the epilogue.
//
// Every store of a warp-specialised kernel has these public members.
#pragma once

#include "tsm/epilogue/direct_store.h"
#include "tsm/epilogue/partial_sums.h"
#include "tsm/epilogue/tma_store.h"
#include "tsm/epilogue/warpgroup_bias.h"
#include "tsm/epilogue/warpgroup_staging.h"

namespace tsm {

// `TmaChunk` is 0 if TMA never stores a tile.
template <class Finish, class Accumulators, class Staging, int TmaChunk, int DeferredPieces>
class WarpgroupStore {
  using Output = typename Finish::Output;
  using Scalar = typename Finish::Scalar;
  using Sum = typename Accumulators::Sum;
  static constexpr bool is_swapped = Accumulators::is_swapped;

 public:
  TSM_FUNCTION WarpgroupStore(Shared<Untyped> staging, int team)
      : staging_(staging.as<Sum>()), barrier_(1 + team), tma_(staging, barrier_) {}

  static TSM_FUNCTION void prefetch_descriptor(const Product& product) {
    if (TmaChunk != 0 && product.plain.m_limit != 0) prefetch_map(product.plain.map);
  }

  // Before a tile's products, for store_tile(). This one is alpha if the tile is to be alpha * sums, or that
  // and a bias, and else 0. An alpha of 0 must hide even NaN sums, which only the long way sees to.
  static TSM_FUNCTION Scalar look_ahead(const Product& product, const Work& /*work*/, int /*m*/, int /*n*/,
                                        bool /*stores*/) {
    return product.plain.applies || product.plain.adds_bias ? scaled_alpha<Output>(product.epilogue) : 0;
  }

  // The tile whose corner is (m, n).
  TSM_FUNCTION void store_tile(Accumulators& acc, Scalar alpha, const Product& product, const Work& work,
                               int m, int n) {
    tma_.send_all(product);
    if constexpr (!is_swapped && Accumulators::columns <= 16 && is_same<Sum, f32> && is_same<Scalar, f32>) {
      if (work.is_routed && product.plain.applies && alpha != 0) {
        store_few_columns<Output>(acc, alpha, product, work, m, n);
        return tma_.forget();
      }
    }
    const Epilogue& epilogue = product.epilogue;
    const bool is_aligned = may_leave_aligned<Accumulators>(product, m);
    const bool is_direct =
        is_same<Output, Sum> && is_aligned && (is_same<Sum, i32> ? alpha == 1 : alpha != 0);
    if (work.is_partial() || is_direct) {
      const bool to_d = is_same<Output, Sum> && !work.is_partial();
      // Both have room for whole runs.
      store_directly<Accumulators, Sum>(
          acc, to_d ? convert<Sum>(alpha) : 1,
          to_d ? epilogue.d.at<Sum>(work.batch, m, n) : partial_sum<Sum>(product.partials, work, m, n),
          to_d ? epilogue.d.column_stride : product.partials.column_stride,
          static_cast<int>(round_up<i64>(product.shape.m, run_length)) - m,
          static_cast<int>(work.end_n(product.shape.n)) - n);
    } else if (TmaChunk != 0 && is_aligned && alpha != 0) {
      if constexpr (TmaChunk != 0 && is_same<Sum, f32>) {
        if (product.plain.adds_bias) {
          scale_and_add_bias(acc, alpha, epilogue, work.batch, m, n);
        } else if (alpha != 1) {
          keep_branch();  // under a short K, multiplying by 1 costs a few percent
          TSM_UNROLL
          for (int i = 0; i < Accumulators::own_sums; ++i) acc[i] *= alpha;
        }
        alpha = 1;
      }
      if constexpr (TmaChunk != 0) store_by_tma(acc, alpha, product, work, m, n);
      return;
    } else {
      store_by_runs(acc, product, work, m, n);
    }
    tma_.forget();
  }

  // By each other thread of the block, for each store_tile().
  static TSM_FUNCTION void join_barriers() {}

  // Under the products of each k-block.
  TSM_FUNCTION void meanwhile(const Product& product, const Work& work, int k_block) {
    tma_.send_some(product, work, k_block);
  }

  // After the last tile.
  TSM_FUNCTION void finish(const Product& product) {
    tma_.send_all(product);
    tma_.wait();
  }

 private:
  // If TMA never stores a tile, these stand for nothing.
  using TmaPieces = Pieces<Accumulators, TmaChunk != 0 ? TmaChunk : 8>;
  using Tma = TmaStore<TmaPieces, LeafList<LeafD<Output>>, DeferredPieces>;

  TSM_FUNCTION void store_by_tma(const Accumulators& acc, f32 alpha, const Product& product, const Work& work,
                                 int m, int n) {
    tma_.move_to(work, m, n);
    tma_.start(product, [&](int number) {
      typename Tma::Piece piece;
      piece.set(LeafD<Output>{}, TmaPieces::scaled(TmaPieces::sums_of(acc, number), alpha)[0]);
      return piece;
    });
  }

  // Any epilogue at any alignment. The loop stays rolled to keep the code small.
  TSM_FUNCTION void store_by_runs(const Accumulators& acc, const Product& product, const Work& work, int m,
                                  int n) {
    constexpr int chunks = Accumulators::columns / Staging::chunk;
    constexpr int pieces = Accumulators::band_count * chunks;
    const i64 end_n = work.end_n(product.shape.n);
    Finish epilogue(product);
    TSM_NO_UNROLL
    for (int piece = 0; piece < pieces; ++piece) {
      const int piece_m = m + (is_swapped ? piece % chunks * Staging::chunk : piece / chunks * band_rows);
      const int piece_n = n + (is_swapped ? piece / chunks * band_rows : piece % chunks * Staging::chunk);
      if (piece_m >= product.shape.m || piece_n >= end_n) continue;
      tma_.wait();
      sync();  // no earlier store or thread still reads the staging
      // Registers can only be indexed by constants.
      TSM_UNROLL
      for (int known = 0; known < pieces; ++known) {
        if (known == piece) Staging::write(staging_, acc, known / chunks, known % chunks * Staging::chunk);
      }
      sync();  // the piece is staged
      if constexpr (is_same<Scalar, f32>) {
        if (product.plain.applies && epilogue.alpha() != 0) {
          store_singly(epilogue.alpha(), product, work, piece_m, piece_n);
          continue;
        }
      }
      TSM_NO_UNROLL
      for (int run = Accumulators::thread(); run < Staging::lines * Staging::line_runs;
           run += warpgroup_size) {
        const int line = run / Staging::line_runs;
        const int offset = run % Staging::line_runs * run_length;
        const Run<Sum> sums = load(Staging::run_at(staging_, line, offset));
        if (piece_m + offset < product.shape.m && piece_n + line < end_n)
          epilogue.finish(work.batch, piece_m + offset, piece_n + line, sums);
      }
    }
    sync();  // the staging is free
    epilogue.close();
  }

  // D = alpha * a staged piece, at any alignment. Neighbouring threads store neighbouring values.
  TSM_FUNCTION void store_singly(Scalar alpha, const Product& product, const Work& work, int m, int n) const {
    constexpr int pass_lines = warpgroup_size / Staging::line_length;
    const OutputMatrix& d = product.epilogue.d;
    const int offset = Accumulators::thread() % Staging::line_length;
    const int first_line = Accumulators::thread() / Staging::line_length;
    const int lines_left =
        m + offset < product.shape.m ? static_cast<int>(work.end_n(product.shape.n)) - n - first_line : 0;
    const Shared<Sum> staged = staging_[first_line * Staging::pitch + offset];
    Global<Output> to = d.at<Output>(work.batch, m + offset, n + first_line);
    TSM_NO_UNROLL
    for (int pass = 0; pass < Staging::chunk / 2; pass += 4) {
      TSM_UNROLL
      for (int i = 0; i < 4; ++i, to = opaque(to + d.column_stride * pass_lines)) {
        const int line = (pass + i) * pass_lines;
        const Output value = narrow<Output>(alpha * convert<Scalar>(load(staged[line * Staging::pitch])));
        if (line < lines_left) store(to, value);
      }
    }
  }

  TSM_FUNCTION void sync() const { sync_threads<warpgroup_size>(barrier_); }

  Shared<Sum> staging_;
  int barrier_;
  Tma tma_;
};

}  // namespace tsm
