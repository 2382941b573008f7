// f32 as three terms of bf16, whose sum is exact.
#pragma once

#include "tsm/arch/hardware.h"

namespace tsm {

enum Term { high_term, middle_term, low_term };
constexpr int term_count = 3;

// Of two values. Each word has one term of both.
struct PairTerms {
  u32 words[term_count];

  static TSM_FUNCTION f32 first_of(u32 word) { return same_bits<f32>(word << 16); }
  static TSM_FUNCTION f32 second_of(u32 word) { return same_bits<f32>(word & 0xFFFF0000U); }

  static TSM_FUNCTION PairTerms of(u32 first_bits, u32 second_bits) {
    f32 first = same_bits<f32>(first_bits);
    f32 second = same_bits<f32>(second_bits);
    PairTerms terms;
    TSM_UNROLL
    for (u32& word : terms.words) {
      word = narrow_pair<bf16>(first, second);
      first -= first_of(word);
      second -= second_of(word);
    }
    return terms;
  }
};

// Whether each is 0, or from 2^-60 to 2^60. The terms of other values, or their products, could leave the
// range of f32. Doubling drops the sign, and one less makes 0 the largest.
template <int Count>
TSM_FUNCTION bool are_moderate(const Pack<u32, Count>& values) {
  u32 least = ~0U;
  u32 most = 0;
  TSM_UNROLL
  for (const u32 bits : values.items) {
    least = lesser(least, 2 * bits - 1);
    most = greater(most, 2 * bits);
  }
  return least >= ((127U - 60) << 24) - 1 && most <= (127U + 60) << 24;
}

}  // namespace tsm
