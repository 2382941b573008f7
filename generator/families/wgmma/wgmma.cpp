#include "generator/families/wgmma/wgmma.hpp"

#include <algorithm>

#include "generator/families/indexed.hpp"
#include "generator/families/parts.hpp"
#include "generator/families/wgmma/wgmma_values.hpp"

namespace tilesmith {
namespace {

constexpr int most_stages = 8;
constexpr int instruction_registers = 28;  // what one wgmma needs beside its sums

constexpr TypeList wgmma_inputs{DataType::f16,  DataType::bf16, DataType::tf32,
                                DataType::e4m3, DataType::e5m2, DataType::i8};

constexpr Rule sparse_is_left{"sparse-is-left",
                              "only wgmma's left operand can be 2:4, which fixes SwapOperands"};
constexpr Rule tile_size{"tile-size", "no side of a tile can be near 512 or beyond"};
constexpr Rule cluster_use{"cluster-use", "a cluster either shares loads or splits K"};
constexpr Rule ping_pong{"ping-pong", "it takes tiles of 64 or 128 rows, and no ClusterSplitU"};

bool prefers_swap(const ProblemType& type, Extent tile) {
  if (type.is_24()) return type.formats.compressed_side() == Side::b;
  if (type.routed && tile.m % 64 == 0) return false;  // only the instruction's columns can be narrowed
  if (tile.m % 64 != 0 || tile.n % 64 != 0) return tile.n % 64 == 0 || (tile.m % 64 != 0 && tile.m < tile.n);
  // Promotion leaves no registers for the widest instruction.
  if (type.is_promoted() && std::max(tile.m, tile.n) == 256) return tile.m != 256;
  // The widest instruction reads the least shared memory for each product.
  return tile.n == 128 ? tile.m > 128 : tile.m == 192 && tile.n == 256;
}

int legal_columns(int wanted, const ProblemType& type, bool swapped) {
  // A swizzled line has at least 32 bytes, and the integer instructions have fewer widths.
  const bool k_major = type.stored_k_major(swapped ? Side::a : Side::b);
  const int step = type.routed && !swapped                           ? routed_column_step(wanted)
                   : !k_major || (is_integer(type.a) && wanted > 24) ? 16
                                                                     : 8;
  return std::clamp((wanted + step / 2) / step * step, step, 256);
}

int legal_depth(int wanted, const ProblemType& type) {
  const int size = bytes_of(type.a);
  const int depth = nearest_legal(wanted * size, {64, 128, 256, 512}) / size;
  if (!type.is_24()) return depth;
  return std::clamp(depth, static_cast<int>(tsm::sparse24::Layout{size}.block().value),
                    tsm::sparse24::k_multiple);
}

// The integer epilogue computes in f64. With less room than this, ptxas spills.
int working_registers(const ProblemType& type) {
  const int integer_epilogue = type.is_24() ? 32 : 24;
  return WgmmaGeometry::working_registers + (is_integer(type.a) ? integer_epilogue : 0);
}

}  // namespace

bool WgmmaFamily::takes(const ProblemType& type, const Target& target) const {
  return target.runs_warp_specialised() && wgmma_inputs.contains(type.a) &&
         has_parts(type, &OperandParts::by_copy_engine);
}

Parameters WgmmaFamily::legalise(const ProblemType& type, Parameters wanted, const Target& target) const {
  if (type.indexed) wanted = as_indexed(type, wanted);
  const Extent tile = wanted.tile.value();
  const bool swapped = wanted.swapped.value_or(prefers_swap(type, tile));
  const int rows = nearest_legal(swapped ? tile.n : tile.m, {64, 128, 192, 256});
  const int columns = legal_columns(swapped ? tile.m : tile.n, type, swapped);
  wanted.swapped = swapped;
  if (std::max(tile.m, tile.n) <= 384) wanted.tile = swapped ? Extent{columns, rows} : Extent{rows, columns};

  wanted.depth = legal_depth(wanted.depth.value(), type);

  wanted.cluster = legal_cluster(wanted.cluster.value());

  wanted.local_splits.reset();
  if (wanted.stages == 1) wanted.stages = 2;
  if (!wanted.stages && std::max(tile.m, tile.n) <= 384) {
    wanted.stages = stages_that_fit(WgmmaGeometry(type, wanted), most_stages, target);
  }
  return wanted;
}

const Rule* WgmmaFamily::broken_rule(const ProblemType& type, const Parameters& chosen,
                                     const Target& target) const {
  if (std::max(chosen.tile->m, chosen.tile->n) > 256) return &tile_size;
  const WgmmaGeometry geometry(type, chosen);
  if (geometry.right.compressed) return &sparse_is_left;
  if (geometry.cluster_splits > 1 && chosen.cluster->area() > 1) return &cluster_use;
  if (geometry.ping_pong && (geometry.left.rows > 128 || geometry.cluster_splits > 1)) return &ping_pong;
  if (geometry.finishers() == 0 &&
      geometry.accumulator_registers() + working_registers(type) > geometry.consumer_registers())
    return &registers_rule;
  // ptxas holds a single instruction to the registers of the launch, whatever setmaxnreg grants.
  if (geometry.right.rows / 2 + instruction_registers > geometry.launch_registers()) return &registers_rule;
  if (geometry.shared_bytes(chosen.stages.value()) > target.shared_bytes) return &shared_memory_rule;
  return geometry.left.may_be_shared() && geometry.right.may_be_shared() ? nullptr : &multicast_share;
}

bool WgmmaFamily::interleaves_halves(const ProblemType& type, const Parameters& wanted) const {
  if (!type.formats.is_compressed(Side::a)) return interprets(Family::wgmma, type, Gating::halves);
  Parameters general = wanted;
  general.epilogue_kernel.reset();
  general = legalise(type, general, wgmma_target());
  return std::max(general.tile->m, general.tile->n) <= 256 && WgmmaGeometry(type, general).may_pair_bands();
}

bool WgmmaFamily::quantises_d(const ProblemType& type, const Parameters& chosen) const {
  const WgmmaGeometry geometry(type, chosen);
  return geometry.store && geometry.store->quantises();
}

Tiling WgmmaFamily::tiling(const ProblemType& type, const Parameters& chosen) const {
  const WgmmaGeometry geometry(type, chosen);
  const bool swapped = geometry.swapped;
  return {.family = chosen.family.value(),
          .type = chosen.family == Family::transposing ? type : type.as_stored(),
          .tile = chosen.tile.value(),
          .depth = chosen.depth.value(),
          .stages = chosen.stages.value(),
          .cluster = chosen.cluster.value(),
          .swapped = swapped,
          .a_box = (swapped ? geometry.right : geometry.left).box(),
          .b_box = (swapped ? geometry.left : geometry.right).box(),
          .d_box = geometry.d_box(),
          .cluster_splits = geometry.cluster_splits,
          .ping_pong = geometry.ping_pong,
          .local_splits = geometry.local_splits,
          .resident_blocks = geometry.resident_blocks(chosen.stages.value()),
          .has_finishers = geometry.finishers() != 0};
}

KernelPlan WgmmaFamily::plan(const ProblemType& type, const Parameters& chosen,
                             const Target& /*target*/) const {
  const WgmmaGeometry geometry(type, chosen);
  const Kernel kernel{kernel_name(type, chosen), geometry.threads(),
                      geometry.shared_bytes(chosen.stages.value()), tiling(type, chosen)};
  const bool may_meet_halves = chosen.epilogue_kernel == EpilogueKernel::interpreted &&
                               interprets(chosen.family.value(), type, Gating::halves);
  const Gating gating = may_meet_halves ? Gating::halves : compiled_epilogue(type, chosen).gating();
  return {kernel, "gemm/wgmma.cu.j2", wgmma_values(kernel, geometry, gating)};
}

const KernelFamily& wgmma_family() {
  static const WgmmaFamily family;
  return family;
}

}  // namespace tilesmith
