#pragma once

#include <array>
#include <map>

#include "runtime/model/problem_type.hpp"
#include "tools/harness/buffer.hpp"

namespace tilesmith {

// Copies of a call's A, B, C and D, and of its epilogue's matrices; the first is the call's own. In
// `copies()` turns the inputs span 200 MB. A small operand has more copies than that, or a kernel with cache
// hints could keep all of them in L2.
class Rotation {
 public:
  Rotation(Device& device, const tsm_gemm_args& args);

  int copies() const { return copies_; }
  int copies_of(Side operand) const { return operands_[operand == Side::a ? 0 : 1].count; }
  tsm_gemm_args arguments(int turn) const;

 private:
  struct Copies {
    Buffer buffer;
    u64 step = 0;
    int count = 1;
  };

  Copies replicate(Device& device, u64 address, u64 bytes) const;

  tsm_gemm_args args_;
  int copies_ = 1;
  std::array<Copies, 4> operands_;
  std::vector<Copies> epilogue_operands_;
  mutable std::map<int, std::vector<tsm_epilogue_operand>>
      operand_lists_;  // to which each turn's arguments point
};

}  // namespace tilesmith
