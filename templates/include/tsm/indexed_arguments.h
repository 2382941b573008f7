// What the runtime passes to a kernel whose rows, columns, K and batch each run over several indices of a
// tensor. Like arguments.h, this is part of the library format.
#pragma once

#include "tsm/arguments.h"

namespace tsm {

// One dimension of a product: a number whose digits are indices, each with its own stride.
class Digits {
 public:
  static constexpr int most = 6;

  Digits() = default;

  // The fastest first.
  TSM_FUNCTION constexpr Digits(const i64* extents, const i64* strides, int count)
      : count_(count), weights_{}, steps_{} {
    u32 weight = 1;
    for (int i = 0; i < most; ++i) {
      if (i > 0) weights_[i - 1] = Divisor(weight);
      if (i >= count) continue;
      steps_[i] = static_cast<u32>(strides[i] - (i > 0 ? strides[i - 1] * extents[i - 1] : 0));
      weight *= static_cast<u32>(extents[i]);
    }
  }

  // In elements. Each term adds what the carries into a digit change, so none waits for another.
  TSM_FUNCTION int offset_of(u32 number) const {
    u32 offset = number * steps_[0];
    TSM_UNROLL
    for (int i = 1; i < most; ++i) {
      if (i % 2 != 0 && i >= count_) break;
      offset += number / weights_[i - 1] * steps_[i];
    }
    return static_cast<int>(offset);
  }

 private:
  int count_;
  Divisor weights_[most - 1];
  u32 steps_[most];
};

// A tensor as a batch of matrices. All its elements lie within 2^31 of `origin`.
struct IndexedMatrix {
  Global<Untyped> origin;
  Digits rows;
  Digits columns;  // K, in an operand
  Digits batches;
  int piece_bytes;  // so many lie together and aligned along the fast side; 0 if TMA brings the operand
};

struct IndexedProduct : Product {
  IndexedMatrix indexed_left;
  IndexedMatrix indexed_right;
  IndexedMatrix indexed_d;  // C has its strides

  // The rows' first digit is a power of two of A's fastest index, and their second is D's. This is the first
  // one's logarithm, or 0 if the rows are in D's order.
  int lead_bits;
};

}  // namespace tsm
