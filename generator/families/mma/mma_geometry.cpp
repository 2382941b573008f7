#include "generator/families/mma/mma_geometry.hpp"

#include <algorithm>

namespace tilesmith {
namespace {

constexpr int least_warps = 4;  // one for each of a multiprocessor's schedulers, if the tile has so many
constexpr int most_warps = 8;   // more would leave each too few registers
constexpr int most_sum_registers = 128;

}  // namespace

MmaOperand mma_operand(const ProblemType& type, const Parameters& chosen, Side side) {
  return {side,
          type.formats.of(side),
          type.element(side),
          chosen.tile->along(side),
          chosen.depth.value(),
          type.stored_k_major(side)};
}

// The padding puts the lines that a warp reads at once into different banks. Most reads take 16 bytes of
// each; those of NVIDIA's f64 instruction take 4 elements along K, or 8 across it. CDNA serves two
// neighbouring pieces of a K-major line in one turn, and reads other lines an element at a time.
int MmaOperand::pitch(const Target& target) const {
  const int size = bytes_of(type);
  if (!is_low_precision(type)) return line_length() + (k_major ? 4 : 32 / size);
  if (is_swizzled(target) || (target.is_amd() && !k_major)) return line_length();
  if (target.wave_size == 64) return line_length() + 32 / size;
  return line_length() + (line_length() * size % 32 == 0 ? 16 / size : 0);
}

int MmaOperand::bytes(const Target& target) const {
  const int metadata =
      is_sparse()
          ? rows * static_cast<int>(tsm::sparse24::Layout{bytes_of(type)}.band_metadata({depth}).value) /
                tsm::sparse24::band_rows
          : 0;
  return (k_major ? rows : depth) * pitch(target) * bytes_of(type) + metadata;
}

MmaGeometry::MmaGeometry(const ProblemType& type, const Parameters& chosen, const Target& target_)
    : target(target_),
      instruction(matrix_instruction(type, target).value()),
      sum(type.sum()),
      swapped(type.formats.compressed_side() == Side::b),
      interprets(chosen.epilogue_kernel == EpilogueKernel::interpreted),
      local_splits(chosen.local_splits.value_or(1)),
      left(mma_operand(type, chosen, swapped ? Side::b : Side::a)),
      right(mma_operand(type, chosen, swapped ? Side::a : Side::b)) {
  divide_among_warps();
}

// Whether two warps can share a scheduler.
bool MmaGeometry::leaves_room(int warps_down, int warps_across) const {
  const int threads = warps_down * warps_across * target.wave_size;
  const int sums =
      left.rows * right.rows * (is_complex(sum) ? 2 : 1) * bytes_of(instruction.sum()) / 4 / threads;
  // A complex product has more fragments at hand, and so has one that converts its elements. An
  // interpreter in f64 needs as much room.
  const bool is_crowded = is_complex(sum) || is_fp8(left.type) || (interprets && sum == DataType::f64);
  return warps_down * warps_across * local_splits <= most_warps &&
         sums * (is_crowded ? 2 : 1) <= most_sum_registers;
}

void MmaGeometry::divide_among_warps() {
  const int longest_line = std::max(left.line_length(), right.line_length()) * bytes_of(left.type) / 16;
  std::optional<std::array<int, 3>> best;
  for (int down = 1; down <= most_warps; ++down) {
    for (int across = 1; down * across <= most_warps; ++across) {
      if (left.rows % (16 * down) != 0 || right.rows % (instruction.columns * across) != 0) continue;
      const int count = down * across;
      const int warps = count * local_splits;
      if (!leaves_room(down, across) || longest_line > warps * target.wave_size) continue;
      if (staging_bytes(warps, swapped ? right.rows / across : left.rows / down) > target.shared_bytes)
        continue;
      // Near to the least warps, and then square, which reads the least shared memory.
      const std::array rank{count < least_warps ? 100 - count : count, left.rows / down + right.rows / across,
                            down};
      if (best && *best <= rank) continue;
      best = rank;
      left.warp_rows = left.rows / down;
      right.warp_rows = right.rows / across;
    }
  }
}

bool MmaGeometry::unrolls_steps() const {
  if (local_splits > 1) return false;
  return !is_low_precision(left.type) ||
         (instruction.left == left.type && left.depth <= 4 * instruction.step_k());
}

bool MmaGeometry::prefetches() const {
  return unrolls_steps() && left.is_swizzled(target) && left.depth > instruction.step_k();
}

// A warp's lanes take whole lines of its staging.
bool MmaGeometry::stores_plainly() const {
  return right.is_swizzled(target) && !swapped && local_splits == 1 &&
         left.warp_rows <= tsm::run_length * target.wave_size;
}

bool MmaGeometry::staggers() const {
  return unrolls_steps() && warps() == most_warps && left.depth > instruction.step_k() &&
         !is_low_precision(left.type) && !is_complex(sum);
}

int MmaGeometry::staging_bytes(int warps, int warp_m) const {
  return warps * staging_lines() * (warp_m + tsm::run_length) * bytes_of(sum);
}

int MmaGeometry::shared_bytes(int stages) const {
  const int staging = fits_registers() ? staging_bytes(warps(), (swapped ? right : left).warp_rows) : 0;
  return std::max(stages * (left.bytes(target) + right.bytes(target)), staging);
}

}  // namespace tilesmith
