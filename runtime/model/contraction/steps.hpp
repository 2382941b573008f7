// A contraction is a sequence of launches: products, and copies of the tensors that those cannot reach.
#pragma once

#include <memory>
#include <variant>

#include "runtime/model/contraction/terms.hpp"
#include "runtime/model/contraction/tiles.hpp"

namespace tilesmith::contraction {

constexpr u64 least_workspace = 1 << 20;        // for a call that needs copies
constexpr u64 usual_copy_bytes = u64{1} << 30;  // past this, a call asks only for what it cannot do without

struct CopyStep {
  Copy copy;
  Role role;  // a term counts as C, or as D if it is an output
};

struct ProductStep {
  Placed left;
  Placed right;
  Matrix d;
  u64 c;             // with the strides of D; 0 if it is not read
  bool is_swapped;   // `left` is B
  bool accumulates;  // beta is 1
  u64 held;          // bytes at the workspace's start, by copies
  std::shared_ptr<const Indexing> indexing = {};
  std::vector<std::pair<OperandKind, Matrix>> terms = {};  // with only their places and types
  bool interleaves = false;                                // as in Route

  Shape shape() const {
    const auto [m, k] = left.is_k_major ? std::pair(left.matrix.outer, left.matrix.inner)
                                        : std::pair(left.matrix.inner, left.matrix.outer);
    return {m, d.outer, k, d.batch};
  }
};

using Step = std::variant<CopyStep, ProductStep>;

// A call whose copies do not fit is halved. Throws TSM_INVALID_ARGUMENT if that does not help.
std::vector<Step> steps_for(const Contraction& whole, u64 workspace, u64 workspace_bytes);

// Those for all the workspace that the call would like, anywhere.
std::vector<Step> usual_steps_for(const Contraction& whole);

bool has_indexed_product(const std::vector<Step>& steps);

// Off Hopper, an indexed product is faster than copies only if it moves whole pieces of 16 bytes.
bool suit_mma(const std::vector<Step>& steps);

}  // namespace tilesmith::contraction
