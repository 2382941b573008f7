// A routine is a sequence of launches: products, and small kernels for what lies on a diagonal.
#pragma once

#include <functional>
#include <variant>

#include "runtime/model/level3/routine.hpp"
#include "runtime/model/level3/sweeps.hpp"

namespace tilesmith {

// What stands for a product's alpha or beta. The last three are the routine's own.
enum class Coefficient { zero, one, minus_one, alpha, conjugate_alpha, beta };

struct ProductStep {
  GemmRequest request;  // with what is left of the workspace
  Matrix c;
  Coefficient alpha;
  Coefficient beta;
  u64 least_bytes = 0;  // of that, or else the routine would take other steps
};

// As tsm::Sweep.
struct SweepStep {
  SweepGeometry geometry;
  MatrixView triangle;
  bool is_lower;
  MatrixView from;
  MatrixView to;
  std::optional<MatrixView> copy;
  bool is_scaled;

  // The warps of a block wait for each other's loads from shared memory. So a few sides are spread over many.
  int panel_sides() const {
    if (geometry.kind != SweepKind::narrow) return geometry.sides;
    return static_cast<int>(std::min<i64>(ceil_div<i64>(to.columns() * to.stored.batch, 48), geometry.sides));
  }
  i64 panels() const { return ceil_div<i64>(to.columns(), panel_sides()); }
};

// As tsm::Mirroring.
struct MirrorStep {
  MatrixView matrix;
  bool is_lower;
  i64 block_rows;
  Matrix to;
};

using Step = std::variant<ProductStep, SweepStep, MirrorStep>;

// Visits each step in turn, with how much of the workspace's start holds copies meanwhile. Throws
// TSM_INVALID_ARGUMENT if there is too little of it.
void walk_steps(const RoutineRequest& request, const std::function<void(const Step& step, u64 held)>& visit);

}  // namespace tilesmith
