// Polynomials by Horner's rule.
#pragma once

#include "tsm/base.h"

namespace tsm {

// The constant term comes first.
template <class Real, class... Higher>
TSM_FUNCTION Real polynomial([[maybe_unused]] Real x, Real lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return lowest;
  } else {
    return polynomial(x, higher...) * x + lowest;
  }
}

}  // namespace tsm
