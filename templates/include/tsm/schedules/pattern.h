// Which part of a product is computed.
#pragma once

#include "tsm/base.h"

namespace tsm {

// It has the values of tsm_pattern. A staircase is an operand that is triangular by blocks: a row of its
// n-th step has the k up to the end of the n-th block if it rises, and from that block's start if it falls.
enum class Pattern : u8 { whole, lower_d, upper_d, rising_a, falling_a, rising_b, falling_b };

constexpr int stair_step = 128;

TSM_FUNCTION constexpr bool is_triangle(Pattern pattern) {
  return pattern == Pattern::lower_d || pattern == Pattern::upper_d;
}
TSM_FUNCTION constexpr bool is_staircase(Pattern pattern) { return pattern >= Pattern::rising_a; }
TSM_FUNCTION constexpr bool has_stairs_in_a(Pattern pattern) {
  return pattern == Pattern::rising_a || pattern == Pattern::falling_a;
}
TSM_FUNCTION constexpr bool rises(Pattern pattern) {
  return pattern == Pattern::rising_a || pattern == Pattern::rising_b;
}

}  // namespace tsm
