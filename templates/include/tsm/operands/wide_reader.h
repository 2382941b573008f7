// From a stage that TMA has filled with f32, f64 or complex values, to the lanes of the f64 instruction.
//
// Any order of K and of the rows gives the same product. So a lane takes two neighbouring k, and `RowRun`
// neighbouring rows, and its rows lie where the swizzle spares its loads a bank conflict.
#pragma once

#include "tsm/operands/dense_tma.h"

namespace tsm {

template <class Operand, int RowRun>
class WideReader {
  using T = typename Operand::Element;

 public:
  static constexpr int step_k = 8;
  static constexpr int row_run = RowRun;

  // The first row of the lanes whose number over 4 is `quad`.
  static TSM_FUNCTION int row_of(int quad) {
    if (!Operand::k_major || sizeof(T) == 16 || (sizeof(T) == 4 && RowRun == 2)) return RowRun * quad;
    if (sizeof(T) == 4) return quad % 4 * 2 + quad / 4;
    return quad % 2 * 4 + (RowRun == 1 ? quad / 2 : quad / 2 % 2 * 2 + quad / 4 * 8);
  }

  // The warp's part starts at `first_row`, and its size is a power of two.
  TSM_FUNCTION explicit WideReader(int first_row)
      : own_(offset(first_row + row_of(lane_index() / 4), lane_index() % 4 * 2)) {}

  // The lane's values, k after k, from a constant `row` and `k` further on.
  TSM_FUNCTION Pack<T, 2 * RowRun> values(Shared<Untyped> stage, int row, int k) const {
    using Line = Pack<T, Operand::k_major ? 2 : RowRun>;
    constexpr int length = sizeof(T) == 16 ? 1 : sizeof(Line) / sizeof(T);
    Pack<T, 2 * RowRun> found;
    TSM_UNROLL
    for (int first = 0; first < 2 * RowRun; first += length) {
      const int r = Operand::k_major ? first / 2 : 0;
      const int s = Operand::k_major ? first % 2 : first / RowRun;
      const Pack<T, length> run = load(at(stage, row + r, k + s).template as<Pack<T, length>>());
      TSM_UNROLL
      for (int i = 0; i < length; ++i) found[Operand::k_major ? (s + i) * RowRun + r : first + i] = run[i];
    }
    return found;
  }

 private:
  static TSM_FUNCTION constexpr u32 offset(int row, int k) {
    return swizzled(static_cast<u32>(Operand::offset(row, k).value), Operand::line_bytes);
  }

  // The two offsets share only bits that the swizzle sets, so most of the constant goes into the load.
  TSM_FUNCTION Shared<Untyped> at(Shared<Untyped> stage, int row, int k) const {
    constexpr u32 mixed = 0x70;
    const u32 further = offset(row, k);
    return {((stage.address + own_) ^ (further & mixed)) + (further & ~mixed)};
  }

  u32 own_;
};

}  // namespace tsm
