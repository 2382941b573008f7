// The store for K that is split between two blocks of two teams each, when a tile is too wide to stage. Block
// r finishes the rows of team r by `Store`. The other team's sums reach the other block through the stages,
// which are idle between tiles.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/schedules/work.h"

namespace tsm {

template <class Store, class Accumulators>
class PairExchange : public Store {
  using Sums = Run<typename Accumulators::Sum>;
  static constexpr int teams = 2;

 public:
  TSM_FUNCTION PairExchange(Shared<Untyped> staging, int team) : Store(staging, team), team_(team) {}

  TSM_FUNCTION auto look_ahead(const Product& product, const Work& work, int m, int n, bool stores) {
    return Store::look_ahead(product, work, m, n, stores && team_ == block_index() % 2);
  }

  template <class Ahead>
  TSM_FUNCTION void store_tile(Accumulators& acc, const Ahead& ahead, const Product& product,
                               const Work& work, int m, int n) {
    const int other_block = 1 - block_index() % 2;
    sync_threads<warpgroup_size * teams>(1 + teams);  // both teams have left the stages
    if (team_ == other_block) {
      TSM_UNROLL
      for (int i = 0; i < Accumulators::own_sums; i += run_length)
        store(place(i), Sums{{acc[i], acc[i + 1], acc[i + 2], acc[i + 3]}});
      fence_async_proxy();
      return join_barriers();
    }
    sync_cluster<true>();  // the sums are there
    TSM_UNROLL
    for (int i = 0; i < Accumulators::own_sums; i += run_length) {
      const Sums theirs = load_from_peer(place(i), other_block);
      TSM_UNROLL
      for (int j = 0; j < run_length; ++j) acc[i + j] += theirs[j];
    }
    sync_cluster<true>();  // and are read
    Store::store_tile(acc, ahead, product, work, m, n);
  }

  static TSM_FUNCTION void join_barriers() {
    sync_cluster<true>();
    sync_cluster<true>();
  }

 private:
  static TSM_FUNCTION Shared<Sums> place(int i) {
    return shared_memory().as<Sums>()[i * (warpgroup_size / run_length) + Accumulators::thread()];
  }

  int team_;
};

}  // namespace tsm
