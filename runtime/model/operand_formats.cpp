#include "runtime/model/operand_formats.hpp"

#include "runtime/model/packed_format.hpp"
#include "runtime/model/quantisation.hpp"
#include "runtime/model/sparse24_format.hpp"

namespace tilesmith {
namespace {

constexpr FormatRow dense_row{
    .noun = "no sparsity",
    .letter = 0,
    .holds = [](DataType /*element*/) { return true; },
    .bytes_per_element = [](DataType element, int /*zero_tenths*/) { return bits_of(element) / 8.0; },
    .require_size = [](DataType /*element*/, i64 /*rows*/, i64 /*k*/, i64 /*batch*/,
                       int /*zeros_percent*/) {}};

// Half of the values, and a nibble for each group.
double sparse24_bytes(DataType element, int /*zero_tenths*/) {
  const i64 group = tsm::sparse24::Layout{bytes_of(element)}.group().value;
  return bits_of(element) / 16.0 + 0.5 / static_cast<double>(group);
}

void require_sparse24_size(DataType element, i64 rows, i64 k, i64 batch, int /*zeros_percent*/) {
  Sparse24Format(element, rows, k, batch).bytes();
}

constexpr FormatRow sparse24_row{.noun = "2:4 sparsity",
                                 .letter = 'S',
                                 .holds = is_low_precision,
                                 .bytes_per_element = sparse24_bytes,
                                 .require_size = require_sparse24_size};

// As measured, with a uniform mask.
double packed_bytes(DataType /*element*/, int zero_tenths) {
  return 2.19F - 0.202F * static_cast<float>(zero_tenths);
}

void require_packed_size(DataType /*element*/, i64 rows, i64 k, i64 batch, int zeros_percent) {
  const PackedFormat format(rows, k, batch);
  const i64 lines = PackedFormat::least_packet_lines + tsm::bitmap::most_lines * (100 - zeros_percent) / 100;
  format.bytes(format.packets() * lines);
}

constexpr FormatRow packed_row{.noun = "unstructured sparsity",
                               .letter = 'U',
                               .holds = is_float16,
                               .bytes_per_element = packed_bytes,
                               .require_size = require_packed_size,
                               .varies_with_zeros = true,
                               .may_be_grouped = false};

constexpr FormatRow quantised_row{
    .noun = "a quantised operand",
    .letter = 'Q',
    .holds = [](DataType element) { return is_float16(element) || element == DataType::e4m3; },
    .bytes_per_element = nullptr,
    .require_size =
        [](DataType /*element*/, i64 rows, i64 k, i64 batch, int /*zeros_percent*/) {
          QuantisedFormat(token_quantisation, rows, k, batch).bytes();
        },
    .may_be_grouped = false};

}  // namespace

const FormatRow& row_of(OperandFormat format) {
  static constexpr std::array rows{dense_row, sparse24_row, packed_row, quantised_row};
  return rows.at(static_cast<int>(format));
}

std::span<const Sparsity> sparsities() {
  using enum OperandFormat;
  static constexpr std::array all{Sparsity{{dense, dense}, 0, "none", "0 false dense", "dense"},
                                  Sparsity{{sparse24, dense}, 1, "A", "1 true", "2:4 A"},
                                  Sparsity{{dense, sparse24}, 2, "B", "2", "2:4 B"},
                                  Sparsity{{packed, dense}, 3, "unstructured", "", "unstructured"}};
  return all;
}

const Sparsity& OperandFormats::sparsity() const {
  if (are_quantised()) return sparsities().front();
  for (const Sparsity& known : sparsities()) {
    if (known.formats == *this) return known;
  }
  throw std::logic_error("these operand formats are not multiplied with each other");
}

}  // namespace tilesmith
