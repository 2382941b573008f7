// A compressed A is stored in bands, so the rows of its two halves cannot come to a stage in turns. For an
// epilogue that gates the halves, their bands do.
#pragma once

#include "tsm/base.h"

namespace tsm {

// Which of the matrix's `bands` comes n-th. Past the end, the last pair stands in.
TSM_FUNCTION constexpr u32 paired_band(u32 nth, u32 bands) {
  return lesser(nth / 2, bands / 2 - 1) + nth % 2 * (bands / 2);
}

}  // namespace tsm
