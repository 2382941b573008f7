// The dense, K-major B of a routed product. Only as many rows come to a stage as the tile is wide: by TMA, in
// boxes of one step of the `Widths`, or else gathered by a warp.
#pragma once

#include "tsm/operands/dense_tma.h"
#include "tsm/operands/gathered_rows.h"

namespace tsm {

template <class Tile, Axis RowAxis, class T, bool KMajor, class Widths>
class RoutedByTma : public DenseByTma<Tile, RowAxis, T, KMajor> {
  static_assert(KMajor && RowAxis == Axis::n);
  using Dense = DenseByTma<Tile, RowAxis, T, KMajor>;
  static constexpr int sharers = Tile::sharers(RowAxis);
  static constexpr int size = sizeof(T);
  static constexpr int line_k = Dense::line_bytes / size;

 public:
  static constexpr bool may_gather = can_gather(Dense::rows, size, sharers);

  static TSM_FUNCTION Bytes stage_bytes(const Work& work) {
    return {Widths::holding(work.columns) * Tile::depth * size};
  }

  static TSM_FUNCTION void load(const Operand& operand, CacheHint hint, const Work& work, int k_block,
                                OperandStage stage, Shared<Mbarrier> full) {
    TSM_NO_UNROLL
    for (int row = Widths::step / sharers * Tile::share(RowAxis); row < Widths::holding(work.columns);
         row += Widths::step) {
      TSM_UNROLL
      for (int k = 0; k < Tile::depth; k += line_k) {
        const auto copy = [&](auto... blocks) {
          tensor_load(stage.values + Dense::offset(row, k), operand.tiled.map, hint,
                      Tile::depth * k_block + k, work.columns.first + row, 0, full, blocks...);
        };
        if constexpr (sharers > 1) {
          copy(static_cast<u16>(Tile::multicast_mask(RowAxis)));
        } else {
          copy();
        }
      }
    }
  }

  // The stored row that stands in this lane's row of the tile.
  static TSM_FUNCTION int own_source(const Routing& routing, const Work& work) {
    const int column = work.columns.first + lane_index();
    return column < work.columns.end ? source_row(routing.gathered, column) : -1;
  }

  // By a warp, whose copies have landed when it returns.
  static TSM_FUNCTION void gather(const Product& product, const Work& work, int sources, int k_block,
                                  OperandStage stage) {
    constexpr int line_lanes = Dense::line_bytes / 16;
    constexpr int pass_rows = lesser(32 / line_lanes, 8);
    const int own_row = lane_index() / line_lanes % pass_rows;
    const int lane_k = lane_index() % line_lanes * (16 / size);
    const int first_k = Tile::depth * k_block + lane_k;
    const int bytes_left = static_cast<int>(lesser<i64>(product.shape.k - first_k, Tile::depth)) * size;
    const int filled = Widths::holding(work.columns);
    TSM_NO_UNROLL
    for (int first = 0; first < filled; first += pass_rows) {
      const int row = first + own_row;
      const int source = shuffle(sources, row);
      const Global<T> line =
          product.routing.b.template as<T>() + product.routing.row_stride * greater(source, 0);
      TSM_UNROLL
      for (int k = 0; k < Tile::depth; k += line_k) {
        const int bytes = source < 0 ? 0 : greater(0, lesser(16, bytes_left - k * size));
        const Bytes place =
            Dense::offset(0, k) + Bytes{swizzled(row * Dense::line_bytes + lane_k * size, Dense::line_bytes)};
        if (lane_index() < pass_rows * line_lanes)
          copy_async<16>(stage.values + place,
                         (line + Elements{bytes > 0 ? first_k + k : 0}).template as<Untyped>(), bytes);
      }
    }
    copy_commit();
    copy_wait<0>();
  }
};

}  // namespace tsm
