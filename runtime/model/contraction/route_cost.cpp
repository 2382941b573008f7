#include "runtime/model/contraction/route_cost.hpp"

namespace tilesmith::contraction {
namespace {

constexpr double launch_microseconds = 3.5;
constexpr double tile_microseconds = 0.8;  // on one multiprocessor, beside its products
constexpr double multiprocessors = 132;
constexpr double bytes_per_microsecond = 3.7e6;

double multiply_adds_per_microsecond(DataType type) {
  if (is_complex(type)) return 7e6;
  if (type == DataType::tf32) return 1.6e8;
  return bytes_of(type) > 2 ? 3e7 : 6.6e8 / bytes_of(type);
}

double copy_microseconds(double bytes) { return launch_microseconds + 2 * bytes / bytes_per_microsecond; }

double bytes_in(const Matrix& matrix) {
  return Shape{matrix.inner, matrix.outer, bytes_of(matrix.type), matrix.stride != 0 ? matrix.batch : 1}
      .multiply_adds();
}

// Of one launch.
double product_microseconds(const Route& route) {
  const Matrix& d = route.d;
  const DataType type = route.left.matrix.type;
  const bool is_wide = bytes_of(type) > 2;
  const i64 line = 64 / bytes_of(type);
  const Shape padded{round_up<i64>(d.inner, is_wide ? 32 : 64), round_up<i64>(d.outer, 16),
                     round_up(route.k.extent(), line), d.batch};
  const double tiles =
      Shape{ceil_div<i64>(d.inner, 128), ceil_div<i64>(d.outer, 128), 1, d.batch}.multiply_adds();
  // Narrow types wait for TMA, which is slow on lines that are short and start anywhere.
  double tile = tile_microseconds;
  for (const Placed* operand : {&route.left, &route.right}) {
    const Matrix& matrix = operand->matrix;
    const bool has_short_lines = matrix.inner * bytes_of(type) < 256 && matrix.ld * bytes_of(type) % 128 != 0;
    if (!is_wide && !operand->is_k_major && has_short_lines) tile *= 1.6;
  }
  const double arithmetic =
      padded.multiply_adds() / multiply_adds_per_microsecond(type) + tiles * tile / multiprocessors;
  double traffic = 0;
  double detours = 0;
  for (const Matrix* matrix : {&route.left.matrix, &route.right.matrix, &d}) {
    traffic += bytes_in(*matrix) / bytes_per_microsecond;
    if (!matrix->is_empty() && !matrix->suits_tma()) detours += 1.2 * copy_microseconds(bytes_in(*matrix));
  }
  // Each short matrix of a batch ends in a tile that is filled in part.
  if (is_wide && d.batch > 1) traffic *= 1 + std::min(48 / static_cast<double>(d.inner), 0.5);
  return launch_microseconds + std::max(arithmetic, traffic) + 0.2 * std::min(arithmetic, traffic) + detours;
}

}  // namespace

double microseconds_of(const Route& route, const Contraction& whole) {
  double total = static_cast<double>(route.looped.extent()) * product_microseconds(route);
  for (const Role role : {of_a, of_b, of_d}) {
    const int passes = !route.is_copied(role) ? 0 : role == of_d && whole.reads_c ? 2 : 1;
    total += passes * copy_microseconds(route.copy_bytes(whole, role));
  }
  return total;
}

}  // namespace tilesmith::contraction
