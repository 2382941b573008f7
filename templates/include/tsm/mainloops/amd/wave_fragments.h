// One operand's registers for one step of a wave, made from what its reader has read.
#pragma once

#include "tsm/operands/amd/staged.h"
#include "tsm/operands/amd/widening.h"

namespace tsm {

template <class Element>
TSM_FUNCTION constexpr int fragment_words(Element /*tag*/, int run) {
  return run * sizeof(Element) / 4;
}

// The instruction takes `Run` values of `Element` from each lane. A complex operand has `Parts`: the real
// one, the imaginary one, and that negated.
template <class Stage, class Reader, class Element, int Run, int Parts>
struct WaveFragments {
  using T = typename Stage::Element;
  using Raw = typename Reader::Raw;
  static constexpr int instructions = Stage::instructions;
  static constexpr int words = fragment_words(Element{}, Run);
  static constexpr int share = words / Stage::Layout::repeats;  // of one instruction

  // A unit is a word, or a wider element. They come in the order of K, as the reads do.
  static constexpr int unit_words = greater<int>(sizeof(Element) / 4, 1);
  static constexpr int units = instructions * words / unit_words;

  TSM_FUNCTION void unpack(const Raw& raw, int number, [[maybe_unused]] bool is_conjugated) {
    const int instruction = number % instructions;
    const int unit = number / instructions;
    if constexpr (Run != Stage::run) {
      if (unit + 1 == words) indices[instruction] = Reader::index(raw, instruction);
    }
    repeat<Parts * unit_words>([&](int i) TSM_INLINED {
      const int part = i / unit_words;
      const int word = unit * unit_words + i % unit_words;
      const bool is_negated = part > 0 && is_conjugated == (part == 1);
      const u32 sign = is_negated && i % unit_words == unit_words - 1 ? 1U << 31 : 0;
      items[instruction][part][word / share][word % share] = word_of(raw, instruction, word, part > 0) ^ sign;
    });
  }

  Pack<u32, share> items[instructions][Parts][Stage::Layout::repeats];
  u32 indices[instructions];  // of a 2:4 instruction

 private:
  static TSM_FUNCTION u32 word_of(const Raw& raw, int instruction, int word,
                                  [[maybe_unused]] bool is_imaginary) {
    if constexpr (is_complex<T>) {
      const int element = word / unit_words;
      return Reader::word(raw, instruction, word + (element + (is_imaginary ? 1 : 0)) * unit_words);
    } else if constexpr (sizeof(T) < sizeof(Element)) {
      static_assert(is_fp8(type_of<T>()) && is_same<Element, f16>);
      return widen_pair<T>(Reader::word(raw, instruction, word / 2) >> 16 * (word % 2));
    } else {
      return Reader::word(raw, instruction, word);
    }
  }
};

}  // namespace tsm
