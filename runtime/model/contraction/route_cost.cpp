#include "runtime/model/contraction/route_cost.hpp"

#include "runtime/model/kernel.hpp"

namespace tilesmith::contraction {
namespace {

constexpr double launch_microseconds = 3.5;
constexpr double tile_microseconds = 0.8;  // on one multiprocessor, beside its products
constexpr double multiprocessors = 132;
constexpr double bytes_per_microsecond = 3.7e6;

constexpr double l2_bytes_per_microsecond = 5e6;

double multiply_adds_per_microsecond(const Route& route) {
  const DataType type = route.left.matrix.type;
  if (is_complex(type)) return 7e6;
  if (type == DataType::f32 && !route.indexing && competes(Family::bf16x6, {1, 1, route.k.extent(), 1})) return 6e7;
  if (type == DataType::tf32) return 1.6e8;
  return bytes_of(type) > 2 ? 3e7 : 6.6e8 / bytes_of(type);
}

double copy_microseconds(double bytes) { return launch_microseconds + 2 * bytes / bytes_per_microsecond; }

double overlapped(double one, double other) { return std::max(one, other) + 0.2 * std::min(one, other); }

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
      padded.multiply_adds() / multiply_adds_per_microsecond(route) + tiles * tile / multiprocessors;
  double traffic = 0;
  double detours = 0;
  for (const Matrix* matrix : {&route.left.matrix, &route.right.matrix, &d}) {
    traffic += bytes_in(*matrix) / bytes_per_microsecond;
    if (!matrix->is_empty() && !matrix->suits_tma()) detours += 1.2 * copy_microseconds(bytes_in(*matrix));
  }
  // Each short matrix of a batch ends in a tile that is filled in part.
  if (bytes_of(type) >= 8 && d.batch > 1) traffic *= 1 + std::min(48 / static_cast<double>(d.inner), 0.5);
  return launch_microseconds + overlapped(arithmetic, traffic) + detours;
}

// How a tile moves a tensor.
struct Access {
  double run_bytes;  // that lie together
  double piece_bytes;

  // Memory moves whole sectors, and likes whole lines.
  double at_memory() const { return 1 + std::min(16 / run_bytes, 3.0); }
  double at_l2() const { return std::max({32 / run_bytes, 8 / piece_bytes, piece_bytes == 2 ? 16.0 : 1.0}); }
};

Access access_to(const IndexedTensor& tensor, const IndexList& side, int index, i64 tile_side) {
  if (tensor.piece_bytes == 0) return {256, 16};
  const i64 run = std::abs(side.stride(index)) == 1 ? std::min(side.extent(index), tile_side) : 1;
  return {static_cast<double>(run * bytes_of(tensor.type)), static_cast<double>(tensor.piece_bytes)};
}

double indexed_microseconds(const Route& route) {
  const auto& [a, b, d, lead_bits] = route.indexing.value();
  const Extent tile{128, route.n.extent() <= 32 ? 32 : route.n.extent() <= 96 || bytes_of(a.type) > 2 ? 96 : 128};
  const i64 depth = 128 / bytes_of(a.type);
  const auto of_operand = [&](const IndexedTensor& tensor, const Placed& placed, int rows) {
    return placed.is_k_major ? access_to(tensor, tensor.columns, 0, 2 * depth) : access_to(tensor, tensor.rows, 0, rows);
  };
  const Access left = of_operand(a, route.left, tile.m);
  const Access right = of_operand(b, route.right, tile.n);
  Access out = access_to(d, d.rows, lead_bits != 0 ? 1 : 0, tile.m >> lead_bits);
  if (d.piece_bytes < 16) out.piece_bytes = bytes_of(d.type);

  const Shape padded{round_up<i64>(route.m.extent(), tile.m), round_up<i64>(route.n.extent(), 16),
                     round_up(route.k.extent(), depth / 2), route.batch.extent()};
  const Shape tiles{padded.m / tile.m, ceil_div<i64>(padded.n, tile.n), 1, padded.batch};
  const double arithmetic = 1.15 * padded.multiply_adds() / multiply_adds_per_microsecond(route) +
                            tiles.multiply_adds() * tile_microseconds / multiprocessors;
  const double stage_bytes = tile.m * left.at_l2() + static_cast<double>(std::min<i64>(tile.n, padded.n)) * right.at_l2();
  const double l2 = (tiles.multiply_adds() * stage_bytes * static_cast<double>(padded.k * bytes_of(a.type)) +
                     bytes_in(route.d) * out.at_l2()) / l2_bytes_per_microsecond;
  const double memory = (bytes_in(route.left.matrix) * left.at_memory() + bytes_in(route.right.matrix) * right.at_memory() +
                         bytes_in(route.d) * out.at_memory()) / bytes_per_microsecond;
  return launch_microseconds + 1 + overlapped(arithmetic, std::max(l2, memory));
}

}  // namespace

double microseconds_of(const Route& route, const Contraction& whole) {
  double total = route.indexing ? indexed_microseconds(route) : static_cast<double>(route.looped.extent()) * product_microseconds(route);
  for (const Role role : {of_a, of_b, of_d}) {
    const int passes = !route.is_copied(role) ? 0 : role == of_d && whole.reads_c ? 2 : 1;
    total += passes * copy_microseconds(route.copy_bytes(whole, role));
  }
  return total;
}

}  // namespace tilesmith::contraction
