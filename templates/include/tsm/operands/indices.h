#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/arguments.h"

namespace tsm {

// One of 64 bits saturates, so that a bad index stays one.
TSM_FUNCTION int index_at(const Indices& indices, i64 position) {
  if (!indices.is_wide) return load(indices.data.as<i32>() + Elements{position});
  const i64 index = load(indices.data.as<i64>() + Elements{position});
  return static_cast<int>(greater<i64>(-1, lesser<i64>(index, 0x7FFFFFFF)));
}

}  // namespace tsm
