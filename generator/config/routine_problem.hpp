// A call of a level-3 routine, as a config gives it.
#pragma once

#include "generator/config/keys.hpp"
#include "runtime/model/level3/routine.hpp"

namespace tilesmith {

// It has the values of tsm_transpose.
enum class Transposition { none, transposed, adjoint, conjugated };

// keys_of() says what each field means.
struct RoutineProblem {
  Routine routine = Routine::gemmt;
  DataType input = DataType::f64;
  std::optional<DataType> output;
  bool is_right = false;
  bool is_upper = false;
  bool is_unit = false;
  Transposition trans_a = Transposition::none;
  Transposition trans_b = Transposition::none;
  Shape shape;

  double alpha = 1;
  double beta = 0;
  double alpha_imag = 0;
  double beta_imag = 0;
  bool device_scalars = false;

  bool in_place = true;
  bool strided_batched = true;
  i64 ld_padding = 0;
  i64 offset = 0;
  std::optional<i64> workspace_bytes;
  int max_multiprocessors = 0;

  // Each matrix's `address` is its offset in bytes from an aligned allocation, and its batches are strided.
  RoutineRequest request() const;

  // The distinct products among its steps.
  std::vector<Problem> products() const;

  std::string label() const;  // "trsm f64 left lower N 1024x16"

  // Drops the values that the routine ignores, so that a grid over routines has no repeats. Throws BadValue.
  void settle();

  auto operator<=>(const RoutineProblem&) const = default;
};

template <>
const std::vector<Key<RoutineProblem>>& keys_of<RoutineProblem>();

}  // namespace tilesmith
