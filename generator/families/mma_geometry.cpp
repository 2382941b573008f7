#include "generator/families/mma_geometry.hpp"

#include <algorithm>

namespace tilesmith {
namespace {

constexpr int least_warps = 4;  // one for each of a multiprocessor's schedulers, if the tile has so many
constexpr int most_warps = 8;   // more would leave each too few registers
constexpr int most_sum_registers = 128;
constexpr int most_amd_registers = 160;  // for sums, copies in flight and fragments, beside addresses

MmaOperand operand_of(const ProblemType& type, const Parameters& chosen, Sparsity side) {
  const bool is_a = side == Sparsity::a;
  return {is_a ? type.input : type.input_b(), is_a ? chosen.tile->m : chosen.tile->n, chosen.depth.value(),
          is_a ? type.as_stored().a_k_major() : type.as_stored().b_k_major(), type.sparse == side};
}

}  // namespace

// The padding puts the lines that a warp reads at once into different banks. Most reads take 16 bytes of
// each; those of NVIDIA's f64 instruction take 4 elements along K, or 8 across it.
int MmaOperand::pitch(const Target& target) const {
  const int size = bytes_of(type);
  if (!target.is_amd() && !suits_wgmma(type)) return line_length() + (k_major ? 4 : 32 / size);
  return line_length() + (line_length() * size % 32 == 0 ? 16 / size : 0);
}

int MmaOperand::bytes(const Target& target) const {
  const int metadata =
      is_sparse
          ? rows * static_cast<int>(tsm::sparse24::Layout{bytes_of(type)}.band_metadata({depth}).value) /
                tsm::sparse24::band_rows
          : 0;
  return (k_major ? rows : depth) * pitch(target) * bytes_of(type) + metadata;
}

MmaGeometry::MmaGeometry(const ProblemType& type, const Parameters& chosen, const Target& target_)
    : target(target_),
      instruction(matrix_instruction(type, target).value()),
      sum(sum_type(type.input)),
      swapped(type.sparse == Sparsity::b),
      local_splits(chosen.local_splits.value_or(1)),
      left(operand_of(type, chosen, swapped ? Sparsity::b : Sparsity::a)),
      right(operand_of(type, chosen, swapped ? Sparsity::a : Sparsity::b)) {
  divide_among_warps();
}

// As a share, in 256ths, of what a thread may use for them.
int MmaGeometry::registers_for(int warps_down, int warps_across) const {
  const int threads = warps_down * warps_across * target.wave_size();
  const int parts = is_complex(sum) ? 2 : 1;
  const int sums = left.rows * right.rows * parts * bytes_of(instruction.sum()) / 4 / threads;
  // A complex product has more fragments at hand, and so has one that converts its elements.
  if (!target.is_amd())
    return 256 * sums * (is_complex(sum) || is_fp8(left.type) ? 2 : 1) / most_sum_registers;
  const int copies = (left.bytes(target) + right.bytes(target)) * 3 / 2 / 4 / threads / local_splits;
  const int fragments = (right.rows / warps_across + 16) / 16 * parts * instruction.step_k() /
                        instruction.parts * bytes_of(instruction.right) / 4;
  return 256 * (sums + copies + 2 * fragments) / most_amd_registers;
}

// Twice the warps leave each half the registers, of which addresses and the epilogue need most.
int MmaGeometry::register_share(int warps) const {
  if (warps <= most_warps) return 256;
  return target.is_amd() && warps <= 2 * most_warps && bytes_of(sum) == 4 ? 64 : 0;
}

void MmaGeometry::divide_among_warps() {
  const int longest_line = std::max(left.line_length(), right.line_length()) * bytes_of(left.type) / 16;
  std::optional<std::array<int, 3>> best;
  for (int down = 1; down <= most_warps; ++down) {
    for (int across = 1; down * across <= most_warps; ++across) {
      if (left.rows % (16 * down) != 0 || right.rows % (instruction.columns * across) != 0) continue;
      const int count = down * across;
      const int warps = count * local_splits;
      if (registers_for(down, across) > register_share(warps) || longest_line > warps * target.wave_size())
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
  if (target.is_amd() || local_splits > 1) return false;
  return !suits_wgmma(left.type) || (instruction.left == left.type && left.depth <= 4 * instruction.step_k());
}

bool MmaGeometry::staggers() const {
  return unrolls_steps() && warps() == most_warps && left.depth > instruction.step_k() && !left.is_sparse &&
         !is_complex(sum);
}

int MmaGeometry::shared_bytes(int stages) const {
  const int staging = fits_registers() ? warps() * staging_lines() * staging_pitch() * bytes_of(sum) : 0;
  return std::max(stages * (left.bytes(target) + right.bytes(target)), staging);
}

}  // namespace tilesmith
