#pragma once

#include "generator/config/problem.hpp"
#include "runtime/formats/quantised_matrix.hpp"
#include "runtime/library/library.hpp"
#include "tools/operations/gemm/reference/oracle.hpp"
#include "tools/operations/gemm/reference/test_matrix.hpp"

namespace tilesmith {

// A quantised operand of a problem: codes, scales and zero points as a caller would bring them, and their
// buffer.
class QuantisedFixture {
 public:
  // It writes what they stand for to `values`, which are f32, without the global scale.
  QuantisedFixture(Oracle& oracle, Library& library, const Problem& problem, Side side,
                   const TestMatrix& values, u64 seed, bool is_exact);

  const tsm_quantized& contents() const { return matrix_.contents(); }
  void* buffer() const { return buffer_.data(); }
  void import_codes(Library& library) const;

 private:
  QuantisedMatrix matrix_;
  Buffer codes_;
  Buffer scales_;
  Buffer zeros_;
  Buffer groups_;
  Buffer buffer_;
  tsm_strided by_value_{};
  tsm_strided by_block_{};
};

}  // namespace tilesmith
