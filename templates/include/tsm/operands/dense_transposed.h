// A dense operand of tf32 or of 8 bits, which wgmma takes only K-major. If it is not, it is transposed in its
// stage. No access has a bank conflict.
#pragma once

#include "tsm/operands/patch.h"

namespace tsm {

TSM_FUNCTION void transpose_words(Shared<Untyped> patch) {
  const Pack<u32, 32> row = load_own_row<false>(patch);
  TSM_UNROLL
  for (int k = 0; k < 32; k += 4)
    store(own_piece(patch, k / 4), {{row[k], row[k + 1], row[k + 2], row[k + 3]}});
}

// ldmatrix transposes pairs of rows, and a permutation of bytes parts them. Half of the lanes take their two
// pairs of k the other way round, and half their two rows, which spreads the lines over all banks.
TSM_FUNCTION void transpose_bytes(Shared<Untyped> patch) {
  constexpr int step_k = 16;
  constexpr int steps = patch_line_bytes / step_k;
  const u32 lane = lane_index();
  const u32 line = lane % 8;
  const u32 half = lane / 16 * 16;
  const u32 second = (lane / 8 ^ line / 4) % 2;

  const u32 k = line / 2 * 4 + second * 2 + line % 2;
  const Shared<Untyped> from = patch + Bytes{swizzled(k * patch_rows + half, patch_rows)};
  Pack<u32, 4> pairs[steps];
  TSM_UNROLL
  for (int step = 0; step < steps; ++step)
    pairs[step] = load_matrices<4, true>(from + Bytes{step_k * patch_rows} * step);
  sync_warp();

  const u32 one_row = 0x6420U ^ lane / 2 % 2 * 0x4444U ^ lane / 16 * 0x1111U;
  const u32 other_row = one_row ^ 0x1111U;
  const u32 to = patch.address + swizzled((half + 2 * line + second) * patch_line_bytes, patch_line_bytes);
  TSM_UNROLL
  for (u32 step = 0; step < steps; ++step) {
    const Pack<u32, 4>& own = pairs[step];
    store_matrices<false>({to ^ step * step_k}, permute_bytes(own[0], own[1], one_row),
                          permute_bytes(own[0], own[1], other_row), permute_bytes(own[2], own[3], one_row),
                          permute_bytes(own[2], own[3], other_row));
  }
}

template <class Tile, Axis RowAxis, class T, bool KMajor>
class DenseTransposed : public PatchesByTma<Tile, RowAxis, T, KMajor> {
  using Prepared = DenseByTma<Tile, RowAxis, T, true>;
  static_assert(Tile::depth * sizeof(T) == patch_line_bytes);

 public:
  static constexpr int patches = KMajor ? 0 : Prepared::rows / patch_rows;

  static TSM_FUNCTION void prepare(const OperandStage& stage, int patch) {
    const Shared<Untyped> own = stage.values + Bytes{patch_bytes} * patch;
    sizeof(T) == 1 ? transpose_bytes(own) : transpose_words(own);
  }

  static TSM_FUNCTION WgmmaDescriptor describe(Shared<Untyped> values) { return Prepared::describe(values); }
  static TSM_FUNCTION constexpr Bytes offset(int row, int k) { return Prepared::offset(row, k); }
};

}  // namespace tsm
