#pragma once

#include "tsm/base.h"

namespace tsm::oracle {

TSM_FUNCTION u64 scramble(u64 x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9UL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBUL;
  return x ^ (x >> 31);
}

}  // namespace tsm::oracle
