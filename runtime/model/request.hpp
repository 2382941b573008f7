#pragma once

#include <limits>

#include "runtime/model/matrix.hpp"
#include "runtime/model/problem_type.hpp"

namespace tilesmith {

enum class EpilogueKind : unsigned char {
  plain,   // D is alpha * A * B
  bias,    // plus a bias, and nothing else
  update,  // plus beta * C, and nothing else
  fields,  // any others of tsm_gemm_args
  custom   // an expression of the caller's
};

constexpr EpilogueKind kind_of_fields(bool reads_c, bool has_bias, bool has_others) {
  if (has_others || (reads_c && has_bias)) return EpilogueKind::fields;
  return reads_c ? EpilogueKind::update : has_bias ? EpilogueKind::bias : EpilogueKind::plain;
}

constexpr i64 most_routed_columns = i64{1} << 26;

// All of a product that decides its kernel and its time. A call has one, and so has a config's problem: of
// the matrices' addresses, only the alignment counts.
struct GemmRequest {
  ProblemType type;
  Shape shape;
  Matrix a;
  Matrix b;
  Matrix d;
  EpilogueKind epilogue_kind = EpilogueKind::plain;
  u64 workspace_bytes = 0;
  int most_blocks = std::numeric_limits<int>::max();

  const Matrix& operand(Side side) const { return side == Side::a ? a : b; }
  Matrix& operand(Side side) { return side == Side::a ? a : b; }

  i64 d_batches() const { return type.routed ? 1 : shape.batch; }

  // Whether an output can leave by TMA, and as which tensor.
  bool stores_in_bulk(const Matrix& output) const {
    return type.routed ? output.suits_windows() : output.suits_tma();
  }
  TensorDescription stored_tensor(const Matrix& output, Box box) const {
    return type.routed ? output.as_windows(box) : output.as_tensor(box);
  }

  // Whether A and B have the types and the transposes that kernels are built for.
  bool is_as_stored() const {
    return std::ranges::none_of(both_sides, [&](Side side) {
      return operand(side).is_converted || type.stored_k_major(side) != type.k_major(side);
    });
  }

  // Whether TMA can read both where they are, and can count their sizes in its 32 bits.
  bool suits_tma() const;
  bool has_tma_extents() const;

  // Keeps a block of D, from `start` and of at most `size`. K stays whole, and so does a compressed operand,
  // and M under a gate.
  void cut_to(const Shape& start, const Shape& size);

  // As ProblemType::as_read_by().
  void read_by(Family family);

  // Batches that share A become one product, as far as these matrices go.
  bool may_fold_batches() const;
  void fold_batches();
};

}  // namespace tilesmith
