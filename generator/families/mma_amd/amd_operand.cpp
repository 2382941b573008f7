#include "generator/families/mma_amd/amd_operand.hpp"

#include <bit>

namespace tilesmith {
namespace {

constexpr int widest_access = 16;

int power_of_two_within(int wanted, int least, int most) {
  return static_cast<int>(std::bit_floor<unsigned>(std::clamp(wanted, least, std::max(least, most))));
}

}  // namespace

AmdOperand::Route route_of(const Parameters& wanted, Side side, const Target& target) {
  const bool is_a = side == Side::a;
  if (target.has_data_mover && (wanted.amd.moved_operands.value_or(0) & (is_a ? 1 : 2)) != 0)
    return AmdOperand::Route::data_mover;
  const int direct = wanted.amd.direct_operands.value_or(0);
  // Only registers can hold a k-block until a single stage is free.
  const bool is_direct =
      target.direct_load_bytes > 0 && wanted.stages != 1 && (direct == 1 || direct == (is_a ? 2 : 3));
  return is_direct ? AmdOperand::Route::direct : AmdOperand::Route::registers;
}

AmdOperand::AmdOperand(const ProblemType& problem, Side side_of_product, const Parameters& wanted,
                       const MatrixInstruction& instruction, const Target& target, int rows_of_wave)
    : side(side_of_product),
      format(problem.formats.of(side)),
      type(is_mx() ? instruction.left : problem.element(side)),
      coding(problem.coding(side)),
      rows(wanted.tile->along(side)),
      wave_rows(rows_of_wave),
      depth(wanted.depth.value()),
      k_major(problem.stored_k_major(side) || is_24()),
      route(route_of(wanted, side, target)),
      side_(instruction.rows),
      run_(instruction.step_k() / instruction.parts),
      parts_(instruction.parts),
      wave_size_(target.wave_size),
      bank_bytes_(target.bank_bytes) {
  const int size = bytes_of(type);
  const auto length = static_cast<tsm::u32>(line_bytes());
  if (route == Route::data_mover && is_24()) {
    lines = tsm::BlockedLines{length};
  } else if (route == Route::data_mover || !k_major) {
    lines = tsm::PitchedLines{length};
  } else {
    lines = tsm::SwizzledLines{length, static_cast<tsm::u32>(bank_bytes_)};
  }

  const std::optional<int> load_width = side == Side::a ? wanted.amd.load_width_a : wanted.amd.load_width_b;
  load_bytes =
      power_of_two_within(load_width.value_or(widest_access) * size, std::max(4, size), widest_access);
  if (route == Route::data_mover) load_bytes = widest_access;
  // A wave's direct load has 4 bytes a lane or the most, and a 2:4 operand's metadata follow right behind it.
  if (route == Route::direct &&
      (load_bytes != target.direct_load_bytes || (is_24() && value_bytes() % (wave_size_ * load_bytes) != 0)))
    load_bytes = 4;

  const std::optional<int> width = side == Side::a ? wanted.amd.vector_width_a : wanted.amd.vector_width_b;
  const bool can_transpose = target.has_transposing_reads && size == 2 && run_ >= transposed_depth();
  // A K-major stage has its rows in the instructions' order, which only dense buffer loads can arrange.
  const bool keeps_order = k_major && (format != OperandFormat::dense || route == Route::data_mover);
  const int widest = keeps_order ? 1 : std::min(wave_rows / side_, widest_access / size);
  vector_width = power_of_two_within(width.value_or(k_major || can_transpose ? 1 : widest), 1, widest);
  reader = is_24()                              ? Reader::sparse24
           : is_mx()                            ? Reader::mx
           : k_major                            ? Reader::k_major
           : can_transpose && vector_width == 1 ? Reader::transposing
                                                : Reader::mn_major;
}

// Of each line, the lanes of one part read a span. Those of the parts, and the lines of one transposing read,
// should lie side by side in the banks.
void AmdOperand::pad() {
  auto* const pitched = std::get_if<tsm::PitchedLines>(&lines);
  if (pitched == nullptr) return;
  const int span = side_ * vector_width * bytes_of(type);
  const bool transposes = reader == Reader::transposing;
  if (route == Route::data_mover) {
    // It pads every line alike, and only some lengths.
    if (std::has_single_bit(pitched->pitch) && pitched->pitch > widest_access && pitched->pitch <= 1024)
      pitched->pitch += transposes ? span : widest_access;
    return;
  }
  if (transposes && pitched->pitch / span % 2 == 0) pitched->pitch += span;
  if (parts_ == 1) return;
  const int part_bytes = span * (transposes ? transposed_depth() : 1);
  const auto banks = static_cast<tsm::u32>(bank_bytes_);
  pitched->gap_lines = run_;
  pitched->gap = (std::min(part_bytes, bank_bytes_) - run_ * pitched->pitch) % banks;
}

int AmdOperand::line_bytes() const {
  return is_mx() ? coding.line_bytes() : (!k_major ? rows : is_24() ? depth / 2 : depth) * bytes_of(type);
}

int AmdOperand::value_bytes() const {
  return std::visit([&](const auto& own) { return static_cast<int>(own.bytes(k_major ? rows : depth)); },
                    lines);
}

int AmdOperand::metadata_bytes() const {
  if (is_mx()) return rows / tsm::quantised::unit_rows * coding.unit_bytes();
  const i64 band_metadata = tsm::sparse24::Layout{bytes_of(type)}.band_metadata({depth}).value;
  return is_24() ? static_cast<int>(rows * band_metadata / tsm::sparse24::band_rows) : 0;
}

int AmdOperand::bytes() const {
  const int unit = route == Route::direct ? wave_size_ * (is_24() ? 4 : load_bytes) : 1;
  return round_up(value_bytes() + metadata_bytes(), unit);
}

int AmdOperand::copy_registers(int threads) const {
  if (route == Route::data_mover) return 0;
  const int loads = ceil_div(value_bytes(), threads * load_bytes);
  const int metadata_words = ceil_div(bytes() - value_bytes(), threads * 4);
  return route == Route::direct ? loads + metadata_words : loads * (1 + load_bytes / 4) + 2 * metadata_words;
}

int AmdOperand::read_registers() const {
  const int instructions = wave_rows / side_;
  const int size = bytes_of(type);
  if (is_mx()) return instructions * (run_ * bits_of(coding.codes) / 32 + 1);
  if (reader != Reader::mn_major) return instructions * (is_24() ? run_ * size / 8 + 1 : run_ * size / 4);
  int words = instructions / vector_width * ceil_div(vector_width * size, 4);
  for (int width = 1; width < vector_width; width *= 2) words += ceil_div((instructions & width) * size, 4);
  return run_ * words;
}

}  // namespace tilesmith
