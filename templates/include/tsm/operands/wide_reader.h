// From a stage that TMA has filled with f32, f64 or complex values, to the lanes of the f64 instruction.
//
// Any order of K and of the rows gives the same product. So a lane takes `RowRun` neighbouring rows, and they
// lie where the swizzle spares its loads a bank conflict. Its two k of a step are `KApart` apart, 1 or 4.
//
// Each value is loaded straight into its place among an instruction's registers: ptxas repeats a copy for
// every instruction that reads it, and those delay the tensor cores.
#pragma once

#include "tsm/operands/dense_tma.h"

namespace tsm {

template <class Operand, int RowRun, int KApart>
class WideReader {
  using T = typename Operand::Element;

 public:
  // Odd lanes get the parts of c64 the other way round, or each load would use only half of the banks.
  static TSM_FUNCTION bool swaps_parts() { return sizeof(T) == 16 && lane_index() % 2 != 0; }

  // The first row of the lanes whose number over 4 is `quad`.
  static TSM_FUNCTION int row_of(int quad) {
    if (!Operand::k_major || sizeof(T) == 16) return RowRun * quad;
    if (sizeof(T) == 4 || KApart == 4) return RowRun == 2 ? 2 * quad : quad % 4 * 2 + quad / 4;
    return quad % 2 * 4 + (RowRun == 1 ? quad / 2 : quad / 2 % 2 * 2 + quad / 4 * 8);
  }

  // The warp's part starts at `first_row`, and its size is a power of two.
  TSM_FUNCTION explicit WideReader(int first_row)
      : own_(opaque(static_cast<int>(
            offset(first_row + row_of(lane_index() / 4), lane_index() % 4 * (KApart == 1 ? 2 : 1)) +
            (swaps_parts() ? 8 : 0)))) {}

  // The lane's values, k after k, from a constant `row` and `k` further on.
  TSM_FUNCTION Pack<T, 2 * RowRun> values(Shared<Untyped> stage, int row, int k) const {
    constexpr int length = sizeof(T) == 16 ? 1 : !Operand::k_major ? RowRun : KApart == 1 ? 2 : 1;
    Pack<T, 2 * RowRun> found;
    TSM_UNROLL
    for (int first = 0; first < 2 * RowRun; first += length) {
      const int r = Operand::k_major ? first / 2 : 0;
      const int s = Operand::k_major ? first % 2 : first / RowRun;
      const Pack<T, length> run = load_run<length>(stage, offset(row + r, k + s * KApart));
      TSM_UNROLL
      for (int i = 0; i < length; ++i) found[Operand::k_major ? (s + i) * RowRun + r : first + i] = run[i];
    }
    return found;
  }

 private:
  static TSM_FUNCTION constexpr u32 offset(int row, int k) {
    return swizzled(static_cast<u32>(Operand::offset(row, k).value), Operand::line_bytes);
  }

  // The two offsets share only bits that the swizzle sets, so most of the constant goes into the load. The
  // parts of c64 get a register each, or their loads would be joined.
  template <class Value>
  TSM_FUNCTION Value load_at(Shared<Untyped> stage, u32 further) const {
    constexpr u32 mixed = sizeof(T) == 16 ? 0x78 : 0x70;
    return load(Shared<Value>{((stage.address + own_) ^ (further & mixed)) + (further & ~mixed)});
  }

  template <int Length>
  TSM_FUNCTION Pack<T, Length> load_run(Shared<Untyped> stage, u32 further) const {
    if constexpr (sizeof(T) == 16) {
      return {{{load_at<f64>(stage, further), load_at<f64>(stage, further + 8)}}};
    } else {
      return load_at<Pack<T, Length>>(stage, further);
    }
  }

  u32 own_;
};

}  // namespace tsm
