// D = alpha * (the sum of A * B over the indices that D lacks) + beta * C, as a list of indices.
#pragma once

#include "runtime/model/contraction/tensor.hpp"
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

  bool moves(Role role) const {
    return strides[role] != 0 || (role <= of_b && window_steps[role] != Positions{});
  }
  Kind kind() const {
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
struct Term {
  u64 origin;
  DataType type;
  bool is_output;

  bool operator==(const Term&) const = default;
};

struct Contraction {
  // Throws TSM_INVALID_ARGUMENT, and names the tensors. C is ignored unless it is read. `scales` is false if
  // alpha is 0.
  Contraction(const std::array<Tensor, roles>& tensors, bool scales, bool is_c_read);

  void add_term(const std::string& name, const Tensor& term, const Tensor& d,
                bool is_output);  // throws likewise

  // The same with one index kept to a range.
  Contraction slice(int index, Range range) const;

  // Of all the indices of a kind.
  double extent(Kind kind) const;
  bool is_c_like_d() const;
  bool operator==(const Contraction&) const = default;

  std::vector<Index> indices;  // with extents above 1
  std::array<u64, roles> origins{};
  std::array<DataType, roles> types{};
  std::array<Windows, 2> windows{};
  std::vector<Term> terms;
  bool is_empty = false;
  bool has_product = true;  // if not, no index is summed or moves A or B
  bool reads_c;
  bool accumulates = false;  // beta is 1, whatever the call says
  bool is_linear = true;     // it has no activation and no expression
  std::optional<Copies> wanted_copies;
  std::optional<bool> is_indexed;  // its products, where they can be; nothing for whichever is faster
};

}  // namespace tilesmith::contraction
