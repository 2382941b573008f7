// What the runtime passes to a kernel whose epilogue is an expression. Like arguments.h, this is part of the
// library format.
#pragma once

#include "tsm/arguments.h"

// The operations of expressions, each with the number of its arguments, and whether it takes many
// instructions. expressions/operations.h computes them. Kernels' names depend on their order.
// clang-format off
#define TSM_OPERATIONS(X) \
  X(add, 2, false) X(subtract, 2, false) X(multiply, 2, false) X(divide, 2, true) X(min, 2, false) X(max, 2, false) \
  X(less, 2, false) X(less_equal, 2, false) X(equal, 2, false) X(not_equal, 2, false) X(where, 3, false) \
  X(negate, 1, false) X(abs, 1, false) X(relu, 1, false) X(exp, 1, true) X(log, 1, true) X(sqrt, 1, true) \
  X(tanh, 1, false) X(erf, 1, true) X(sigmoid, 1, false) X(gelu, 1, false) X(gelu_erf, 1, true) X(gelu_slope, 1, true)
// clang-format on

namespace tsm {

#define TSM_ROW(name, ...) name,
enum class Operation : u8 { TSM_OPERATIONS(TSM_ROW) };
#undef TSM_ROW

// Which rows of the product give one row of a gated D: two that follow each other, or one of each half.
enum class Gating : int { none, alternate, halves };

// An input or an output, as a matrix of D's shape. A vector has one step of 0, and a scalar has two.
struct Leaf {
  OutputMatrix matrix;
  int m_step;
  ElementType type;
  f64 value;  // of a scalar that is not in memory

  TSM_FUNCTION bool is_in_memory() const { return matrix.batches.data || matrix.batches.pointers; }
};

constexpr int most_leaves = 16;
constexpr int most_mapped_leaves = 6;  // matrices that TMA moves, beside D

struct FusedProduct : Product {
  TensorMap maps[most_mapped_leaves];
  Leaf leaves[most_leaves];  // D is the first
  i64 rows;                  // of D
  u32 input_matrices;        // a bit for each such leaf
  u32 wide_leaves;           // and for each that WideAccess can move
};

// One instruction of a machine with the registers x and y. It fetches y, sets x, and may then keep x.
struct alignas(4) Step {
  enum class Action : u8 {
    load,      // x = y
    compute,   // x = operation(x, y, kept[other])
    reversed,  // x = operation(y, x)
    write      // x goes to the leaf `other`
  };
  enum class Source : u8 { none, sums, leaf, constant, kept };

  Action action : 2;
  Source source : 3;
  bool keeps : 1;
  Operation operation;
  u8 index;  // among the source's values
  u8 other : 4;
  u8 place : 4;  // where x is kept
};

// An expression for the interpreter. At first x holds the sums of side 0, and at last it is written to D.
struct Program {
  static constexpr int most_operations = 64;
  static constexpr int most_steps = 3 * most_operations + most_leaves;
  static constexpr int most_constants = 16;
  static constexpr int most_kept = 12;

  Gating gating;
  int count;
  f64 constants[most_constants];
  Step steps[most_steps];
};

constexpr int second_pass_lines = 4;  // columns of D, of which a thread takes a run each

struct InterpretedProduct : FusedProduct {
  Program program;
};
static_assert(sizeof(Products<1, InterpretedProduct>) <= 4096 - 256);

}  // namespace tsm
