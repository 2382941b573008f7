// What AMD's GPUs with block-scaled matrix instructions have beside those.
#pragma once

#include "tsm/arch/hip/basic.h"

namespace tsm {

// The bits of `chosen` where `mask` has ones, and else those of `others`. Left to itself, clang takes three
// instructions.
TSM_FUNCTION u32 select_bits(u32 mask, u32 chosen, u32 others) {
  return __builtin_amdgcn_bitop3_b32(mask, chosen, others, 0xCA);
}

// A fragment without its scales. The builtins have room for 8-bit codes, and read only what the format needs.
template <int Words>
TSM_FUNCTION auto mx_registers(const Pack<u32, Words>& fragment) {
  Pack<u32, 16 * 128 / 4 / wave_size> codes{};
  TSM_UNROLL
  for (int i = 0; i + 1 < Words; ++i) codes[i] = fragment[i];
  return registers(codes);
}

}  // namespace tsm
