#include "runtime/csr/operand.hpp"

namespace tilesmith::csr {
namespace {

std::string shape_text(i64 rows, i64 columns) {
  return std::to_string(rows) + " x " + std::to_string(columns);
}

}  // namespace

Operand::Operand(const char* name, const tsm_matrix* given, Use use) : tsm::csr::Matrix{}, name_(name) {
  const tsm_matrix matrix = copy_versioned(given, name);
  if (matrix.format < TSM_FORMAT_CSR || matrix.format > TSM_FORMAT_DENSE)
    refuse_argument(field("format") + " is " + std::to_string(matrix.format) + ", which is no tsm_format");
  format = static_cast<Format>(matrix.format);
  type = static_cast<DataType>(matrix.type);
  constexpr std::array types{TSM_F32, TSM_F64, TSM_C32, TSM_C64, TSM_I32};
  if (std::ranges::count(types, matrix.type) == 0)
    refuse_argument(field("type") + " is " + name_of(type) + ", but must be f32, f64, c32, c64 or i32");
  rows = matrix.rows;
  columns = matrix.columns;
  format == Format::dense ? describe_dense(matrix) : describe_sparse(matrix, use);
}

void Operand::describe_sparse(const tsm_matrix& matrix, Use use) {
  if (matrix.index_bits != 32 && matrix.index_bits != 64)
    refuse_argument(field("index_bits") + " is " + std::to_string(matrix.index_bits) +
                    ", but must be 32 or 64");
  row_indices.is_wide = column_indices.is_wide = matrix.index_bits == 64;
  entries = use == Use::offsets ? 0 : matrix.nnz;
  for (const auto& [member, value] : {std::pair{"rows", rows}, {"columns", columns}, {"nnz", entries}}) {
    if (value < 0 || value > largest_index()) require_range(field(member).c_str(), value, 0, largest_index());
  }
  const int bytes = index_bits() / 8;
  row_indices.data = {format == Format::csr ? add_array("row_offsets", matrix.row_offsets, rows + 1, bytes)
                                            : add_array("row_indices", matrix.row_indices, entries, bytes)};
  column_indices.data = {add_array("column_indices", matrix.column_indices, entries, bytes)};
  if (use == Use::all) values = {add_array("values", matrix.values, entries, bytes_of(type))};
}

void Operand::describe_dense(const tsm_matrix& matrix) {
  row_stride = matrix.row_stride;
  column_stride = matrix.column_stride;
  for (const auto& [member, value] : {std::pair{"rows", rows},
                                      {"columns", columns},
                                      {"row_stride", row_stride},
                                      {"column_stride", column_stride}}) {
    if (value < 0 || value > largest_size) require_range(field(member).c_str(), value, 0, largest_size);
  }
  const auto times = [](i64 a, i64 b) { return static_cast<double>(a) * static_cast<double>(b); };
  const double span =
      rows == 0 || columns == 0 ? 0 : times(rows - 1, row_stride) + times(columns - 1, column_stride) + 1;
  if (std::max(span, times(rows, columns)) > static_cast<double>(largest_size))
    refuse_argument(std::string(name_) + " would span more than 2^46 elements");
  entries = rows * columns;
  values = {add_array("values", matrix.values, static_cast<i64>(span), bytes_of(type))};
}

u64 Operand::add_array(const char* member, const void* data, i64 count, int bytes) {
  if (count == 0) return 0;
  if (data == nullptr) refuse_argument(field(member) + " is null");
  if (address_of(data) % bytes != 0) require_aligned(field(member).c_str(), address_of(data), bytes);
  arrays_.at(array_count_++) = {member, address_of(data), static_cast<u64>(count) * bytes, false};
  return address_of(data);
}

void Operand::require_format(Format wanted) const {
  if (format != wanted)
    refuse_argument(field("format") + " must be " + (wanted == Format::csr ? "CSR" : "dense"));
}

void Operand::require_shape(i64 wanted_rows, i64 wanted_columns) const {
  if (rows == wanted_rows && columns == wanted_columns) return;
  refuse_argument(name_ + (" is " + shape_text(rows, columns)) + ", but must be " +
                  shape_text(wanted_rows, wanted_columns));
}

void Operand::require_type(DataType wanted) const {
  if (type != wanted)
    refuse_argument(field("type") + " is " + name_of(type) + ", but must be " + name_of(wanted));
}

void Operand::require_apart_from(const Operand& input) const {
  if (format == Format::dense && entries > 1) {
    const bool by_rows =
        (columns == 1 || column_stride > 0) && (rows == 1 || row_stride > (columns - 1) * column_stride);
    const bool by_columns =
        (rows == 1 || row_stride > 0) && (columns == 1 || column_stride > (rows - 1) * row_stride);
    if (!by_rows && !by_columns)
      refuse_argument(std::string("the strides of ") + name_ + " make its elements overlap");
  }
  for (int own = 0; own < array_count_; ++own) {
    const auto require_apart_from_arrays = [&](const Operand& other, int count) {
      for (int theirs = 0; theirs < count; ++theirs) {
        if (overlap(footprint(own), other.footprint(theirs)))
          refuse_argument(field(arrays_[own].name) + " overlaps " + other.field(other.arrays_[theirs].name));
      }
    };
    require_apart_from_arrays(input, input.array_count_);
    require_apart_from_arrays(*this, own);
  }
}

Footprint Operand::footprint(int array) const {
  const Region& region = arrays_.at(array);
  if (format != Format::dense) return {region.address, static_cast<i64>(region.bytes)};
  const i64 size = bytes_of(type);
  return {region.address, size, {{{rows, row_stride * size}, {columns, column_stride * size}}}};
}

u64 Operand::pattern_digest(bool with_columns) const {
  const auto digest = [&](tsm::Indices indices, i64 count) {
    const std::string_view bytes(static_cast<const char*>(pointer_to(indices.data.address)),
                                 count * index_bits() / 8);
    return std::hash<std::string_view>()(bytes);
  };
  return digest(row_indices, rows + 1) + 3 * digest(column_indices, with_columns ? entries : 0);
}

void Operand::allow(Enqueue& enqueue, bool writable) const {
  for (const Region& array : std::span(arrays_).first(array_count_))
    enqueue.allow({array.name, array.address, array.bytes, writable});
}

}  // namespace tilesmith::csr
