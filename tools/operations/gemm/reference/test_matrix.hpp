#pragma once

#include "runtime/model/matrix.hpp"
#include "tools/operations/gemm/reference/oracle.hpp"

namespace tilesmith {

// A batch of matrices in poisoned device memory, laid out as a problem asks.
struct TestMatrix {
  TestMatrix() = default;
  // If `transposed`, the view's rows are the matrix's columns.
  TestMatrix(Device& device, const Matrix& matrix, bool transposed, u64 guard_bytes);

  i64 elements() const { return view.rows * view.columns * batches; }

  Matrix stored;
  Buffer buffer;
  tsm::oracle::View view{};
  i64 batches = 0;  // distinct ones
};

// How an operand is multiplied.
struct Reading {
  double factor;
  bool conjugates = false;
  std::optional<DataType> type = {};  // if not its own
  const int* sources = nullptr;       // as in Gather
};

// Copies it to panels, which `owners` keep.
tsm::oracle::Panels gather_panels(Oracle& oracle, const TestMatrix& operand, const Reading& reading,
                                  std::vector<Buffer>& owners);

// Alpha and beta on the device, as a call with this output reads them. Beta lies a c64 after alpha.
Buffer device_factors(Device& device, DataType output, tsm::c64 alpha, tsm::c64 beta);

// An array on the device with a pointer to each matrix of the batch.
Buffer pointers_to(Device& device, const TestMatrix& matrices);

}  // namespace tilesmith
