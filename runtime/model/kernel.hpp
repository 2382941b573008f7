// A generated kernel, as the runtime sees it.
#pragma once

#include <tuple>

#include "runtime/model/request.hpp"

namespace tilesmith {

// Whether the family's kernels are compared with the others for the shape.
inline bool competes(Family family, const Shape& shape) {
  constexpr double most_thin_uses = 24;  // of each element, by products
  constexpr i64 least_split_k = 256;     // from here on, the terms' error is less than that of sums in f32
  if (family == Family::bf16x6) return shape.k >= least_split_k;
  const auto share = [](i64 size) { return 1 / static_cast<double>(size); };
  return family != Family::thin || share(shape.m) + share(shape.n) + share(shape.k) >= 1 / most_thin_uses;
}

// Whether the family's interpreter takes such a gate. TMA brings the halves of a dense A in turns.
inline bool interprets(Family family, const ProblemType& type, Gating gating) {
  if (gating == Gating::none) return true;
  if (type.indexed) return false;
  return gating == Gating::alternate ||
         ((family == Family::wgmma || family == Family::quantised) && !type.formats.is_compressed(Side::a) &&
          type.stored_k_major(Side::a));
}

// A routed wgmma kernel has an instruction for each multiple of this, up to its own number of columns.
constexpr int routed_column_step(int columns) { return columns <= 16 ? 8 : columns <= 160 ? 16 : 32; }

// With more than four loops that decode or scale, ptxas runs out of registers.
constexpr int least_routed_columns(int columns, Family family) {
  const int step = routed_column_step(columns);
  return family == Family::quantised ? std::max(step, columns - 3 * step)
                                     : std::max(step, columns - 7 * step);
}

// What a launch needs to know of a GEMM kernel.
struct Tiling {
  static constexpr int thin_threads = 128;

  Family family = Family::simt;
  ProblemType type;  // as the kernel reads it; simt takes any transposes
  Extent tile;
  int depth = 0;
  int stages = 1;
  Extent cluster{1, 1};
  bool swapped = false;  // wgmma's left operand is B
  Box a_box;
  Box b_box;
  Box d_box;               // a piece of D that is stored in bulk, if one ever is
  int cluster_splits = 1;  // blocks of a cluster that share one tile's K
  bool ping_pong = false;
  double pace = 1;             // how long its k-blocks really take, over what the cost model derives
  int local_splits = 1;        // warpgroups that decode weights, or lanes of a thin kernel, that share a K
  int resident_blocks = 1;     // that fit one multiprocessor together
  bool has_finishers = false;  // warpgroups that run the epilogue under the next tile's products
  EpilogueKernel epilogue_kernel = EpilogueKernel::general;

  bool has_matrix_instructions() const { return tilesmith::has_matrix_instructions(family); }
  int units_per_cluster() const { return family == Family::thin ? thin_threads / local_splits : 1; }

  // Operands that are not aligned to 16 bytes, or not as stored, must first be copied.
  bool needs_alignment() const {
    if (family == Family::mma) return is_low_precision(type.a);
    return has_matrix_instructions() && family != Family::transposing;
  }

  // A triangle needs square tiles, and a staircase ones that lie within a step.
  bool takes(Pattern pattern) const {
    if (pattern == Pattern::whole) return true;
    if (!type.admits(pattern) || family == Family::thin || cluster_splits != 1 ||
        epilogue_kernel == EpilogueKernel::interpreted)
      return false;
    const auto rows = [&](Side side) { return tile.along(side) * cluster.along(side); };
    if (tsm::is_triangle(pattern)) return rows(Side::a) == rows(Side::b);
    return tsm::stair_step % rows(stair_side(pattern)) == 0 && tsm::stair_step % depth == 0;
  }

  // Whether it gathers the call's B as it loads it.
  bool gathers(const GemmRequest& call) const {
    return call.b.is_gathered() && is_by_wgmma() && call.is_as_stored() && call.suits_tma() &&
           tsm::can_gather(tile.n, bytes_of(type.b), cluster.m);
  }

  // Whether it reads the call's operands from copies, where there are any.
  bool needs_copies(const GemmRequest& call) const {
    return call.b.is_gathered() ? family != Family::simt && !gathers(call) : needs_alignment();
  }

