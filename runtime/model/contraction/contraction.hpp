// D = alpha * (the sum of A * B over the indices that D lacks) + beta * C, as a list of indices.
#pragma once

#include "runtime/model/contraction/tensor.hpp"
#include "tsm/expression_arguments.h"
#include "tsm/permutation.h"

namespace tilesmith::contraction {

// The tensors' places in arrays.
enum Role : int { of_a, of_b, of_c, of_d };
constexpr int roles = 4;

// A bit for each of A, B and D.
using Copies = unsigned;
constexpr Copies copy_of(Role role) { return role == of_d ? 4 : 1U << role; }
constexpr Copies all_copies = 7;

constexpr int most_terms = 16;

using Positions = std::array<i64, tsm::Permutation::most_windows>;

// The dimension of the product that an index is part of.
enum class Kind { m, n, k, batch };

struct Index {
  i64 extent = 1;
  bool is_summed = false;
  std::array<i64, roles> strides{};
  std::array<Positions, 2> window_steps{};  // in A and B
  int label = 0;
  std::array<i64, most_terms> term_strides{};
  bool is_side = false;                // of a gate: it has the extent 2, and D lacks it
  std::optional<Kind> kept_kind = {};  // where a gate has nothing to multiply

  bool moves(Role role) const {
    return strides[role] != 0 || (role <= of_b && window_steps[role] != Positions{});
  }
  bool is_in_d() const { return !is_summed && !is_side; }
  Kind kind() const {
    if (kept_kind) return *kept_kind;
    return is_summed ? Kind::k : !moves(of_b) ? Kind::m : moves(of_a) ? Kind::batch : Kind::n;
  }

  bool operator==(const Index&) const = default;
};

// As in tsm::Permutation.
struct Windows {
  int count = 0;
  Positions origin{};
  Positions lengths{1, 1, 1, 1};

  bool operator==(const Windows&) const = default;
};

// A tensor that the epilogue's expression reads or writes, beside D.
struct TermTensor {
  u64 origin;
  DataType type;
  bool is_output;
  bool is_half;  // it lacks a gate's side, as D does

  bool operator==(const TermTensor&) const = default;
};

// The index that a gate halves is two: the side, and what D has of it. Both have its label.
struct Gate {
  tsm::Gating gating = tsm::Gating::none;
  int label = 0;
  i64 half = 0;

  bool halves(int some) const { return gating != tsm::Gating::none && some == label; }

  // Of one of the two, in a tensor that has all of the index.
  i64 stride_along(const Index& part, i64 stride) const {
    if (gating == tsm::Gating::alternate) return part.is_side ? stride : 2 * stride;
    return part.is_side ? half * stride : stride;
  }

  bool operator==(const Gate&) const = default;
};

struct Contraction {
  // Throws TSM_INVALID_ARGUMENT, and names the tensors. C is ignored unless it is read. `scales` is false if
  // alpha is 0. A gate halves the index whose extent in D is half of that in A or B.
  Contraction(const std::array<Tensor, roles>& tensors, bool scales, bool is_c_read,
              tsm::Gating gating = tsm::Gating::none);

  // Throws likewise.
  void add_term(const std::string& name, const Tensor& term, const Tensor& d, bool is_output, bool is_half);

  // The same with one index kept to a range.
  Contraction slice(int index, Range range) const;

  // Of all the indices of a kind.
  double extent(Kind kind) const;
  bool is_c_like_d() const;
  std::optional<int> side() const;
  bool is_linear() const { return !has_activation && !has_expression; }
  bool operator==(const Contraction&) const = default;

  std::vector<Index> indices;  // with extents above 1
  std::array<u64, roles> origins{};
  std::array<DataType, roles> types{};
  std::array<Windows, 2> windows{};
  std::vector<TermTensor> terms;
  Gate gate;
  bool is_empty = false;
  bool has_product = true;  // if not, no index is summed or moves A or B
  bool reads_c;
  bool accumulates = false;  // beta is 1, whatever the call says
  bool has_activation = false;
  bool has_expression = false;
  std::optional<Copies> wanted_copies;
  std::optional<bool> is_indexed;  // its products, where they can be; nothing for whichever is faster
};

}  // namespace tilesmith::contraction
