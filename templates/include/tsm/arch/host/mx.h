// Host twins of tsm/arch/hip/mx.h, and of the block-scaled matrix instructions, 16 x 16 x 128. Their layouts
// are those on which AMD's Composable Kernel and rocjitsu agree.
#pragma once

#include "tsm/arch/host/matrix_shapes.h"
#include "tsm/operands/quantised_values.h"

namespace tsm {

inline u32 select_bits(u32 mask, u32 chosen, u32 others) { return (chosen & mask) | (others & ~mask); }

namespace host {

// One operand of all lanes. `fragment(lane)` has a lane's codes, and then a word of scales.
template <MatrixUnit Unit, quantised::Codes OwnCodes>
struct MxFactors {
  static constexpr int lanes = Unit == MatrixUnit::cdna ? 64 : 32;
  static constexpr int bits = bits_of(OwnCodes);
  static constexpr int chunk = 128 / bits;  // the lanes of a row take turns at so many k
  static constexpr int scale_word = 16 * 128 * bits / 32 / lanes;

  template <class Fragment>
  explicit MxFactors(const Fragment& fragment) {
    for (int row = 0; row < 16; ++row) {
      for (int k = 0; k < 128; ++k) {
        const int bit = (k / chunk / (lanes / 16) * chunk + k % chunk) * bits;
        const u32 word = fragment(k / chunk % (lanes / 16) * 16 + row)[bit / 32];
        values[row][k] = value_of(OwnCodes, word >> bit % 32 & ((1 << bits) - 1), 0);
      }
      for (int block = 0; block < 4; ++block) {
        const u32 word = Unit == MatrixUnit::cdna ? fragment(16 * block + row)[scale_word]
                                                  : fragment(row)[scale_word] >> 8 * block;
        scales[row][block] = value_of(quantised::Scale::e8m0, word & 0xFF);
      }
    }
  }

  f32 values[16][128];
  f64 scales[16][4];
};

template <MatrixUnit Unit, quantised::Codes Left, quantised::Codes Right, int Count, class A, class B>
void multiply_mx(Pack<f32, Count>& sums, const A& a, const B& b) {
  struct Lane {
    f32* sums;
    const u32* a;
    const u32* b;
  } own{sums.items, a.items, b.items};
  machine->gather_warp("a matrix instruction in warp", &own, [](void* const* lanes, int count) {
    constexpr MatrixShape shape{Unit, 1, 128, false};
    if (count != shape.lanes()) machine->fault("a matrix instruction needs a whole warp of its own width");
    const MxFactors<Unit, Left> left([&](int lane) { return static_cast<Lane*>(lanes[lane])->a; });
    const MxFactors<Unit, Right> right([&](int lane) { return static_cast<Lane*>(lanes[lane])->b; });
    for (int lane = 0; lane < count; ++lane) {
      for (int i = 0; i < Count; ++i) {
        const auto [row, column] = shape.d(lane, i);
        f64 total = 0;
        for (int block = 0; block < 4; ++block) {
          f64 sum = 0;
          for (int k = 32 * block; k < 32 * block + 32; ++k)
            sum += left.values[row][k] * right.values[column][k];
          total += sum * left.scales[row][block] * right.scales[column][block];
        }
        static_cast<Lane*>(lanes[lane])->sums[i] += static_cast<f32>(total);
      }
    }
  });
}

}  // namespace host
}  // namespace tsm
