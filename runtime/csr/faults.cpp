#include "runtime/csr/faults.hpp"

namespace tilesmith::csr {

std::string describe_fault(const Operand& matrix, tsm::csr::Fault fault, Device& device, Stream stream) {
  using std::to_string;
  using tsm::csr::Fault;
  const auto read = [&](const tsm::Indices& indices, i64 at) {
    const auto fetch = [&](auto index) -> i64 {
      device.copy(&index, pointer_to(indices.data.address + at * sizeof index), sizeof index, stream);
      return index;
    };
    return indices.is_wide ? fetch(i64{}) : fetch(tsm::i32{});
  };
  const i64 at = fault.position;
  const auto is = [&](const char* array, const tsm::Indices& indices) {
    return matrix.name() + std::string("->") + array + "[" + to_string(at) + "] is " +
           to_string(read(indices, at));
  };
  if (fault.kind == Fault::offset) {
    const std::string found = is("row_offsets", matrix.row_indices);
    const i64 offset = read(matrix.row_indices, at);
    if (at == 0 && offset != 0) return found + ", but must be 0";
    const i64 previous = at > 0 ? read(matrix.row_indices, at - 1) : 0;
    return found + (offset < previous ? ", below the " + to_string(previous) + " before it"
                                      : ", but nnz is " + to_string(matrix.entries));
  }
  if (fault.kind == Fault::row_range)
    return is("row_indices", matrix.row_indices) + ", but there are " + to_string(matrix.rows) + " rows";

  const auto row_of = [&](i64 entry) {
    if (matrix.format == Format::coo) return read(matrix.row_indices, entry);
    i64 row = 0;
    for (i64 step = i64{1} << 46; step > 0; step /= 2) {
      if (row + step < matrix.rows && read(matrix.row_indices, row + step) <= entry) row += step;
    }
    return row;
  };
  const std::string found = is("column_indices", matrix.column_indices) + ", in row " + to_string(row_of(at));
  if (fault.kind == Fault::column_range)
    return found + ", but there are " + to_string(matrix.columns) + " columns";
  return found + ", and follows column " + to_string(read(matrix.column_indices, at - 1)) + " of row " +
         to_string(row_of(at - 1)) +
         ": entries must be sorted and must not repeat, which tsm_convert sees to";
}

}  // namespace tilesmith::csr
