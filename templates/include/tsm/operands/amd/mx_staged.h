// An MX operand's part of a stage: its lines of codes, and then the stored units of their scales.
#pragma once

#include "tsm/formats/mx.h"
#include "tsm/operands/amd/staged.h"
#ifdef __HIP__
#include "tsm/arch/hip/mx.h"
#else
#include "tsm/arch/host/mx.h"
#endif

namespace tsm {

// What the instruction takes of an operand. A lane's fragment is its codes, and then a word of scales.
template <quantised::Codes OwnCodes>
struct Mx {
  static TSM_FUNCTION constexpr quantised::Layout layout() { return quantised::mx_layout(OwnCodes); }
  static constexpr int bits = bits_of(OwnCodes);
};

template <quantised::Codes OwnCodes>
TSM_FUNCTION constexpr int fragment_words(Mx<OwnCodes> /*tag*/, int run) {
  return run * bits_of(OwnCodes) / 32 + 1;
}

template <class Stage>
struct StagedScales {
  static constexpr int unit_bytes = Stage::Element::layout().unit_bytes();
  static constexpr int start = Stage::lines().bytes(Stage::rows);
  static constexpr int bytes = Stage::bytes - start;
};

}  // namespace tsm
