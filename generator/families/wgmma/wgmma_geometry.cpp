#include "generator/families/wgmma/wgmma_geometry.hpp"

#include <algorithm>
#include <numeric>

namespace tilesmith {
namespace {

constexpr int registers_per_multiprocessor = 65536;

// A wide tile comes faster as one box than as several that cover less.
int routed_row_step(const ProblemType& type, const Parameters& chosen) {
  const int rows = chosen.tile->n;
  if (type.formats.is_quantised(Side::b))
    return chosen.swapped.value() ? tsm::band_rows : routed_column_step(rows);
  return chosen.swapped.value() || rows > 96 ? rows : routed_column_step(rows);
}

}  // namespace

OperandTile operand_tile(const ProblemType& type, const Parameters& chosen, Side side) {
  const bool transposes = chosen.family == Family::transposing && !type.k_major(side);
  const bool is_prepared = transposes || chosen.family == Family::bf16x6;
  const bool is_by_lanes = is_prepared && (side == Side::b) == chosen.swapped && bytes_of(type.a) == 4;
  return {type.element(side),
          chosen.tile->along(side),
          chosen.depth.value(),
          type.stored_k_major(side) && !transposes,
          type.formats.of(side) == OperandFormat::sparse24,
          chosen.cluster->along(other_side(side)),
          is_prepared && !is_by_lanes,
          is_by_lanes || (type.formats.is_quantised(side) && !is_fp8(type.a)),
          type.coding(side),
          type.routed && side == Side::b ? routed_row_step(type, chosen) : 0};
}

const Target& wgmma_target() {
  static const Target& only = *std::ranges::find_if(all_targets(), &Target::has_wgmma);
  return only;
}

int OperandTile::bytes() const {
  if (is_quantised()) return (rows + (row_step != 0 ? 8 : 0)) * coding.line_bytes();
  if (!compressed) return slabs().bytes();
  return rows / 64 * static_cast<int>(sparse_layout().band_values(tsm::sparse24::stored({depth})).value);
}

int OperandTile::metadata_bytes() const {
  if (is_quantised())
    return (rows / tsm::quantised::unit_rows + (row_step != 0 ? 1 : 0)) * coding.unit_bytes();
  if (is_split() && has_patches) return bytes() / 2;
  return compressed ? rows / 64 * static_cast<int>(sparse_layout().band_metadata({depth}).value) : 0;
}

int landing_bytes(int bands, int columns, int cluster_splits) {
  return cluster_splits == 1
             ? 0
             : round_up(bands * columns, 8 * cluster_splits) * tsm::band_rows * bytes_of(DataType::f32);
}

WgmmaGeometry::WgmmaGeometry(const ProblemType& type, const Parameters& chosen)
    : output(type.output),
      swapped(chosen.swapped.value()),
      is_promoted(type.is_promoted()),
      is_grouped(type.grouped),
      is_routed(type.routed),
      is_indexed(type.indexed),
      ping_pong(chosen.ping_pong.value_or(false)),
      cluster_splits(chosen.cluster_splits.value_or(1)),
      left(operand_tile(type, chosen, swapped ? Side::b : Side::a)),
      right(operand_tile(type, chosen, swapped ? Side::a : Side::b)),
      local_splits(chosen.local_splits.value_or(1)),
      teams(local_splits > 1                    ? ceil_div(left.rows, 128)
            : ping_pong || left.rows % 128 == 0 ? 2
                                                : left.rows / 64),
      consumers(teams * local_splits),
      is_general(chosen.is_general()) {
  if (!is_general && cluster_splits == 1 && !is_indexed) {
    // If the stages are yet to be counted, only an interpreter's staging comes before them.
    const bool comes_first = chosen.epilogue_kernel == EpilogueKernel::interpreted;
    const int taken = chosen.stages
                          ? staging_offset(*chosen.stages) + team_sums_bytes() + barrier_bytes(*chosen.stages)
                      : comes_first ? 0
                                    : wgmma_target().shared_bytes;
    store.emplace(type, chosen,
                  ConsumerSums{bands(), right.rows, swapped, ping_pong ? 1 : teams,
                               consumer_registers() - bands() * right.rows / 2 - fragment_registers(),
                               room_for_finisher()},
                  (wgmma_target().shared_bytes - taken) / teams);
  }
  if (!chosen.stages) return;
  is_tight = false;  // for the size with roomy staging
  is_tight = shared_bytes(*chosen.stages) > wgmma_target().shared_bytes;
}

int WgmmaGeometry::fragment_registers() const {
  if (right.is_quantised()) return right.coding.is_by_band ? 0 : right.rows / 4;
  return !left.is_by_lanes ? 0 : left.is_split() ? 40 : 16 * bands();
}

// A second set needs a second promotion in each k-block.
int WgmmaGeometry::recent_sets() const {
  if (!is_promoted) return left.is_split() ? 1 : 0;
  const bool has_room =
      (bands() + 2) * right.rows / 2 + fragment_registers() + working_registers <= consumer_registers();
  return has_room && !left.compressed && !is_grouped && bands() * left.depth > 4 * step_k() &&
                 left.depth >= 4 * step_k()
             ? 2
             : 1;
}

// Five warpgroups start with 96 registers each. A consumer that decodes needs more, at its finisher's cost.
int WgmmaGeometry::registers_beside_finisher() const { return left.is_by_lanes ? 104 : 96; }

int WgmmaGeometry::producer_registers_beside_finishers() const {
  return is_routed ? producer_registers() : 24;
}

int WgmmaGeometry::room_for_finisher() const {
  const bool has_room = teams == 2 && local_splits == 1 && !ping_pong && !has_patches() &&
                        (left.is_quantised() ? left.is_by_lanes && !is_routed : !left.is_by_lanes) &&
                        accumulator_registers() - fragment_registers() <= 64;
  const int team_registers = (5 * 96 - producer_registers_beside_finishers()) / 2 / 8 * 8;
  return !has_room ? 0 : team_registers - registers_beside_finisher();
}

int WgmmaGeometry::launch_registers() const {
  return std::min(248, registers_per_multiprocessor / threads() / 8 * 8);
}

int WgmmaGeometry::producer_registers() const {
  if (left.is_split() || is_indexed) return 72;
  const OperandTile& b = swapped ? left : right;
  const bool gathers = is_routed && !b.is_quantised() && tsm::can_gather(b.rows, bytes_of(b.type), b.sharers);
  return is_grouped || has_patches() || gathers ? 56 : consumers > 2 ? 32 : 40;
}

int WgmmaGeometry::consumer_registers() const {
  return std::min(248, (launch_registers() * (1 + consumers) - producer_registers()) / consumers / 8 * 8);
}

// Each block also takes 1 KiB that it cannot use. No tile is small enough for three.
int WgmmaGeometry::resident_blocks(int stages) const {
  const bool has_memory = 2 * shared_bytes(stages) + 1024 <= wgmma_target().shared_bytes;
  // In fewer, ptxas spills: results are narrowed beside the sums, and integers are finished in f64.
  const int extra =
      (is_integer(left.type) ? 32 : 0) + (left.compressed ? 8 : 0) + (is_grouped || is_routed ? 16 : 0);
  // A thread gets them in eights.
  const int registers = round_up(accumulator_registers() * 5 / 4 + working_registers + extra, 8);
  const bool has_registers = 2 * threads() * registers <= registers_per_multiprocessor;
  return has_memory && has_registers && is_general && !is_indexed && !left.is_split() ? 2 : 1;
}

int WgmmaGeometry::tma_chunk() const {
  // stmatrix moves 16 columns of 16-bit values. Pieces of 8 pay only if they are few.
  return cluster_splits == 1 && !is_indexed && is_float16(output) && (right.rows % 16 == 0 || right.rows < 32)
             ? std::gcd(right.rows, is_tight ? 32 : 64)
             : 0;
}

// Ping-pong hides its stores anyway, and a group's next tile may be another product's.
int WgmmaGeometry::deferred_pieces() const {
  const int pieces = store ? store->pieces() : tma_chunk() == 0 ? 0 : bands() * right.rows / tma_chunk();
  if (pieces == 0 || ping_pong || local_splits > 1 || is_grouped || is_integer(left.type)) return 0;
  if (left.is_quantised() && right.rows <= 64) return 0;  // every instruction of such a loop counts
  const int spare = consumer_registers() - accumulator_registers() - working_registers -
                    (is_routed && left.is_quantised() ? 48 : 16);
  // More could only be of wide or many outputs, whose expressions need registers too.
  return std::clamp(std::min(spare, 64) / piece_registers(), 0, pieces);
}

Box WgmmaGeometry::d_box() const {
  if (store) return store->piece();
  return tma_chunk() == 0 ? Box{} : swapped ? Box{tma_chunk(), 64} : Box{64, tma_chunk()};
}

int WgmmaGeometry::run_chunk() const { return std::gcd(right.rows, is_tight ? 16 : 32); }

int WgmmaGeometry::staging_offset(int stages) const {
  return round_up(
      std::max(stages * stage_bytes(), teams * landing_bytes(bands(), right.rows, cluster_splits)), 1024);
}

int WgmmaGeometry::staging_bytes() const {
  if (store) return store->staging_bytes();
  if (is_indexed) return scatter_staging().bytes();
  if (cluster_splits > 1) return 16;  // for the barrier on which sums land
  const int by_runs = (swapped ? 64 : run_chunk()) * run_pitch() * bytes_of(DataType::f32);
  const int two_tma_buffers = 2 * 64 * tma_chunk() * bytes_of(output);
  return round_up(std::max(by_runs, two_tma_buffers), 1024);
}

}  // namespace tilesmith
