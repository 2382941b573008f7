// Turns one thread's codes of a band into the fragments of a matrix instruction. Each value is
// (code - zero) * scale, computed in f32 and rounded to the type that is multiplied. Where the scale fits
// that type, pairs of values get the same bits from its own arithmetic.
#pragma once

#include "tsm/arch/pairs.h"
#include "tsm/operands/dense_tma.h"
#include "tsm/operands/quantised_values.h"

namespace tsm {

// `Side` is the operand, as QuantisedByBulkCopy has it. Below, `r` picks one of the thread's two rows.
template <class Side>
class CodeDecoder {
  using T = typename Side::Element;
  using Codes = quantised::Codes;
  using Scale = quantised::Scale;
  static TSM_FUNCTION constexpr quantised::Layout layout() { return Side::Coding::get(); }

 public:
  static constexpr int chunk_k = 32;

  // Sums are to be multiplied by this. Where the scales have room, they take the most of e2m1's 2^126.
  static constexpr f32 sum_factor =
      layout().codes == Codes::e2m1 && layout().scale == Scale::e4m3 && is_same<T, bf16> ? 256 : 1;

  // Where in a stage a thread reads, for its first band. It is kept in registers, and not worked out again.
  struct Place {
    // `row` is the first of the warp's 16.
    TSM_FUNCTION explicit Place(int row) {
      const int lane = lane_index();
      const int unit = static_cast<int>(Side::units(row).value);
      codes = opaque(has_nibbles ? row * Side::line_bytes + 16 * lane
                                 : (row + lane % 16) * Side::line_bytes +
                                       layout().word_offset(lane % 8, lane / 16 * 16));
      scales = opaque(unit + layout().scale_offset(lane / 4, 0));
      zeros = layout().has_zeros ? opaque(unit + layout().zero_offset(lane / 4, 0)) : 0;
    }

    int codes;
    int scales;
    int zeros;
  };

  TSM_FUNCTION void load_from(OperandStage stage, Place place, int band) {
    const Shared<Untyped> units = stage.metadata + Side::units(band * band_rows);
    scales_ = load((units + Bytes{place.scales}).template as<decltype(scales_)>());
    if constexpr (layout().has_zeros)
      zeros_ = load((units + Bytes{place.zeros}).template as<decltype(zeros_)>());
    line_ = stage.values + Side::offset(band * band_rows, 0) + Bytes{place.codes};
    if constexpr (has_nibbles) {
      TSM_UNROLL
      for (int r = 0; r < 2; ++r)
        words_[r] = load((line_ + Side::offset(8 * r, 0)).template as<Pack<u32, 4>>());
    }
  }

  // The two steps of 16 k.
  TSM_FUNCTION void decode(int chunk, Pack<u32, 4>& first, Pack<u32, 4>& second) const {
    Pack<u32, 4> bytes{};  // by step, and then by row
    if constexpr (!has_nibbles) bytes = load_matrices<4, false>({line_.address ^ chunk * chunk_k});
    TSM_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int r = i % 2;
      const int k = chunk * chunk_k + i / 2 * 8;
      const int index = layout().scale_index(8 * r, k / layout().group_k);
      const u32 word = has_nibbles ? words_[r][chunk] : bytes[i / 4 * 2 + r];
      (i < 4 ? first : second)[i % 4] = scaled(exact_pair(word, layout().pair_of(k), index), index);
    }
  }

 private:
  static constexpr Codes codes = layout().codes;
  static constexpr Scale scale = layout().scale;
  static constexpr bool has_nibbles = bits_of(codes) == 4;
  static constexpr int own_scales = layout().is_by_band ? 1 : 2 * layout().groups();

  // A type that holds every code's value, and is the quickest to reach.
  using Exact = Choose<is_integer(codes), T, Choose<codes == Codes::e2m1, bf16, f16>>;

  // Values that one load brings, and that stay packed until they are used.
  template <int Size>
  struct Packed {
    Pack<Choose<(own_scales * Size < 4), u16, u32>, ceil_div(own_scales* Size, 4)> words;

