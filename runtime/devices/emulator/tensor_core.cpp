#include "runtime/devices/emulator/tensor_core.hpp"

#include <fmt/core.h>

#include <cstring>
#include <memory>
#include <numeric>

#include "tsm/float_bits.h"

namespace tilesmith::emulator {
namespace {

using tsm::host::Wgmma;

constexpr int rows = 64;
constexpr int most_columns = 256;
constexpr int step_bytes = 32;  // of a row of the left operand, dense or not
constexpr int most_k = 64;

using Sums = std::array<std::array<float, most_columns + 16>, rows>;
// Padded, so that a walk along K does not land in one set of the host's cache.
template <int Rows>
using ByK = std::array<std::array<float, Rows + 16>, most_k>;
using Depths = std::array<std::array<int, step_bytes>, rows>;  // the logical k of each stored left value

int stored_k(const Wgmma& product) { return step_bytes / bytes_of(product.left_type); }

float keep_fraction(float value, int bits) {
  return tsm::same_bits<float>(tsm::same_bits<u32>(value) & ~0U << (23 - bits));
}

template <class T>
const float* widening_table() {
  static const std::vector<float> table = [] {
    std::vector<float> values;
    for (u32 bits = 0; bits >> 8 * sizeof(T) == 0; ++bits) {
      values.push_back(tsm::soft::widen(T{static_cast<decltype(T::bits)>(bits)}));
    }
    return values;
  }();
  return table.data();
}

// Calls `use` with a value of the size that `type` is stored in, and a function that widens such values.
template <class Use>
void with_widening(tsm::ElementType type, const Use& use) {
  const auto by_table = [&](auto bits, const float* table) {
    use(bits, [=](auto stored) { return table[stored]; });
  };
  switch (type) {
    case tsm::ElementType::f16: return by_table(u16{}, widening_table<tsm::f16>());
    case tsm::ElementType::bf16: return by_table(u16{}, widening_table<tsm::bf16>());
    case tsm::ElementType::e4m3: return by_table(tsm::u8{}, widening_table<tsm::e4m3>());
    case tsm::ElementType::e5m2: return by_table(tsm::u8{}, widening_table<tsm::e5m2>());
    case tsm::ElementType::i8:
      return use(tsm::i8{}, [](tsm::i8 stored) { return static_cast<float>(stored); });
    case tsm::ElementType::tf32: return use(float{}, [](float stored) { return keep_fraction(stored, 10); });
    default: throw Fault("wgmma has no such input type");
  }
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

  template <int Rows, class Reader>
  void unpack(int row_count, int depth, tsm::ElementType type, const Reader& read, ByK<Rows>& values) const {
    if (!k_major_ && !is_float16(type)) throw Fault("wgmma transposes only 16-bit types");
    with_widening(type, [&](auto stored, const auto& widen) {
      constexpr int length = 16 / sizeof stored;
      for (int row = 0; row < row_count; row += k_major_ ? 1 : length) {
        for (int k = 0; k < depth; k += k_major_ ? length : 1) {
          std::array<decltype(stored), length> bits{};
          std::memcpy(bits.data(), read(granule(row, k, sizeof stored)), sizeof bits);
          for (int i = 0; i < length; ++i)
            (k_major_ ? values[k + i][row] : values[k][row + i]) = widen(bits[i]);
        }
      }
    });
  }

 private:
  // The 16 bytes that start at (row, k) and run along the contiguous dimension.
  u32 granule(u32 row, u32 k, u32 size) const {
    const u32 offset =
        k_major_ ? row / 8 * stride_ + row % 8 * width_ + size * k
                 : size * row / width_ * leading_ + size * row % width_ + k / 8 * stride_ + k % 8 * width_;
    return tsm::swizzled(start_ + offset, width_);
  }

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

// The nibble of one group of a row, from the thread that PTX names for it.
u32 nibble_of(const WgmmaBatch& batch, std::size_t index, int row, int group) {
  const Wgmma& first = (*batch[0])[index];
  const bool is_8_bit = bytes_of(first.left_type) == 1;
  if (first.selector > (is_8_bit ? 0 : 1)) throw Fault("undefined 2:4 metadata: no such selector");
  const int lower = row / 8 % 2;
  const int member = is_8_bit ? group / 8 * 2 + lower : first.selector * 2 + group / 4;
  const int place = is_8_bit ? group % 8 : lower * 4 + group % 4;
  const u32 nibble = (*batch[row / 16 * 32 + row % 8 * 4 + member])[index].metadata >> 4 * place & 0xF;
  const bool is_defined =
      first.left_type == tsm::ElementType::tf32 ? nibble == 0x4 || nibble == 0xE : (nibble & 3) < nibble >> 2;
  if (!is_defined)
    throw Fault(fmt::format("undefined 2:4 metadata: nibble {:#x} for row {} of a product", nibble, row));
  return nibble;
}

Depths depths_of(const WgmmaBatch& batch, std::size_t index) {
  const Wgmma& first = (*batch[0])[index];
  const int count = stored_k(first);
  Depths depths{};
  for (int row = 0; row < rows; ++row) {
    if (!first.sparse) {
      std::iota(depths[row].begin(), depths[row].end(), 0);
    } else if (first.left_type == tsm::ElementType::tf32) {
      for (int i = 0; i < count; ++i)
        depths[row][i] = 2 * i + (nibble_of(batch, index, row, i) == 0x4 ? 0 : 1);
    } else {
      for (int i = 0; i < count; i += 2) {
        const u32 nibble = nibble_of(batch, index, row, i / 2);
        depths[row][i] = 2 * i + static_cast<int>(nibble & 3);
        depths[row][i + 1] = 2 * i + static_cast<int>(nibble >> 2);
      }
    }
  }
  return depths;
}

template <int Width>
TSM_WIDE_VECTORS void accumulate_strip(const ByK<rows>& left, const Depths& depths, int count,
                                       const ByK<most_columns>& right, int column, Sums& sums) {
  using Lanes = float __attribute__((vector_size(32)));
  for (int row = 0; row < rows; ++row) {
    std::array<Lanes, Width / 8> strip;
    std::memcpy(&strip, &sums[row][column], sizeof strip);
    for (int stored = 0; stored < count; ++stored) {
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
template <class Register, class Move>
void each_fragment(const WgmmaBatch& batch, std::size_t index, Sums& sums, const Move& move) {
  for (int thread = 0; thread < warpgroup_threads; ++thread) {
    const Wgmma& own = (*batch[thread])[index];
    for (int i = 0; i < own.columns / 2; ++i) {
      move(static_cast<Register*>(own.sums)[i],
           sums[thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8][i / 4 * 8 + thread % 4 * 2 + i % 2]);
    }
  }
}

// A thread's four values lie in two rows 8 apart, and in two columns 4 apart.
void unpack_tf32_registers(const WgmmaBatch& batch, std::size_t index, ByK<rows>& values) {
  for (int thread = 0; thread < warpgroup_threads; ++thread) {
    const auto own = tsm::same_bits<tsm::Pack<float, 4>>((*batch[thread])[index].left_registers);
    for (int i = 0; i < 4; ++i)
      values[i / 2 * 4 + thread % 4][thread / 32 * 16 + thread % 32 / 4 + i % 2 * 8] =
          keep_fraction(own[i], 10);
  }
}

// A thread's eight values lie in two rows 8 apart, and in two pairs of columns 8 apart.
void unpack_registers(const WgmmaBatch& batch, std::size_t index, ByK<rows>& values) {
  const tsm::ElementType type = (*batch[0])[index].left_type;
  if (type == tsm::ElementType::tf32) return unpack_tf32_registers(batch, index, values);
  if (!is_float16(type)) throw Fault("8-bit operands in registers are not emulated");
  const float* const widened =
      type == tsm::ElementType::f16 ? widening_table<tsm::f16>() : widening_table<tsm::bf16>();
  for (int thread = 0; thread < warpgroup_threads; ++thread) {
    const auto own = tsm::same_bits<tsm::Pack<u16, 8>>((*batch[thread])[index].left_registers);
    for (int i = 0; i < 8; ++i) {
      values[i / 4 * 8 + thread % 4 * 2 + i % 2][thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8] =
          widened[own[i]];
    }
  }
}

struct Workbench {
  Sums sums;
  ByK<rows> left;
  ByK<most_columns> right;

  template <class Reader>
  void add_product(const WgmmaBatch& batch, std::size_t index, const Reader& read) {
    const Wgmma& product = (*batch[0])[index];
    const int count = stored_k(product);
    if (product.left_in_registers) {
      unpack_registers(batch, index, left);
    } else {
      Described(product.left, product.left_k_major).unpack<rows>(rows, count, product.left_type, read, left);
    }
    Described(product.right, product.right_k_major)
        .unpack<most_columns>(product.columns, product.sparse ? 2 * count : count, product.right_type, read,
                              right);
    const Depths depths = depths_of(batch, index);
    int column = 0;
    for (; column + 32 <= product.columns; column += 32)
      accumulate_strip<32>(left, depths, count, right, column, sums);
    for (; column < product.columns; column += 8)
      accumulate_strip<8>(left, depths, count, right, column, sums);
    // The tensor cores keep about 14 bits of a sum of 8-bit floats.
    if (!is_fp8(product.left_type)) return;
    for (auto& line : sums) {
      for (float& sum : std::span(line).first(product.columns)) sum = keep_fraction(sum, 13);
    }
  }
};

}  // namespace

void run_products(const WgmmaBatch& batch, SharedMemory& shared, Epoch when, const Clock& known) {
  // Too large for a fiber's stack.
  thread_local const auto bench = std::make_unique<Workbench>();
  const auto read = [&](u32 address) { return shared.read(address, 16, when, known); };

  require_uniform(batch);
  const std::vector<Wgmma>& products = *batch[0];
  for (std::size_t first = 0; first < products.size(); ++first) {
    if (is_integer(products[first].left_type)) {
      // One instruction's sums are exact in f32.
      bench->sums = {};
      bench->add_product(batch, first, read);
      each_fragment<int>(batch, first, bench->sums, [&](int& accumulator, float sum) {
        if (!products[first].accumulate) accumulator = 0;
        tsm::accumulate(accumulator, static_cast<int>(sum));
      });
      continue;
    }
    // Accumulators are independent, so each is gathered once for all its instructions.
    const auto shares_sums = [&](const Wgmma& other) { return other.sums == products[first].sums; };
    if (std::ranges::any_of(std::span(products).first(first), shares_sums)) continue;
    each_fragment<float>(batch, first, bench->sums, [](float accumulator, float& sum) { sum = accumulator; });
    for (std::size_t index = first; index < products.size(); ++index) {
      if (!shares_sums(products[index])) continue;
      if (!products[index].accumulate) bench->sums = {};
      bench->add_product(batch, index, read);
    }
    each_fragment<float>(batch, first, bench->sums, [](float& accumulator, float sum) { accumulator = sum; });
  }
}

}  // namespace tilesmith::emulator
