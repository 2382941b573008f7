#pragma once

#include "runtime/model/kernel.hpp"
#include "runtime/model/request.hpp"

namespace tilesmith {

// All that the cost model asks of a call. No address is part of it, so that none changes a choice.
struct CallProfile {
  CallProfile() = default;
  CallProfile(const ProblemType& type, const Shape& sizes, int zero_tenths = usual_zero_tenths);
  explicit CallProfile(const GemmRequest& request);

  Shape shape;

  // 0 if a matrix's lines start on cache lines, and up to 1 the worse they straddle them.
  float a_skew = 0;
  float b_skew = 0;
  float d_skew = 0;

  // For each element.
  float a_bytes = 0;
  float b_bytes = 0;

  int line_alignment = 16;  // that the pitches of both A and B have, in bytes
  bool suits_wide_stores = true;
  bool quantises_d = false;
  Pattern pattern = Pattern::whole;
  EpilogueKind epilogue_kind = EpilogueKind::plain;
  EpilogueWork epilogue;

  bool needs_second_pass(const Tiling& tiling) const {
    return epilogue_kind == EpilogueKind::custom && tiling.is_general();
  }

  bool operator==(const CallProfile&) const = default;
};

}  // namespace tilesmith
