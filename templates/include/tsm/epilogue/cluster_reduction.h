// The store for K that is split inside a cluster. Each block finishes a share of the tile. All send it their
// sums of that share, straight from their registers, and it adds them in the order of K.
//
// Sums travel in pieces of a band by 8 columns, 16 bytes from each thread. They land in the stages, which are
// idle between tiles.
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/epilogue/partial_sums.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

// For one of the `Teams` of warpgroups, and its like in the other blocks. An mbarrier at `LandedOffset`
// counts the bytes that land.
template <class Finish, class Accumulators, class Tile, int Teams, int LandedOffset>
class ClusterReduction {
  using Sum = typename Accumulators::Sum;
  using Output = typename Finish::Output;
  using Scalar = ScalarOf<Output>;
  static constexpr bool is_swapped = Accumulators::is_swapped;
  static constexpr int splits = Tile::cluster_k;
  static constexpr int band_pieces = Accumulators::columns / 8;
  static constexpr int pieces = Accumulators::band_count * band_pieces;
  static constexpr int share = ceil_div(pieces, splits);
  static constexpr int piece_bytes = warpgroup_size * sizeof(Run<Sum>);
  static_assert(Teams * share * splits * piece_bytes <= LandedOffset);

 public:
  TSM_FUNCTION ClusterReduction(Shared<Untyped> /*staging*/, int team) : team_(team) {
    if (!is_first_consumer()) return;
    mbarrier_init(landed(), 1);
    publish_mbarriers();
  }

  static TSM_FUNCTION void prefetch_descriptor(const Product& /*product*/) {}

  // Alpha if D is alpha * sums and nothing else, and otherwise 0.
  static TSM_FUNCTION Scalar look_ahead(const Product& product, const Work& work, int /*m*/, int /*n*/,
                                        bool /*stores*/) {
    return product.plain.applies && !work.is_partial() ? scaled_alpha<Output>(product.epilogue) : 0;
  }

  static TSM_FUNCTION void meanwhile(const Product& /*product*/, const Work& /*work*/, int /*k_block*/) {}
  static TSM_FUNCTION void finish(const Product& /*product*/) {}

  // `work` is the whole cluster's.
  TSM_FUNCTION void store_tile(Accumulators& acc, Scalar alpha, const Product& product, const Work& work,
                               int m, int n) {
    sync_cluster<false>();  // every block has left its stages
    // Sums may land before this, but the phase also waits for this arrival.
    const int peers = senders(work) - (rank() < senders(work) ? 1 : 0);
    if (is_first_consumer()) mbarrier_expect(landed(), Bytes{Teams * piece_bytes} * (own_pieces() * peers));
    if (rank() < senders(work)) {
      TSM_UNROLL
      for (int piece = 0; piece < pieces; ++piece) {
        const int i = piece * run_length;
        const auto place = slot(piece % share, rank()).template as<Run<Sum>>()[Accumulators::thread()];
        const Run<Sum> sums{{acc[i], acc[i + 1], acc[i + 2], acc[i + 3]}};
        piece / share == rank() ? store(place, sums) : store_to_peer(place, sums, landed(), piece / share);
      }
    }
    sync_warp();  // it reads only what it and its like have written

    if (alpha != 0) {
      const OutputMatrix& d = product.epilogue.d;
      const Global<Output> corner = d.at<Output>(work.batch, m, n);
      const int rows = static_cast<int>(product.shape.m) - m;
      const int columns = static_cast<int>(work.end_n(product.shape.n)) - n;
      for_each_run<lesser(share, 4)>(work, [&](int row, int column, const Run<Sum>& sums) {
        Run<Scalar> run;
        TSM_UNROLL
        for (int i = 0; i < run_length; ++i) run[i] = alpha * convert<Scalar>(sums[i]);
        if (row < rows && column < columns)
          store_run(corner + (d.column_stride * column + Elements{row}), run, lesser(run_length, rows - row));
      });
    } else {
      Finish epilogue(product);
      for_each_run<1>(work, [&](int row, int column, const Run<Sum>& sums) {
        store_sums(epilogue, product, work, m + row, n + column, sums);
      });
      epilogue.close();
    }
    fence_async_proxy();  // the stages are filled again after meet_between_units()
  }

  static TSM_FUNCTION void join_barriers() { sync_cluster<false>(); }

 private:
  static TSM_FUNCTION bool is_first_consumer() { return thread_index() == warpgroup_size; }
  static TSM_FUNCTION Shared<Mbarrier> landed() {
    return (shared_memory() + Bytes{LandedOffset}).template as<Mbarrier>();
  }
  static TSM_FUNCTION int rank() { return block_index() % splits; }
  static TSM_FUNCTION int own_pieces() { return greater(0, lesser(share, pieces - rank() * share)); }
  static TSM_FUNCTION int senders(const Work& work) { return lesser(splits, work.k_blocks()); }

  TSM_FUNCTION Shared<Sum> slot(int piece, int sender) const {
    return (shared_memory() + Bytes{piece_bytes} * ((team_ * share + piece) * splits + sender))
        .template as<Sum>();
  }

  // A thread takes one run of each of the block's pieces, `AtOnce` at a time.
  template <int AtOnce, class Visit>
  TSM_FUNCTION void for_each_run(const Work& work, Visit visit) {
    // Within a piece, in the instruction's terms. Neighbouring threads read neighbouring sums.
    const int thread = Accumulators::thread();
    const int row =
        Accumulators::warp_row() + thread / 2 % 2 * 8 + (is_swapped ? thread % 32 / 4 : thread / 16 % 2 * 4);
    const int column = is_swapped ? thread % 2 * 4 : thread / 4 % 4 * 2 + thread % 2;
    const int first =
        (Accumulators::warp_row() * 2 + row % 8 * 4 + column / 2) * 4 + row / 8 % 2 * 2 + column % 2;
    mbarrier_wait(landed(), parity_);
    parity_ ^= 1;

    TSM_NO_UNROLL
    for (int done = 0; done < own_pieces(); done += AtOnce) {
      Run<Sum> sums[AtOnce] = {};
      TSM_UNROLL
      for (int j = 0; j < AtOnce * splits; ++j) {
        if (done + j / splits >= own_pieces() || j % splits >= senders(work)) continue;
        TSM_UNROLL
        for (int i = 0; i < run_length; ++i)
          accumulate(
              sums[j / splits][i],
              load(slot(done + j / splits, j % splits)[first + (is_swapped ? i / 2 * 4 + i % 2 : 16 * i)]));
      }
      TSM_UNROLL
      for (int j = 0; j < AtOnce; ++j) {
        const int piece = rank() * share + done + j;
        const int tile_row = piece / band_pieces * band_rows + row;
        const int tile_column = piece % band_pieces * 8 + column;
        if (done + j < own_pieces())
          visit(is_swapped ? tile_column : tile_row, is_swapped ? tile_row : tile_column, sums[j]);
      }
    }
  }

  int team_;
  int parity_ = 0;
};

}  // namespace tsm
