// A dense operand that TMA brings to a stage, one box for each slab.
//
// Every operand of a warp-specialised kernel whose stages have a fixed size has these members.
#pragma once

#include "tsm/operands/slab_layout.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

// An operand's part of one stage.
struct OperandStage {
  Shared<Untyped> values;
  Shared<Untyped> metadata;
};

// Where a box's first line lies in its tensor.
struct InOrder {
  static TSM_FUNCTION Pack<int, 2> outer_coordinates(const TiledOperand& /*operand*/, int line, int batch) {
    return {{line, batch}};
  }
};

template <class Tile, Axis RowAxis, class T, bool KMajor, class Order = InOrder, int LongestLine = 128>
class DenseByTma {
  static TSM_FUNCTION constexpr SlabLayout layout() {
    return {sizeof(T), Tile::size(RowAxis), Tile::depth, KMajor, LongestLine};
  }

 public:
  using Element = T;
  static constexpr Axis axis = RowAxis;
  static constexpr int rows = Tile::size(RowAxis);
  static constexpr bool k_major = KMajor;
  static constexpr bool is_sparse = false;
  static constexpr int value_bytes = layout().bytes();
  static constexpr int metadata_bytes = 0;
  static constexpr int line_bytes = layout().line_bytes();

  static TSM_FUNCTION void prefetch_descriptor(const Operand& operand) { prefetch_map(operand.tiled.map); }

  // By one thread. The copies complete on `full`.
  static TSM_FUNCTION void load(const Operand& operand, CacheHint hint, const Work& work, int k_block,
                                OperandStage stage, Shared<Mbarrier> full) {
    for_each_box(operand.tiled, work, k_block, [&](Bytes place, int inner, int outer, int batch) {
      if constexpr (sharers > 1) {
        tensor_load(stage.values + place, operand.tiled.map, hint, inner, outer, batch, full,
                    Tile::multicast_mask(axis));
      } else {
        tensor_load(stage.values + place, operand.tiled.map, hint, inner, outer, batch, full);
      }
    });
  }

  // The same, but only as far as L2.
  static TSM_FUNCTION void prefetch(const Operand& operand, const Work& work, int k_block) {
    for_each_box(operand.tiled, work, k_block, [&](Bytes /*place*/, int inner, int outer, int batch) {
      tensor_prefetch(operand.tiled.map, inner, outer, batch);
    });
  }

  // For wgmma: the stage, and how far into it an instruction's operand starts.
  static TSM_FUNCTION WgmmaDescriptor describe(Shared<Untyped> values) {
    return describe_slabs<line_bytes>(values, Bytes{layout().slab_bytes()});
  }
  static TSM_FUNCTION constexpr Bytes offset(int row, int k) { return layout().offset(row, k); }

 private:
  static constexpr int sharers = Tile::sharers(RowAxis);

  template <class Visit>
  static TSM_FUNCTION void for_each_box(const TiledOperand& operand, const Work& work, int k_block,
                                        Visit visit) {
    constexpr int slab_bytes = layout().slab_bytes();
    constexpr int box_lines = layout().slab_lines() / sharers;
    constexpr int parts = sizeof(T) > 8 ? 2 : 1;  // TMA has no wider element, and takes c64 as pairs of f64
    const int share = Tile::share(axis);
    const int row = Tile::start(axis, work);
    const int k = Tile::depth * k_block;
    TSM_UNROLL
    for (int slab = 0; slab < value_bytes / slab_bytes; ++slab) {
      const auto outer = Order::outer_coordinates(operand, (KMajor ? row : k) + box_lines * share,
                                                  work.batch * operand.batch_step);
      visit(Bytes{slab_bytes} * slab + Bytes{slab_bytes / sharers} * share,
            parts * ((KMajor ? k : row) + line_bytes / static_cast<int>(sizeof(T)) * slab), outer[0],
            outer[1]);
    }
  }
};

}  // namespace tsm
