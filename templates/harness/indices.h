// A tensor as a batch of matrices. Each element is found from its own coordinates, as Tensile defines them.
#pragma once

#include "view.h"

namespace tsm::oracle {

struct IndexedTensor {
  // The coordinate is a digit of the row, the column or the batch.
  struct Axis {
    i64 extent;
    i64 stride;
    i64 weight;
    int part;  // 0, 1 or 2, in that order
    bool is_mirrored;
  };
  struct Pad {
    int free;
    int summed;
    i64 start;
    i64 end;
  };

  void* data;
  int axis_count;
  int pad_count;
  Axis axes[12];
  Pad pads[4];

  static TSM_FUNCTION i64 offset_along(const Axis& axis, Position p) {
    const i64 x = (axis.part == 0 ? p.row : axis.part == 1 ? p.column : p.batch) / axis.weight % axis.extent;
    return (axis.is_mirrored ? axis.extent - 1 - x : x) * axis.stride;
  }

  // Negative for padding.
  TSM_FUNCTION i64 offset(Position p) const {
    i64 sum = 0;
    for (int i = 0; i < axis_count; ++i) sum += offset_along(axes[i], p);
    for (int i = 0; i < pad_count; ++i) {
      const Axis& free = axes[pads[i].free];
      const Axis& summed = axes[pads[i].summed];
      const i64 place = offset_along(free, p) + offset_along(summed, p);
      if (place < pads[i].start ||
          place >= free.extent * free.stride + (summed.extent - 1) * summed.stride - pads[i].end)
        return -1;
      sum -= pads[i].start;
    }
    return sum;
  }
};

// Moves the bytes of each element between a tensor and its matrices.
struct Unfold {
  enum class Way : int { read, write, take };  // the last leaves `left_behind` in the tensor

  IndexedTensor tensor;
  View matrices;
  Way way;
  u8 left_behind;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const Position p = matrices.position(index);
    const i64 offset = tensor.offset(p);
    const int size = bytes_of(matrices.type);
    for (int byte = 0; byte < size; ++byte) {
      u8& unfolded = static_cast<u8*>(matrices.data)[matrices.offset(p) * size + byte];
      if (offset < 0) {
        unfolded = 0;
        continue;
      }
      u8& stored = static_cast<u8*>(tensor.data)[offset * size + byte];
      if (way == Way::write) stored = unfolded;
      if (way != Way::write) unfolded = stored;
      if (way == Way::take) stored = left_behind;
    }
    return 0;
  }
};

}  // namespace tsm::oracle
