#pragma once

#include "tsm/epilogue/runs.h"

namespace tsm {

// A thread's elements of D, for LeafBits: one run in each of `Lines` neighbouring columns.
template <int Lines>
struct RunPlaces {
  static constexpr bool is_in_runs = true;
  static constexpr bool is_gated = true;  // or may be
  static constexpr int count = Lines * run_length;
  static TSM_FUNCTION constexpr int offset_m(int i) { return i % run_length; }
  static TSM_FUNCTION constexpr int offset_n(int i) { return i / run_length; }
  static TSM_FUNCTION constexpr int first_in_row(int i) { return offset_m(i); }
  static TSM_FUNCTION constexpr int first_in_column(int i) { return i - offset_m(i); }
};

}  // namespace tsm
