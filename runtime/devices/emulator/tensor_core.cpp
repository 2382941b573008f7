#include "runtime/devices/emulator/tensor_core.hpp"

#include <fmt/core.h>

#include <cstring>
#include <memory>
#include <tuple>

#include "tsm/float_bits.h"

namespace tilesmith::emulator {
namespace {

using tsm::host::Wgmma;

constexpr int rows = 64;
constexpr int most_columns = 256;
constexpr int stored_k = 16;  // of the left operand, dense or not
constexpr int most_k = 32;

using Sums = std::array<std::array<float, most_columns + 16>, rows>;
// Padded, so that a walk along K does not land in one set of the host's cache.
template <int Rows>
using ByK = std::array<std::array<float, Rows + 16>, most_k>;
using Depths = std::array<std::array<int, stored_k>, rows>;  // the logical k of each stored left value

const float* widening_table(tsm::ElementType type) {
  static const auto tables = [] {
    std::array<std::vector<float>, 2> both;
    for (u32 bits = 0; bits <= 0xFFFF; ++bits) {
      both[0].push_back(tsm::soft::widen(tsm::f16{static_cast<u16>(bits)}));
      both[1].push_back(tsm::soft::widen(tsm::bf16{static_cast<u16>(bits)}));
    }
    return both;
  }();
  return tables[type == tsm::ElementType::f16 ? 0 : 1].data();
}

// Finds an operand's elements from its descriptor.
class Described {
 public:
  Described(tsm::WgmmaDescriptor descriptor, bool k_major)
      : start_((descriptor.low & 0x3FFF) << 4),
        leading_((descriptor.low >> 16 & 0x3FFF) << 4),
        stride_((descriptor.high & 0x3FFF) << 4),
        width_(256 >> (descriptor.high >> 30)),
        k_major_(k_major) {
    if (width_ > 128) throw Fault("wgmma without a swizzle is not emulated");
  }

  // The 16 bytes that start at (row, k) and run along the contiguous dimension.
  u32 granule(u32 row, u32 k) const {
    const u32 offset =
        k_major_ ? row / 8 * stride_ + row % 8 * width_ + 2 * k
                 : 2 * row / width_ * leading_ + 2 * row % width_ + k / 8 * stride_ + k % 8 * width_;
    return tsm::swizzled(start_ + offset, width_);
  }

  template <int Rows, class Reader>
  void unpack(int row_count, int depth, const float* widened, const Reader& read, ByK<Rows>& values) const {
    for (int row = 0; row < row_count; row += k_major_ ? 1 : 8) {
      for (int k = 0; k < depth; k += k_major_ ? 8 : 1) {
        std::array<u16, 8> bits{};
        std::memcpy(bits.data(), read(granule(row, k)), sizeof bits);
        for (int i = 0; i < 8; ++i) (k_major_ ? values[k + i][row] : values[k][row + i]) = widened[bits[i]];
      }
    }
  }

