// The operands of a bf16x6 kernel. The left one stays in its stage as it lands, and the consumers split their
// own fragments. The right one is split in its stage.
#pragma once

#include "tsm/operands/bf16_terms.h"
#include "tsm/operands/patch.h"

namespace tsm {

template <class Tile, Axis RowAxis, class T, bool KMajor>
class SplitByLanes : public PatchesByTma<Tile, RowAxis, T, KMajor> {
  static_assert(is_same<T, f32> && Tile::depth * sizeof(T) == patch_line_bytes);

 public:
  static constexpr int patches = 0;

  // Any order of K gives the same product. This is the k that stands at `place` for wgmma, so that no load
  // has a bank conflict.
  static TSM_FUNCTION constexpr int k_at(int place) {
    return KMajor ? place % 8 / 2 * 8 + place / 8 * 2 + place % 2 : place;
  }

  // Where a lane that has `row` starts.
  static TSM_FUNCTION u32 place_of(int row) { return at(row, k_at(lane_index() % 4 * 2)); }

  // The lane's pairs of values, in the order of its fragments' registers.
  static TSM_FUNCTION Pack<u32, 16> own_values(Shared<Untyped> stage, u32 place) {
    constexpr int length = KMajor ? 4 : 1;
    constexpr u32 mixed = 0x70;  // the bits that the swizzle sets
    Pack<u32, 16> values;
    TSM_UNROLL
    for (int first = 0; first < 16; first += length) {
      const int half = first / 8;
      const u32 further = at(8 * half, k_at(first % 8 / 2 * 8 + first % 2));
      const auto run =
          load(Shared<Pack<u32, length>>{stage.address + (place ^ (further & mixed)) + (further & ~mixed)});
      TSM_UNROLL
      for (int i = 0; i < length; ++i) values[(first % 8 + i) / 2 * 4 + 2 * half + (first + i) % 2] = run[i];
    }
    return values;
  }

 private:
  static TSM_FUNCTION constexpr u32 at(int row, int k) {
    return swizzled(static_cast<u32>(SplitByLanes::offset(row, k).value), patch_line_bytes);
  }
};

// A row's line gets 32 high terms and 32 middle ones, and its line of the stage's metadata the low ones. K is
// in the order of `Left`.
//
// A line with an extreme value keeps the values' bits instead, in two halves. Its low terms are NaN, and so
// are all sums that it enters.
template <class Tile, Axis RowAxis, class T, bool KMajor, class Left>
class SplitInStage : public PatchesByTma<Tile, RowAxis, T, KMajor> {
  static constexpr int term_bytes = patch_line_bytes / 2;  // of a row
  static constexpr u32 unsplit = ~0U;

 public:
  static constexpr int metadata_bytes = Tile::size(RowAxis) * term_bytes;
  static constexpr int patches = Tile::size(RowAxis) / patch_rows;

  static TSM_FUNCTION void prepare(const OperandStage& stage, int patch) {
    const OperandStage own{stage.values + Bytes{patch_bytes} * patch,
                           stage.metadata + Bytes{patch_bytes / 2} * patch};
    const Pack<u32, 32> row = load_own_row<KMajor>(own.values);
    if (are_moderate(row)) {
      rewrite(own, row, [](u32 first, u32 second) { return PairTerms::of(first, second); });
    } else {
      rewrite(own, row, [](u32 first, u32 second) {
        return PairTerms{
            {permute_bytes(first, second, 0x7632), permute_bytes(first, second, 0x5410), unsplit}};
      });
    }
  }

  static TSM_FUNCTION WgmmaDescriptor describe(const OperandStage& stage, Term term, int place) {
    const WgmmaDescriptor first = term == low_term ? describe_slabs<term_bytes>(stage.metadata, {})
                                                   : describe_slabs<patch_line_bytes>(stage.values, {});
    return first + Bytes{2 * place + (term == middle_term ? term_bytes : 0)};
  }

  // The values at an even place and after it, from a stage that is prepared.
  static TSM_FUNCTION Pack<f64, 2> pair(const OperandStage& stage, int row, int place) {
    const auto word = [](Shared<Untyped> first, int offset, int line_bytes) {
      return load((first + Bytes{swizzled(offset, line_bytes)}).as<u32>());
    };
    const u32 high = word(stage.values, row * patch_line_bytes + 2 * place, patch_line_bytes);
    const u32 middle = word(stage.values, row * patch_line_bytes + term_bytes + 2 * place, patch_line_bytes);
    const u32 low = word(stage.metadata, row * term_bytes + 2 * place, term_bytes);
    const auto value = [&](auto term_of, u32 halves) {
      return low != unsplit ? term_of(high) + (term_of(middle) + term_of(low))
                            : same_bits<f32>(permute_bytes(middle, high, halves));
    };
    return {{value([](u32 terms) { return PairTerms::first_of(terms); }, 0x5410),
             value([](u32 terms) { return PairTerms::second_of(terms); }, 0x7632)}};
  }

 private:
  template <class TermsOf>
  static TSM_FUNCTION void rewrite(const OperandStage& patch, const Pack<u32, 32>& row, TermsOf terms_of) {
    TSM_UNROLL
    for (int piece = 0; piece < 4; ++piece) {
      Pack<u32, 4> pieces[term_count];
      TSM_UNROLL
      for (int i = 0; i < 4; ++i) {
        const int k = Left::k_at(8 * piece + 2 * i);
        const PairTerms terms = terms_of(row[k], row[k + 1]);
        TSM_UNROLL
        for (int term = 0; term < term_count; ++term) pieces[term][i] = terms.words[term];
      }
      store(own_piece(patch.values, piece), pieces[high_term]);
      store(own_piece(patch.values, 4 + piece), pieces[middle_term]);
      store(own_piece<term_bytes>(patch.metadata, piece), pieces[low_term]);
    }
  }
};

}  // namespace tsm