  bool is_by_wgmma() const { return family == Family::wgmma || family == Family::quantised; }

  // A tile multiplies a multiple of so many columns.
  int column_step() const {
    return type.routed && is_by_wgmma() && !swapped ? routed_column_step(tile.n) : tile.n;
  }

  int least_columns() const {
    return column_step() == tile.n ? tile.n : least_routed_columns(tile.n, family);
  }

  // Whether its stores take alpha * sums + beta * C straight from registers.
  bool updates_in_place() const { return is_general() && family == Family::dmma; }

  bool adds_bias_in_place() const { return is_general() && d_box.inner != 0 && type.sum() == DataType::f32; }
  bool is_general() const { return epilogue_kernel == EpilogueKernel::general; }

  // Whether it runs on matrix instructions, and has no slow way to the call's epilogue.
  bool is_specialised_for(const GemmRequest& call) const {
    if (type.indexed)
      return serves(call.type) &&
             (call.epilogue_kind != EpilogueKind::custom || epilogue_kernel == EpilogueKernel::compiled);
    if (!has_matrix_instructions() || epilogue_kernel == EpilogueKernel::interpreted || !serves(call.type) ||
        !competes(family, call.shape) || type.quantises_d != call.type.quantises_d)
      return false;
    return type.epilogue == call.type.epilogue ||
           (call.epilogue_kind == EpilogueKind::update && updates_in_place()) ||
           (call.epilogue_kind == EpilogueKind::bias && adds_bias_in_place());
  }

  // For a call with this epilogue, it takes the rows of A's two halves in turns. An indexed product has them
  // so already.
  bool interleaves_halves(const Epilogue& epilogue) const {
    return epilogue.gating() == Gating::halves && !is_general() && !type.indexed;
  }

  // Or, of a compressed A, their bands. Each half must then be whole bands.
  bool pairs_bands() const {
    return interleaves_halves(type.epilogue) && is_by_wgmma() && type.formats.is_compressed(Side::a);
  }

  bool serves(const Epilogue& epilogue) const {
    if (epilogue_kernel == EpilogueKernel::interpreted)
      return epilogue && interprets(family, type, epilogue.gating());
    return is_general() || epilogue == type.epilogue;
  }

  Box box(Side side) const { return side == Side::a ? a_box : b_box; }
  Side left_side() const { return swapped ? Side::b : Side::a; }
  int cluster_size() const { return cluster.area() * cluster_splits; }

  // A kernel that promotes its sums also serves a call that need not, and a grouped one a single product.
  bool multiplies(const ProblemType& problem) const {
    if (family == Family::simt) return type.elements() == problem.elements();
    ProblemType relaxed = problem.of_kernel();
    relaxed.fast_sums = relaxed.fast_sums && type.fast_sums;
    relaxed.grouped = relaxed.grouped || type.grouped;
    relaxed.quantises_d = relaxed.quantises_d && type.quantises_d;
    relaxed.epilogue = type.epilogue;
    if (family == Family::transposing)
      std::tie(relaxed.trans_a, relaxed.trans_b) = std::pair(problem.trans_a, problem.trans_b);
    return type == relaxed;
  }
  bool serves(const ProblemType& problem) const {
    return multiplies(problem) && serves(problem.epilogue) && takes(problem.pattern);
  }
};

struct Kernel {
  std::string name;
  int threads = 0;
  int shared_bytes = 0;
  std::optional<Tiling> tiling;  // helpers have none

  // Relative to the library's folder.
  std::string source_file;
  std::string code_file;  // empty if it is yet to be compiled
  u64 code_bytes = 0;
  std::string portable_file;  // PTX; empty if there is none

  int cluster_size() const { return tiling ? tiling->cluster_size() : 1; }
};

constexpr int default_raster_width = 8;

// A kernel with the values of its launch arguments.
struct Solution {
  int kernel = 0;
  int splits = 0;         // GlobalSplitU; 0 leaves it to the cost model
  int raster_width = 1;   // WorkGroupMapping
  bool stream_k = false;  // instead of splits
  bool dependent_launch = true;
  bool cache_hints = true;
  int prefetch_mib = -1;  // EarlyPrefetch; negative to go by the shape

  auto operator<=>(const Solution&) const = default;
};

}  // namespace tilesmith
