// The sizes that follow from an mma kernel's parameters on NVIDIA's GPUs.
#pragma once

#include "generator/config/parameters.hpp"
#include "generator/families/mma/mma_instructions.hpp"

namespace tilesmith {

// One operand's part of a stage, and a warp's share of its rows. On AMD, only packed weights have such a B.
struct MmaOperand {
  Side side;
  OperandFormat format;
  DataType type;
  int rows;
  int depth;
  bool k_major;
  int warp_rows = 0;

  bool is_sparse() const { return format == OperandFormat::sparse24; }
  int line_length() const { return !k_major ? rows : is_sparse() ? depth / 2 : depth; }
  bool is_swizzled(const Target& target) const {
    return !target.is_amd() && is_low_precision(type) && !is_sparse();
  }
  int pitch(const Target& target) const;
  int bytes(const Target& target) const;
};

MmaOperand mma_operand(const ProblemType& type, const Parameters& chosen, Side side);

struct MmaGeometry {
  // The target has an instruction for the type.
  MmaGeometry(const ProblemType& type, const Parameters& chosen, const Target& target);

  bool fits_registers() const { return left.warp_rows != 0; }
  int warps() const { return left.rows / left.warp_rows * (right.rows / right.warp_rows) * local_splits; }

  // Unrolled steps overlap their loads, which takes registers that converted or gathered fragments leave none
  // of.
  bool unrolls_steps() const;
  bool prefetches() const;  // a step's fragments, under the step before
  bool stores_plainly() const;
  bool staggers() const;  // half of the warps start their copies half a k-block before the others

  int staging_lines() const { return swapped ? 16 : instruction.columns; }
  int shared_bytes(int stages) const;

  const Target& target;
  MatrixInstruction instruction;
  DataType sum;
  bool swapped;
  bool interprets;  // its epilogue
  int local_splits;
  MmaOperand left;
  MmaOperand right;

 private:
  bool leaves_room(int warps_down, int warps_across) const;
  int staging_bytes(int warps, int warp_m) const;
  void divide_among_warps();
};

}  // namespace tilesmith
