#include "tools/operations/gemm/reference/test_matrix.hpp"

namespace tilesmith {

TestMatrix::TestMatrix(Device& device, const Matrix& matrix, bool transposed, u64 guard_bytes)
    : stored(matrix),
      buffer(device, matrix.address + matrix.span() * bytes_of(matrix.type), guard_bytes),
      view{buffer.data(matrix.address), matrix.type, matrix.inner, matrix.outer, 1, matrix.ld, matrix.stride},
      batches(matrix.stride == 0 ? std::min<i64>(matrix.batch, 1) : matrix.batch) {
  if (!transposed) return;
  std::swap(view.rows, view.columns);
  std::swap(view.row_stride, view.column_stride);
}

tsm::oracle::Panels gather_panels(Oracle& oracle, const TestMatrix& operand, const Reading& reading,
                                  std::vector<Buffer>& owners) {
  using tsm::oracle::PanelColumn;
  const i64 count =
      ceil_div<i64>(operand.view.rows, tsm::oracle::panel_rows) * operand.view.columns * operand.batches;
  tsm::oracle::Panels panels{{}, operand.batches};
  for (int part = 0; part < tsm::oracle::parts_of(operand.view.type); ++part) {
    auto* const data = owners.emplace_back(oracle.device(), count * sizeof(PanelColumn)).data<PanelColumn>();
    oracle.run(tsm::oracle::Gather{operand.view, part,
                                   reading.conjugates && part == 1 ? -reading.factor : reading.factor,
                                   reading.type.value_or(operand.view.type), data, reading.sources},
               count);
    panels.parts[part] = data;
  }
  return panels;
}

Buffer device_factors(Device& device, DataType output, tsm::c64 alpha, tsm::c64 beta) {
  std::array<tsm::c64, 2> factors{};
  const DataType type = factor_type(output);
  for (int part = 0; part < tsm::oracle::parts_of(type); ++part) {
    tsm::oracle::write(type, factors.data(), part, part == 0 ? alpha.re : alpha.im);
    tsm::oracle::write(type, &factors[1], part, part == 0 ? beta.re : beta.im);
  }
  Buffer both(device, sizeof factors);
  device.copy(both.data(), factors.data(), sizeof factors, nullptr);
  return both;
}

Buffer pointers_to(Device& device, const TestMatrix& matrices) {
  std::vector<u64> pointers(matrices.stored.batch);
  for (i64 batch = 0; batch < std::ssize(pointers); ++batch) {
    pointers[batch] =
        address_of(matrices.view.data) + batch * matrices.stored.stride * bytes_of(matrices.stored.type);
  }
  Buffer array(device, pointers.size() * sizeof(u64));
  device.copy(array.data(), pointers.data(), array.bytes(), nullptr);
  return array;
}

}  // namespace tilesmith
