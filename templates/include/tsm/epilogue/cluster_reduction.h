// The store for K that is split inside a cluster. Each block stages its sums in its own shared memory; then
// each takes a share of the tile's runs, and adds them up from all the blocks in the order of K.
#pragma once

#include "tsm/epilogue/partial_sums.h"
#include "tsm/epilogue/warpgroup_staging.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

// For one warpgroup, and its like in the other blocks. `Staging` takes a whole band.
template <class Finish, class Accumulators, class Staging, class Tile>
class ClusterReduction {
  using Sum = typename Accumulators::Sum;
  static constexpr int splits = Tile::cluster_k;

 public:
  TSM_FUNCTION ClusterReduction(Shared<Untyped> staging, int /*team*/) : staged_(staging.as<Sum>()) {}

  static TSM_FUNCTION void prefetch_descriptor(const Product& /*product*/) {}
  static TSM_FUNCTION int look_ahead(const Product& /*product*/, const Work& /*work*/, int /*m*/, int /*n*/,
                                     bool /*stores*/) {
    return 0;
  }
  static TSM_FUNCTION void meanwhile(const Product& /*product*/, const Work& /*work*/, int /*k_block*/) {}
  static TSM_FUNCTION void finish(const Product& /*product*/) {}

  // `work` is the whole cluster's.
  TSM_FUNCTION void store_tile(const Accumulators& acc, int /*ahead*/, const Product& product,
                               const Work& work, int m, int n) const {
    if (!Tile::own_part(work).is_empty()) {
      TSM_UNROLL
      for (int band = 0; band < Accumulators::band_count; ++band)
        Staging::write(staged_[band * Staging::lines * Staging::pitch], acc, band, 0);
    }
    Finish epilogue(product);
    sync_cluster<true>();  // all the sums are staged
    TSM_NO_UNROLL
    for (int run = block_index() % splits * warpgroup_size + Accumulators::thread();
         run < Accumulators::band_count * Staging::lines * Staging::line_runs;
         run += splits * warpgroup_size) {
      const int line = run / Staging::line_runs;
      const int offset = run % Staging::line_runs * run_length;
      const Shared<Run<Sum>> place = Staging::run_at(staged_, line, offset);
      Run<Sum> sums = load_from_peer(place, 0);
      TSM_UNROLL
      for (int rank = 1; rank < splits; ++rank) {
        if (rank < work.k_blocks()) add(sums, load_from_peer(place, rank));
      }
      constexpr int columns = Accumulators::columns;
      store_sums(epilogue, product, work,
                 m + offset + (Accumulators::is_swapped ? 0 : line / columns * band_rows),
                 n + (Accumulators::is_swapped ? line : line % columns), sums);
    }
    sync_cluster<false>();  // and all are read
    epilogue.close();
  }

  static TSM_FUNCTION void join_barriers() {
    sync_cluster<true>();
    sync_cluster<false>();
  }

 private:
  Shared<Sum> staged_;
};

}  // namespace tsm
