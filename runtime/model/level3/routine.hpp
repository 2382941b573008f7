// A call of a level-3 routine, as far as it decides the steps.
#pragma once

#include "runtime/model/request.hpp"

namespace tilesmith {

// It has the values of tsm_routine.
enum class Routine { gemmt = 1, syrk, herk, syr2k, her2k, symm, hemm, trmm, trsm };

constexpr Names<Routine, 9> names(Routine /*tag*/) {
  return {{{Routine::gemmt, "gemmt"},
           {Routine::syrk, "syrk"},
           {Routine::herk, "herk"},
           {Routine::syr2k, "syr2k"},
           {Routine::her2k, "her2k"},
           {Routine::symm, "symm"},
           {Routine::hemm, "hemm"},
           {Routine::trmm, "trmm"},
           {Routine::trsm, "trsm"}}};
}

// The others read a triangle of A, which stands on a side.
constexpr bool writes_triangle(Routine routine) { return routine < Routine::symm; }
constexpr bool is_triangular(Routine routine) { return routine >= Routine::trmm; }
constexpr bool has_rank_2k(Routine routine) { return routine == Routine::syr2k || routine == Routine::her2k; }
constexpr bool reads_b(Routine routine) { return routine != Routine::syrk && routine != Routine::herk; }
constexpr bool is_hermitian(Routine routine) {
  return routine == Routine::herk || routine == Routine::her2k || routine == Routine::hemm;
}

// Why the routine does not take the types; empty if it does.
std::string objection_to(Routine routine, DataType input, DataType output);

// A matrix, or its transpose.
struct MatrixView {
  Matrix stored;
  bool is_transposed = false;

  i64 rows() const { return is_transposed ? stored.outer : stored.inner; }
  i64 columns() const { return is_transposed ? stored.inner : stored.outer; }

  MatrixView transposed() const { return {stored, !is_transposed}; }
  MatrixView conjugated(bool conjugates) const;
  MatrixView block(Range of_rows, Range of_columns) const;
  MatrixView some_rows(Range of_rows) const { return block(of_rows, {0, columns()}); }
  MatrixView some_batches(Range batches) const;

  // The first `count` blocks of so many rows of one matrix, as a batch.
  MatrixView stacked(i64 block_rows, i64 count) const;

  // Its columns are the operand's K.
  tsm::DenseOperand as_operand() const { return stored.as_operand(is_transposed); }
};

struct RoutineRequest {
  Routine routine = Routine::gemmt;
  MatrixView a;  // op(A)
  MatrixView b;  // likewise; A again where the routine has no B
  Matrix c;
  bool is_right = false;
  bool is_lower = true;  // as it is stored
  bool is_unit = false;
  bool scales = true;  // alpha may be other than 0
  bool reads_c = false;
  u64 workspace = 0;
  u64 workspace_bytes = 0;

  bool has_product() const { return scales && a.columns() != 0; }
};

// Rows and columns of op(A) and op(B), and of C.
struct RoutineShapes {
  struct Sides {
    i64 rows;
    i64 columns;
  };

  RoutineShapes(Routine routine, bool is_right, const Shape& shape);

  Sides a;
  Sides b;
  Sides c;
};

}  // namespace tilesmith
