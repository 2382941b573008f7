// Compares a D that is quantised as tokens. It reads the buffer by the manual, with none of the kernels'
// code.
#pragma once

#include "bounded.h"

namespace tsm::oracle {

// An index is one line, padding included.
struct CompareTokens {
  enum Verdict : u8 { right, wrong_scale, wrong_code };
  static constexpr int length = 128;

  View d;  // only its sizes and its type count
  const Bounded* expected;
  const u8* lines;
  i64 line_count;
  Verdict* verdicts;

  TSM_FUNCTION Position start_of(i64 index) const {
    const i64 padded = round_up<i64>(d.columns, 64);
    const i64 k_blocks = ceil_div<i64>(d.rows, length);
    return {index / padded / k_blocks, index / padded % k_blocks * length, index % padded};
  }

  TSM_FUNCTION u64 operator()(i64 index) const {
    verdicts[index] = verdict_on(index);
    return verdicts[index] != right ? 1 : 0;
  }

 private:
  TSM_FUNCTION Bounded expected_at(Position start, int k) const {
    if (start.column >= d.columns || start.row + k >= d.rows) return {};
    return expected[(start.batch * d.columns + start.column) * d.rows + start.row + k];
  }

  TSM_FUNCTION Verdict verdict_on(i64 index) const {
    constexpr double division_error = 0x1p-23;
    const Position start = start_of(index);
    const double scale =
        read(ElementType::f32, lines + line_count * length, index / 16 * 16 + index % 8 * 2 + index / 8 % 2);
    double least = 0;
    double most = 0;
    for (int k = 0; k < length; ++k) {
      const Bounded value = expected_at(start, k);
      if (!is_finite(value.value)) return is_nan(scale) ? right : wrong_scale;
      least = fmax(least, fabs(value.value) - value.error);
      most = fmax(most, fabs(value.value) + value.error);
    }
    if (is_nan(scale)) return is_finite(rounded_to(d.type, most)) ? wrong_scale : right;
    if (scale < least / 448 * (1 - division_error) - 0x1p-150 ||
        scale > most / 448 * (1 + division_error) + 0x1p-150)
      return wrong_scale;
    for (int k = 0; k < length; ++k) {
      const i64 byte = 16 * (k / 16 ^ start.column % 8) + 4 * (k / 2 % 4) + k % 2 + 2 * (k / 8 % 2);
      const double code = read(ElementType::e4m3, lines, index * length + byte);
      const Bounded value = expected_at(start, k);
      const double slack = value.error + division_error * value.reach();
      const auto nearest = [&](double to) {
        return scale > 0 ? rounded_to(ElementType::e4m3, to / scale) : 0;
      };
      if (!(code >= nearest(value.value - slack) && code <= nearest(value.value + slack))) return wrong_code;
    }
    return right;
  }
};

}  // namespace tsm::oracle