    TSM_FUNCTION u32 operator[](int index) const {
      return words[index * Size / 4] >> index * Size % 4 * 8 & (~0U >> (32 - 8 * Size));
    }
  };

  TSM_FUNCTION u32 exact_pair(u32 word, int pair, int index) const {
    if constexpr (is_integer(codes)) {
      // An integer in the low bits of this power of two is added to it.
      constexpr u32 offset = is_same<Exact, f16> ? 0x64006400 : 0x43004300;
      const u32 zero = layout().has_zeros ? zeros_[index] : middle_of(codes);
      if constexpr (!has_nibbles && is_same<Exact, bf16>) {
        // bf16 takes only 7 bits so. The top one makes 128 or 256 of what is subtracted.
        const u32 bytes = word >> 8 * pair;
        const u32 centred = subtract_pairs<bf16>(mask_and_set(bytes, 0x007F007F, offset),
                                                 flip_and_set(bytes, 0x00800080, offset));
        const auto shift = static_cast<f32>(static_cast<int>(zero) - 128);
        return layout().has_zeros ? subtract_pairs<bf16>(centred, narrow_pair<bf16>(shift, shift)) : centred;
      } else {
        const u32 shifted = has_nibbles ? mask_and_set(word >> 4 * pair, 0x000F000F, offset)
                                        : permute_bytes(word, offset, pair == 0 ? 0x5250 : 0x5351);
        return subtract_pairs<Exact>(shifted, zero * 0x10001 + offset);
      }
    } else if constexpr (codes == Codes::e2m1) {
      // The bits land in bf16's lowest exponents, 2^126 too low.
      const u32 low = pair < 3 ? word << 3 * pair & 0x81C081C0
                               : mask_and_set(word << 1, 0x80008000,
                                              mask_and_set(word >> 5, 0x01000100, word >> 4 & 0x00C000C0));
      return sum_factor != 1 ? low : multiply_pairs<bf16>(low, 0x7E807E80);
    } else if constexpr (codes == Codes::e4m3) {
      return widen_e4m3_pair(static_cast<u16>(word >> 16 * pair));
    } else {
      return permute_bytes(word, 0, pair == 0 ? 0x1404 : 0x3424);
    }
  }

  TSM_FUNCTION u32 scaled(u32 pair, int index) const {
    if constexpr (is_scaled_in_pairs(layout(), type_of<T>())) {
      return multiply_pairs<T>(pair, twice(scale_pair(index / 2), index % 2));
    } else {
      const f32 factor = value_of(scale, scales_[index]);
      return narrow_pair<T>(widen_half<Exact>(pair, 0) * factor, widen_half<Exact>(pair, 1) * factor);
    }
  }

  // A group's scales for both rows, as T.
  TSM_FUNCTION u32 scale_pair(int group) const {
    if constexpr (bytes_of(scale) == 2) {
      return scales_.words[group];
    } else if constexpr (scale == Scale::e8m0) {
      const u32 powers = permute_bytes(scales_.words[group / 2], 0, group % 2 == 0 ? 0x4140 : 0x4342) << 7;
      // 0 stands for 2^-127, and infinity times 0 gives the NaN that 255 stands for.
      return multiply_add_bf16_pairs(powers, 0, greater_bf16_pair(powers, 0x00400040));
    } else {
      const u32 pair = widen_e4m3_pair(static_cast<u16>(scales_.words[group / 2] >> group % 2 * 16));
      const u32 scales =
          is_same<T, f16> ? pair : narrow_pair<T>(widen_half<f16>(pair, 0), widen_half<f16>(pair, 1));
      return sum_factor != 1 ? multiply_pairs<bf16>(scales, 0x7A807A80) : scales;  // 2^118
    }
  }

  Packed<bytes_of(scale)> scales_;
  Packed<1> zeros_;
  Pack<u32, 4> words_[2];
  Shared<Untyped> line_;
};

}  // namespace tsm
