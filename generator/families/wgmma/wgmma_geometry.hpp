// The sizes that follow from a wgmma kernel's parameters. "Rows" and "columns" are the instruction's: rows
// come from its left operand, in bands of 64.
#pragma once

#include "generator/families/indexed.hpp"
#include "generator/families/wgmma/expression_store.hpp"
#include "runtime/model/targets.hpp"
#include "tsm/operands/slab_layout.h"

namespace tilesmith {

// Only one generation has the instruction, so a kernel's parameters imply its target.
const Target& wgmma_target();

// One operand's tile in a pipeline stage: slabs of swizzled lines, each filled by one TMA box per sharer.
struct OperandTile {
  DataType type;
  int rows;
  int depth;
  bool k_major;
  bool compressed;
  int sharers;               // blocks of the cluster that need this same tile
  bool has_patches = false;  // which the producers rewrite in the stage
  bool is_by_lanes = false;  // the consumers load it into registers
  Coding coding = {};        // if it is quantised
  int row_step = 0;          // if it is a routed B, which comes in multiples of so many rows

  tsm::sparse24::Layout sparse_layout() const { return {bytes_of(type)}; }
  tsm::SlabLayout slabs() const {
    const int size = bytes_of(type);
    return {size, rows, depth, k_major, has_patches && !k_major ? tsm::patch_rows * size : 128};
  }
  bool is_quantised() const { return coding.codes != Codes::none; }
  bool is_split() const {
    return (has_patches || is_by_lanes) && type == DataType::f32;
  }  // into terms of bf16
  DataType multiplied() const { return is_split() ? DataType::bf16 : type; }
  bool may_be_shared() const { return lines_per_slab() % (8 * sharers) == 0; }
  int line_bytes() const { return compressed ? tsm::sparse24::value_row_bytes : slabs().line_bytes(); }
  int lines_per_slab() const { return row_step != 0 ? row_step : slabs().slab_lines(); }
  int bytes() const;
  int metadata_bytes() const;
  Box box() const { return {line_bytes() / bytes_of(type), lines_per_slab() / sharers}; }
};

OperandTile operand_tile(const ProblemType& type, const Parameters& chosen, Side side);

// What lands in each block of a cluster that splits K, for a team of so many bands.
int landing_bytes(int bands, int columns, int cluster_splits);

struct WgmmaGeometry {
  static constexpr int working_registers = 40;  // addresses, loop state and the epilogue, beside the sums

  WgmmaGeometry(const ProblemType& type, const Parameters& chosen);

  int consumer_rows() const { return ping_pong ? left.rows : left.rows / teams; }
  int bands() const { return consumer_rows() / 64; }
  int registers_beside_finisher() const;  // of a consumer
  int producer_registers_beside_finishers() const;
  int room_for_finisher() const;  // in registers
  int finishers() const { return store && store->has_finishers() ? teams : 0; }
  int threads() const { return 128 * (1 + consumers + finishers()); }
  int step_k() const { return (left.compressed ? 64 : 32) / bytes_of(left.multiplied()); }
  bool may_pair_bands() const {
    return (swapped ? right.rows : consumer_rows()) == 2 * tsm::band_rows &&
           (swapped ? right : left).sharers == 1 && cluster_splits == 1;
  }
  bool has_patches() const { return left.has_patches || right.has_patches; }

  int accumulator_registers() const {
    return (bands() + recent_sets()) * right.rows / 2 + fragment_registers();
  }
  int fragment_registers() const;  // or those of block scales
  int recent_sets() const;         // of sums that are yet to be promoted
  int launch_registers() const;    // what every thread starts with
  int consumer_registers() const;  // what a consumer can have, once the producer has given up its own
  int producer_registers() const;

  // Columns that leave at a time: by TMA (0 if they never do), and by runs.
  int tma_chunk() const;
  int run_chunk() const;
  int deferred_pieces() const;  // of a TMA chunk each, that wait in registers for the next tile
  int deferred_registers() const { return deferred_pieces() * piece_registers(); }
  int piece_registers() const { return store ? store->piece_registers() : tma_chunk() / 4; }
  Box d_box() const;
  int run_pitch() const { return swapped ? (run_chunk() | 8) : 64 + 4; }
  ScatterStaging scatter_staging() const { return {DataType::f32, {consumer_rows(), right.rows}}; }
  int staging_bytes() const;  // of one team

  int stage_bytes() const {
    return left.bytes() + right.bytes() + left.metadata_bytes() + right.metadata_bytes();
  }
  int staging_offset(int stages) const;
  int team_sums_offset(int stages) const { return staging_offset(stages) + teams * staging_bytes(); }
  int team_sums_bytes() const { return (local_splits - 1) * left.rows * right.rows * 4; }
  int barriers_offset(int stages) const { return team_sums_offset(stages) + team_sums_bytes(); }
  int barrier_bytes(int stages) const {
    return 8 * (2 * stages + (has_patches() ? stages : 1) + (ping_pong || left.is_split() ? 2 : 0));
  }
  int shared_bytes(int stages) const { return barriers_offset(stages) + barrier_bytes(stages); }
  int resident_blocks(int stages) const;  // on one multiprocessor

  DataType output;
  bool swapped;
  bool is_promoted;
  bool is_grouped;
  bool is_routed;
  bool is_indexed;
  bool ping_pong;
  int cluster_splits;
  OperandTile left;
  OperandTile right;
  int local_splits;  // warpgroups of a team, which take turns at the stages
  int teams;
  int consumers;
  bool is_tight = true;  // output leaves in smaller chunks, which makes room for another stage
  bool is_general;       // or else its epilogue is an expression
  std::optional<ExpressionStore> store;  // for that, unless a cluster adds the sums
};

}  // namespace tilesmith
