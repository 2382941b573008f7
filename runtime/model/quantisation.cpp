#include "runtime/model/quantisation.hpp"

#include <numeric>

namespace tilesmith {

std::string ScaleBlock::text() const {
  const auto side = [](i64 size) { return size == 0 ? "all" : std::to_string(size); };
  return side(rows) + "x" + side(k);
}

Coding Quantisation::coding() const {
  if (codes == Codes::none) return {};
  Coding coding{bits_of(codes) == 6 ? Codes::e4m3 : codes, scale,
                static_cast<tsm::u8>(std::gcd(block.k, tsm::quantised::block_k)), false, has_zeros};
  coding.is_by_band = is_block_scaled_fp8(coding) && block.rows % tsm::band_rows == 0;
  return coding;
}

std::string Quantisation::objection() const {
  if (block.k % tsm::quantised::least_group_k != 0)
    return "blocks of " + std::to_string(block.k) + " along K, which is no multiple of 16";
  if (has_zeros && !is_integer(codes)) return "zero points with " + name_of(codes) + " codes";
  if (is_reordered && block.k == 0) return "a reordered K with one group to a row";
  return {};
}

double bytes_per_value(const Coding& coding) {
  return (coding.line_bytes() + 1.0 * coding.unit_bytes() / tsm::quantised::unit_rows) /
         tsm::quantised::block_k;
}

std::string tag_of(const Coding& coding) {
  return name_of(coding.codes) + (coding.is_by_band ? "band" : "g" + std::to_string(coding.group_k)) +
         name_of(coding.scale) + (coding.has_zeros ? "z" : "");
}

QuantisedFormat::QuantisedFormat(const Quantisation& quantisation, i64 rows, i64 k, i64 batch)
    : coding_(quantisation.coding()),
      padded_rows_(round_up<i64>(rows, tsm::band_rows)),
      k_blocks_(ceil_div<i64>(k, tsm::quantised::block_k)),
      batch_(batch),
      order_bytes_(quantisation.is_reordered ? round_up<i64>(4 * k, 16) : 0) {
  // Kernels count lines, rows and k in 32 bits.
  constexpr i64 longest = i64{1} << 30;
  if (std::max({rows, k, batch}) > longest ||
      Shape{padded_rows_, k_blocks_, 1, batch}.multiply_adds() >= 0x1p31)
    refuse_argument("a quantised buffer holds under 2^38 values, with padding, and no size over 2^30");
}

tsm::QuantisedOperand QuantisedFormat::at(u64 buffer) const {
  return {{buffer + tsm::quantised::header_bytes},
          {buffer + scales_offset()},
          static_cast<tsm::u32>(padded_rows_),
          static_cast<tsm::u32>(batch_ == 1 ? 0 : padded_rows_ * k_blocks_),
          0,
          static_cast<tsm::u32>(padded_rows_),
          coding_};
}

}  // namespace tilesmith
