#include "generator/families/mma_amd/amd_geometry.hpp"

#include <bit>
#include <tuple>

namespace tilesmith {
namespace {

using Route = AmdOperand::Route;

constexpr int simds = 4;  // of a multiprocessor
constexpr int most_waves = 16;
constexpr int most_unasked_waves = 8;  // that share a tile
constexpr int addressable_registers = 256;
constexpr int extended_registers = 960;  // of 1024, since some instructions reach only the first 256
constexpr int most_unheld_sums = 64;
constexpr int most_lone_sums = 288;
constexpr int address_registers = 20;
constexpr int conversion_registers = 8;
constexpr int far_sparse_registers = 16;  // measured, of 2:4 kernels that read several steps ahead
constexpr int epilogue_registers = 72;    // beside the sums

}  // namespace

MatrixInstruction amd_matrix_instruction(const ProblemType& type, const Parameters& wanted,
                                         const Target& target) {
  const bool takes_32 =
      wanted.amd.instruction_side >= 32 && wanted.tile->m % 32 == 0 && wanted.tile->n % 32 == 0;
  MatrixInstruction instruction =
      matrix_instruction(type, target, {takes_32 ? 32 : 16, wanted.amd.instruction_k.value_or(0)}).value();
  if (wanted.amd.read_width && !type.is_24()) {
    const int repeats = *wanted.amd.read_width * instruction.parts / instruction.k;
    instruction.repeats = std::bit_floor<unsigned>(std::clamp(repeats, 1, instruction.repeats));
  }
  return instruction;
}

std::optional<AmdGeometry> AmdGeometry::of(const ProblemType& type, const Parameters& wanted,
                                           const Target& target) {
  const MatrixInstruction instruction = amd_matrix_instruction(type, wanted, target);
  const Extent instructions{wanted.tile->m / instruction.rows, wanted.tile->n / instruction.rows};
  std::optional<AmdGeometry> best;
  std::array<int, 6> best_rank{};
  for (Extent waves{1, 1}; waves.m <= most_waves; ++waves.m) {
    for (waves.n = 1; waves.area() * wanted.local_splits.value_or(1) <= most_waves; ++waves.n) {
      const bool is_asked = waves == wanted.amd.waves;
      if (instructions.m % waves.m != 0 || instructions.n % waves.n != 0) continue;
      if (waves.area() > most_unasked_waves && !is_asked) continue;
      const AmdGeometry geometry(type, wanted, instruction, target, waves);
      if (geometry.staging_bytes() > target.shared_bytes) continue;
      // A wave for each SIMD if it can read ahead, and else two; then square parts, which read the least.
      const bool reads_ahead = geometry.spare_registers(1) >= 0;
      const int count = waves.area();
      const std::array rank{std::max(0, -geometry.spare_registers(0)),
                            is_asked ? 0 : 1,
                            reads_ahead ? 0 : 1,
                            count < (reads_ahead ? 1 : 2) * simds ? 100 - count : count,
                            instructions.m / waves.m + instructions.n / waves.n,
                            waves.m};
      if (!best || rank < best_rank) std::tie(best, best_rank) = std::pair(geometry, rank);
    }
  }
  return best;
}

AmdGeometry::AmdGeometry(const ProblemType& type, const Parameters& wanted, const MatrixInstruction& chosen,
                         const Target& target, Extent waves)
    : instruction(chosen),
      left(type, type.formats.compressed_side(), wanted, chosen, target,
           wanted.tile->along(type.formats.compressed_side()) / waves.along(type.formats.compressed_side())),
      right(type, other_side(left.side), wanted, chosen, target,
            wanted.tile->along(other_side(left.side)) / waves.along(other_side(left.side))),
      local_splits(wanted.local_splits.value_or(1)),
      loads_ahead(std::min(wanted.amd.loads_ahead.value_or(2), 2)),
      chiplets(wanted.amd.chiplets.value_or(target.chiplets)),
      target_(&target),
      sum_(type.sum()),
      waves_(waves) {
  settle_stages(wanted.stages);
  if (loads_ahead == 1 && left.route != Route::registers && right.route != Route::registers) loads_ahead = 2;
  const int most_ahead = std::min(wanted.amd.reads_ahead.value_or(1), steps());
  while (reads_ahead < most_ahead && spare_registers(reads_ahead + 1) >= 0) ++reads_ahead;
}

// Two if they fit. Padding gives way to them.
void AmdGeometry::settle_stages(std::optional<int> wanted) {
  const bool allows_one = left.route == Route::registers && right.route == Route::registers;
  stages = std::max(wanted.value_or(2), allows_one ? 1 : 2);
  if (!wanted && allows_one && shared_bytes() > target_->shared_bytes) stages = 1;
  for (AmdOperand* operand : {&left, &right}) {
    const AmdOperand plain = *operand;
    operand->pad();
    if (shared_bytes() > target_->shared_bytes) *operand = plain;
  }
}

int AmdGeometry::staging_bytes() const {
  constexpr int lines = 16;
  return waves_.area() * local_splits * lines * (operand(Side::a).wave_rows + tsm::run_length) *
         bytes_of(sum_);
}

// Of one lane, with the fragments of so many steps beside those that it multiplies.
int AmdGeometry::spare_registers(int steps_ahead) const {
  const int run_words = instruction.step_k() / instruction.parts * bytes_of(instruction.left) / 4;
  const int left_words = instruction.is_sparse ? run_words / 2 + 1 : run_words * (is_complex(sum_) ? 3 : 1);
  const int right_words = run_words * (is_complex(sum_) ? 2 : 1);
  int others = address_registers + (instruction.is_sparse && steps_ahead > 1 ? far_sparse_registers : 0);
  for (const auto& [own, words] : {std::pair(&left, left_words), std::pair(&right, right_words)}) {
    const int fragments = own->reader == AmdOperand::Reader::mx ? own->read_registers()
                                                                : own->wave_rows / instruction.rows * words;
    const bool is_rearranged = own->reader == AmdOperand::Reader::mn_major ||
                               own->read_registers() != fragments ||
                               bits_of(left.coding.codes) != bits_of(right.coding.codes);
    others += own->copy_registers(threads()) + steps_ahead * fragments +
              std::max(fragments, own->read_registers()) + (is_rearranged ? fragments / 4 : 0);
    // What is widened, or has its zeros put back, is made while all that was read is still held.
    if (own->read_registers() < fragments) others += own->read_registers() + conversion_registers;
  }
  others = std::max(others, epilogue_registers);
  const int sums = sum_registers();

  const int own = target_->capacity.registers / ceil_div(waves_.area() * local_splits, simds);
  if (target_->capacity.has_separate_accumulators) return own - std::max(sums, others);
  if (target_->has_accumulator_registers) {
    // Sums that overflow the accumulators are moved back and forth, which takes registers too.
    const int most_sums = steps_ahead == 0 ? most_lone_sums : addressable_registers;
    return std::min({most_sums - sums, addressable_registers - others, own - others - sums});
  }
  return std::min(own, target_->has_extended_registers ? extended_registers : addressable_registers) -
         others - sums;
}

// Only a wave that has its SIMD alone is sure of all the accumulators.
bool AmdGeometry::holds_sums() const {
  return target_->has_accumulator_registers && waves_.area() * local_splits <= simds &&
         sum_registers() > most_unheld_sums && sum_registers() <= addressable_registers;
}

AmdParameters AmdGeometry::in_effect() const {
  const AmdOperand& a = operand(Side::a);
  const AmdOperand& b = operand(Side::b);
  const auto mask_of = [&](Route route) { return (a.route == route ? 1 : 0) + (b.route == route ? 2 : 0); };
  const auto load_width = [](const AmdOperand& of) { return std::max(1, of.load_bytes / bytes_of(of.type)); };
  constexpr std::array direct_codes{0, 2, 3, 1};
  const auto if_target = [](bool has_it, int value) { return has_it ? std::optional(value) : std::nullopt; };
  return {
      .moved_operands = if_target(target_->has_data_mover, mask_of(Route::data_mover)),
      .instruction_side = instruction.rows,
      .instruction_k = instruction.k,
      .read_width = std::min(instruction.step_k() / instruction.parts, 16 / bytes_of(instruction.left)),
      .direct_operands = if_target(target_->direct_load_bytes > 0, direct_codes.at(mask_of(Route::direct))),
      .load_width_a = load_width(a),
      .load_width_b = load_width(b),
      .waves = waves_,
      .vector_width_a = a.vector_width,
      .vector_width_b = b.vector_width,
      .loads_ahead = loads_ahead,
      .reads_ahead = reads_ahead,
      .chiplets = chiplets};
}

}  // namespace tilesmith
