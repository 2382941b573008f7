// A dense operand of f32 that is split in its stage into three terms of bf16, whose sum is exact. A row's
// line then has 32 high terms and 32 middle ones, and its line of the stage's metadata has the low ones.
//
// Terms of extreme values, or their products, would leave the range of f32. A row's line with such a value
// keeps the values' bits instead, in two halves. Its low terms are NaN, and so are all sums that it enters.
#pragma once

#include "tsm/operands/patch.h"

namespace tsm {

enum class Term { high, middle, low };

template <class Tile, Axis RowAxis, class T, bool KMajor>
class DenseSplit : public PatchesByTma<Tile, RowAxis, T, KMajor> {
  static constexpr int term_bytes = patch_line_bytes / 2;  // of a row
  static_assert(is_same<T, f32> && Tile::depth * sizeof(T) == patch_line_bytes);

 public:
  static constexpr int metadata_bytes = Tile::size(RowAxis) * term_bytes;
  static constexpr int patches = Tile::size(RowAxis) / patch_rows;

  static TSM_FUNCTION void prepare(const OperandStage& stage, int patch) {
    const OperandStage own = from_row(stage, patch * patch_rows);
    const Pack<u32, 32> row = load_own_row<KMajor>(own.values);
    if (is_moderate(row)) {
      rewrite(own, row, [](u32 first, u32 second) { return split(first, second); });
    } else {
      rewrite(own, row, [](u32 first, u32 second) {
        return Terms{permute_bytes(first, second, 0x7632), permute_bytes(first, second, 0x5410), unsplit};
      });
    }
  }

  // For wgmma.
  static TSM_FUNCTION OperandStage from_row(const OperandStage& stage, int row) {
    return {stage.values + Bytes{patch_line_bytes} * row, stage.metadata + Bytes{term_bytes} * row};
  }
  static TSM_FUNCTION WgmmaDescriptor describe(const OperandStage& stage, Term term, int k) {
    const WgmmaDescriptor first = term == Term::low ? describe_slabs<term_bytes>(stage.metadata, {})
                                                    : describe_slabs<patch_line_bytes>(stage.values, {});
    return first + Bytes{2 * k + (term == Term::middle ? term_bytes : 0)};
  }

  // The values at an even k and after it, from a stage that is prepared.
  static TSM_FUNCTION Pack<f64, 2> pair(const OperandStage& stage, int row, int k) {
    const auto word = [](Shared<Untyped> first, int offset, int line_bytes) {
      return load((first + Bytes{swizzled(offset, line_bytes)}).as<u32>());
    };
    const u32 high = word(stage.values, row * patch_line_bytes + 2 * k, patch_line_bytes);
    const u32 middle = word(stage.values, row * patch_line_bytes + term_bytes + 2 * k, patch_line_bytes);
    const u32 low = word(stage.metadata, row * term_bytes + 2 * k, term_bytes);
    const bool is_split = low != unsplit;
    return {{is_split ? first_of(high) + (first_of(middle) + first_of(low))
                      : same_bits<f32>(permute_bytes(middle, high, 0x5410)),
             is_split ? second_of(high) + (second_of(middle) + second_of(low))
                      : same_bits<f32>(permute_bytes(middle, high, 0x7632))}};
  }

 private:
  // Of two values.
  struct Terms {
    u32 high;
    u32 middle;
    u32 low;
  };
  static constexpr u32 unsplit = ~0U;

  static TSM_FUNCTION f32 first_of(u32 terms) { return same_bits<f32>(terms << 16); }
  static TSM_FUNCTION f32 second_of(u32 terms) { return same_bits<f32>(terms & 0xFFFF0000U); }

  // Whether each is 0, or from 2^-60 to 2^60. Doubling drops the sign, and one less makes 0 the largest.
  static TSM_FUNCTION bool is_moderate(const Pack<u32, 32>& row) {
    u32 least = ~0U;
    u32 most = 0;
    TSM_UNROLL
    for (const u32 bits : row.items) {
      least = lesser(least, 2 * bits - 1);
      most = greater(most, 2 * bits);
    }
    return least >= ((127U - 60) << 24) - 1 && most <= (127U + 60) << 24;
  }

  static TSM_FUNCTION Terms split(u32 first_bits, u32 second_bits) {
    f32 first = same_bits<f32>(first_bits);
    f32 second = same_bits<f32>(second_bits);
    const auto take = [&] {
      const u32 terms = narrow_pair<bf16>(first, second);
      first -= first_of(terms);
      second -= second_of(terms);
      return terms;
    };
    return {take(), take(), take()};
  }

  template <class TermsOf>
  static TSM_FUNCTION void rewrite(const OperandStage& patch, const Pack<u32, 32>& row, TermsOf terms_of) {
    TSM_UNROLL
    for (int piece = 0; piece < 4; ++piece) {
      Terms terms[4];
      TSM_UNROLL
      for (int i = 0; i < 4; ++i) terms[i] = terms_of(row[8 * piece + 2 * i], row[8 * piece + 2 * i + 1]);
      const auto all = [&](u32 Terms::*term) {
        return Pack<u32, 4>{{terms[0].*term, terms[1].*term, terms[2].*term, terms[3].*term}};
      };
      store(own_piece(patch.values, piece), all(&Terms::high));
      store(own_piece(patch.values, 4 + piece), all(&Terms::middle));
      store(own_piece<term_bytes>(patch.metadata, piece), all(&Terms::low));
    }
  }
};

}  // namespace tsm
