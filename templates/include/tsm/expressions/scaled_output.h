// What may follow an expression on the way to D: amax, and then D's scale.
#pragma once

#include "tsm/epilogue/general.h"

namespace tsm {

// Unless it `MayApply`, it is no code at all.
template <bool MayApply>
class ScaledOutput {
 public:
  TSM_FUNCTION explicit ScaledOutput(const Epilogue& epilogue)
      : epilogue_(epilogue), scale_(MayApply && epilogue.scale_d ? load(epilogue.scale_d) : 1.0F) {}

  // `is_inside(i)` says whether D has that element.
  template <class Real, int Count, class IsInside>
  TSM_FUNCTION void apply(Pack<Real, Count>& values, IsInside is_inside) {
    if (!MayApply || (!epilogue_.amax && !epilogue_.scale_d)) return;
    TSM_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (is_inside(i)) peak_ = greater(peak_, magnitude_bits(values[i]));
      values[i] *= scale_;
    }
  }

  // By the whole warp, after its last values.
  TSM_FUNCTION void close() const {
    if (MayApply) publish_peak(epilogue_, peak_);
  }

 private:
  const Epilogue& epilogue_;
  f32 scale_;
  u32 peak_ = 0;
};

}  // namespace tsm