 private:
  u32 start_;
  u32 leading_;
  u32 stride_;
  u32 width_;
  bool k_major_;
};

void require_uniform(const WgmmaBatch& batch) {
  const auto same = [](const Wgmma& a, const Wgmma& b) {
    return a.left.bits() == b.left.bits() && a.right.bits() == b.right.bits() &&
           a.accumulate == b.accumulate && a.columns == b.columns && a.selector == b.selector;
  };
  for (const std::vector<Wgmma>* issued : batch) {
    if (!std::ranges::equal(*issued, *batch[0], same))
      throw Fault("the threads of a warpgroup issue different wgmmas");
  }
}

Depths depths_of(const WgmmaBatch& batch, std::size_t index) {
  const Wgmma& first = (*batch[0])[index];
  Depths depths{};
  for (int row = 0; row < rows; ++row) {
    for (std::size_t group = 0; group < stored_k / 2; ++group) {
      u32 k = 2 * group;
      u32 nibble = 0x4;
      if (first.sparse) {
        const std::size_t thread = row / 16 * 32 + row % 8 * 4 + first.selector * 2 + group / 4;
        nibble = (*batch[thread])[index].metadata >> 4 * (row / 8 % 2 * std::size_t{4} + group % 4) & 0xF;
        k = 4 * group;
      }
      if ((nibble & 3) >= nibble >> 2) {
        throw Fault(fmt::format("undefined 2:4 metadata: nibble {:#x} for row {} of a product", nibble, row));
      }
      depths[row][2 * group] = static_cast<int>(k + (nibble & 3));
      depths[row][2 * group + 1] = static_cast<int>(k + (nibble >> 2));
    }
  }
  return depths;
}

template <int Width>
TSM_WIDE_VECTORS void accumulate_strip(const ByK<rows>& left, const Depths& depths,
                                       const ByK<most_columns>& right, int column, Sums& sums) {
  using Lanes = float __attribute__((vector_size(32)));
  for (int row = 0; row < rows; ++row) {
    std::array<Lanes, Width / 8> strip;
    std::memcpy(&strip, &sums[row][column], sizeof strip);
    for (int stored = 0; stored < stored_k; ++stored) {
      const float* const line = &right[depths[row][stored]][column];
      for (std::size_t i = 0; i < strip.size(); ++i) {
        Lanes factors;
        std::memcpy(&factors, line + 8 * i, sizeof factors);
        strip[i] += left[stored][row] * factors;
      }
    }
    std::memcpy(&sums[row][column], &strip, sizeof strip);
  }
}

// Calls move(register, sum) for each element of the accumulator that instruction `index` uses.
template <class Move>
void each_fragment(const WgmmaBatch& batch, std::size_t index, Sums& sums, const Move& move) {
  for (int thread = 0; thread < warpgroup_threads; ++thread) {
    const Wgmma& own = (*batch[thread])[index];
    for (int i = 0; i < own.columns / 2; ++i) {
      move(own.sums[i],
           sums[thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8][i / 4 * 8 + thread % 4 * 2 + i % 2]);
    }
  }
}

}  // namespace

void run_products(const WgmmaBatch& batch, SharedMemory& shared, Epoch when, const Clock& known) {
  // Too large for a fiber's stack.
  thread_local const auto scratch = std::make_unique<std::tuple<Sums, ByK<rows>, ByK<most_columns>>>();
  auto& [sums, left, right] = *scratch;
  const auto read = [&](u32 address) { return shared.read(address, 16, when, known); };

  require_uniform(batch);
  const std::vector<Wgmma>& products = *batch[0];
  // Accumulators are independent, so each is gathered once for all its instructions.
  for (std::size_t first = 0; first < products.size(); ++first) {
    const auto shares_sums = [&](const Wgmma& other) { return other.sums == products[first].sums; };
    if (std::ranges::any_of(std::span(products).first(first), shares_sums)) continue;
    each_fragment(batch, first, sums, [](float held, float& sum) { sum = held; });
    for (std::size_t index = first; index < products.size(); ++index) {
      const Wgmma& product = products[index];
      if (!shares_sums(product)) continue;
      const float* const widened = widening_table(product.type);
      Described(product.left, product.left_k_major).unpack<rows>(rows, stored_k, widened, read, left);
      Described(product.right, product.right_k_major)
          .unpack<most_columns>(product.columns, product.sparse ? most_k : stored_k, widened, read, right);
      if (!product.accumulate) sums = {};
      const Depths depths = depths_of(batch, index);
      int column = 0;
      for (; column + 32 <= product.columns; column += 32)
        accumulate_strip<32>(left, depths, right, column, sums);
      for (; column < product.columns; column += 8) accumulate_strip<8>(left, depths, right, column, sums);
    }
    each_fragment(batch, first, sums, [](float& held, float sum) { held = sum; });
  }
}

}  // namespace tilesmith::emulator
