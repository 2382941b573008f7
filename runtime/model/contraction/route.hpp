// The ways to run a contraction as batched products. Indices that follow each other in every tensor that
// stays in place are one dimension. A tensor that is copied takes whatever order the others need.
#pragma once

#include "runtime/model/contraction/contraction.hpp"
#include "runtime/model/indexing.hpp"

namespace tilesmith::contraction {

// Indices, the fastest first.
class Chain {
 public:
  void add(int index, i64 extent) {
    indices_[count_++] = static_cast<unsigned char>(index);
    extent_ *= extent;
  }

  const unsigned char* begin() const { return indices_.data(); }
  const unsigned char* end() const { return begin() + count_; }
  bool empty() const { return count_ == 0; }
  i64 extent() const { return extent_; }

 private:
  std::array<unsigned char, std::size_t{2} * most_indices> indices_{};
  int count_ = 0;
  i64 extent_ = 1;
};

// One launch's view of a tensor.
struct Placed {
  Matrix matrix;  // of its address, only the alignment counts
  bool is_k_major = false;
};

struct Route {
  Copies copies = 0;
  bool is_swapped = false;  // B gives the rows
  Chain m;
  Chain n;
  Chain k;
  Chain batch;
  Chain looped;  // a launch for each of their values
  Placed left;
  Placed right;
  Matrix d;
  std::optional<Indexing> indexing;
  bool interleaves = false;  // a gate's halves, so that its plain products gate alternate rows
  double microseconds = 0;

  Role left_role() const { return is_swapped ? of_b : of_a; }
  Role right_role() const { return is_swapped ? of_a : of_b; }
  bool is_copied(Role role) const { return (copies & copy_of(role)) != 0; }
  const Matrix& matrix_of(Role role) const {
    return role == of_d ? d : (role == left_role() ? left : right).matrix;
  }

  bool has_halves(const Contraction& whole) const {
    return whole.gate.gating == tsm::Gating::halves && !interleaves;
  }
  Chain rows_of_d(const Contraction& whole) const;  // without a gate's side

  // Where the products find it. A copy has only the indices with a stride.
  std::vector<i64> strides_in(const Contraction& whole, Role role) const;
  double copy_bytes(const Contraction& whole, Role role) const;  // 0 if it stays in place
  double copy_bytes(const Contraction& whole) const;
};

// How a tensor's copy is laid out.
Matrix copied_matrix(const Contraction& whole, Role role, const Chain& inner, const Chain& outer,
                     const Chain& batch);
Placed copied_operand(const Contraction& whole, Role role, const Chain& rows, const Route& route);

// The one with the least estimated time, among the wanted ones if there are any. Nothing if all need
// more than so many bytes. Each thread remembers its recent answers.
std::optional<Route> best_route(const Contraction& whole, double most_copy_bytes);

}  // namespace tilesmith::contraction
