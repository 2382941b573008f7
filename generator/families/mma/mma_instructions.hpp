#pragma once

#include "runtime/model/problem_type.hpp"
#include "runtime/model/targets.hpp"

namespace tilesmith {

// A warp-level matrix instruction.
struct MatrixInstruction {
  DataType left;
  DataType right;
  bool is_sparse;
  int k;
  std::string call;  // PTX's name; or an AMD builtin's, with its arguments

  int columns;            // that it takes of the right operand
  int parts;              // AMD: into which the lanes of a row divide K
  std::string_view twin;  // its tsm::host::MatrixUnit
  int rows = 16;
  int repeats = 1;     // AMD: of it in a kernel's step. At first, enough that a lane reads 16 bytes at a time
  bool is_mx = false;  // it takes codes of up to 8 bits, and their scales

  DataType sum() const { return sum_type(left); }
  int step_k() const { return k * repeats; }
};

// Where the target has several.
struct InstructionShape {
  int side = 16;
  int k = 0;  // any
};

// The best that the target has for the type: one that takes it as it is, else one that takes it widened, or
// with its zeros put back. Nothing if there is none. The left operand is the 2:4 one, else A. Of quantised
// operands, it takes only two of MX.
std::optional<MatrixInstruction> matrix_instruction(const ProblemType& type, const Target& target,
                                                    InstructionShape wanted = {});

// The nearest DepthU that a kernel with this instruction can have.
int legal_mma_depth(int wanted, const ProblemType& type, const MatrixInstruction& instruction);

// The nearest LocalSplitU that leaves each split a step of the k-block.
int legal_local_splits(int wanted, int depth, const MatrixInstruction& instruction);

}  // namespace tilesmith
