// A block's tile, and its place in its cluster. The blocks of a cluster either take neighbouring tiles and
// share their operands, or take one tile and split its K.
#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/arguments.h"
#include "tsm/schedules/work.h"

namespace tsm {

TSM_FUNCTION constexpr Axis other(Axis axis) { return axis == Axis::m ? Axis::n : Axis::m; }

template <int M, int N, int Depth, int ClusterM = 1, int ClusterN = 1, int ClusterK = 1>
struct BlockTile {
  static constexpr int depth = Depth;  // of a k-block
  static constexpr int cluster_tiles = ClusterM * ClusterN;
  static constexpr int cluster_k = ClusterK;
  static constexpr int cluster_size = cluster_tiles * ClusterK;

  static TSM_FUNCTION constexpr int size(Axis axis) { return axis == Axis::m ? M : N; }
  static TSM_FUNCTION constexpr int cluster_blocks(Axis axis) {
    return axis == Axis::m ? ClusterM : ClusterN;
  }

  // Blocks are ranked along M first.
  static TSM_FUNCTION int rank(Axis axis) {
    return axis == Axis::m ? block_index() % ClusterM : block_index() / ClusterM % ClusterN;
  }

  // Where this block's tile starts. TMA's coordinates have 32 bits, and other kernels take any size.
  static TSM_FUNCTION int start(Axis axis, const Work& work) {
    return work.is_routed && axis == Axis::n ? work.columns.first : number(axis, work) * size(axis);
  }
  static TSM_FUNCTION i64 wide_start(Axis axis, const Work& work) {
    return work.is_routed && axis == Axis::n ? work.columns.first : i64{number(axis, work)} * size(axis);
  }

  // This block's part of the cluster's K. It may be empty.
  static TSM_FUNCTION Work own_part(const Work& work) {
    if constexpr (ClusterK == 1) return work;
    return part_of(work, block_index() % ClusterK, EvenSplit(work.k_blocks(), ClusterK));
  }

  // The blocks that need the same tile of the operand whose rows run along `axis`. Each fetches a share for
  // all.
  static TSM_FUNCTION constexpr int sharers(Axis axis) { return cluster_blocks(other(axis)); }
  static TSM_FUNCTION int share(Axis axis) { return rank(other(axis)); }
  static TSM_FUNCTION int multicast_mask(Axis axis) {
    constexpr int along_m = (1 << ClusterM) - 1;
    constexpr int along_n = ((1 << cluster_tiles) - 1) / along_m;
    return axis == Axis::m ? along_n << rank(axis) : along_m << (ClusterM * rank(axis));
  }

 private:
  static TSM_FUNCTION int number(Axis axis, const Work& work) {
    return (axis == Axis::m ? work.tile_m : work.tile_n) * cluster_blocks(axis) + rank(axis);
  }
};

}  // namespace tsm
