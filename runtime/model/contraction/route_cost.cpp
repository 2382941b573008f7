#include "runtime/model/contraction/route_cost.hpp"

#include <cmath>

#include "runtime/model/contraction/terms.hpp"
#include "runtime/model/kernel.hpp"

namespace tilesmith::contraction {
namespace {

constexpr double launch_microseconds = 3;
constexpr double multiprocessors = 132;
constexpr double bytes_per_microsecond = 3.7e6;
constexpr double l2_bytes_per_microsecond = 5e6;

// On one multiprocessor.
constexpr double tile_microseconds = 1;  // for 128 rows, beside its products
constexpr double short_line_microseconds = 0.008;
constexpr double gathering_microseconds = 0.25;  // for a k-block of B; a third of it beside wide products

constexpr double scattered_per_microsecond = 1.8e6;  // 16-bit results, whose instructions limit them
constexpr double finished_per_microsecond = 1.4e5;   // sums, by a second pass
constexpr double read_per_microsecond = 3.5e5;       // elements of an input, where no copy engine brings them
constexpr double windowed_per_microsecond = 6.5e4;   // vectors of a copy, each tested against the windows

bool is_wide(DataType type) { return bytes_of(type) > 2; }

double multiply_adds_per_microsecond(const Route& route) {
  const DataType type = route.left.matrix.type;
  if (is_complex(type)) return 7e6;
  if (type == DataType::tf32) return 1.6e8;
  if (type == DataType::f32 && !route.indexing && competes(Family::bf16x6, {1, 1, route.k.extent(), 1}))
    return 6e7;
  return is_wide(type) ? 2.8e7 : 6.6e8 / bytes_of(type);
}

double overlapped(double one, double other) { return std::max(one, other) + 0.2 * std::min(one, other); }

double bytes_in(const Matrix& matrix) {
  return Shape{matrix.inner, matrix.outer, bytes_of(matrix.type), matrix.stride != 0 ? matrix.batch : 1}
      .multiply_adds();
}

// For each multiprocessor.
double tiles_of(const Route& route, Extent tile) {
  return Shape{ceil_div<i64>(route.m.extent(), tile.m), ceil_div<i64>(route.d.outer, tile.n), 1,
               route.d.batch}
             .multiply_adds() /
         multiprocessors;
}

double arithmetic_microseconds(const Route& route, int row_multiple) {
  const Shape padded{round_up<i64>(route.m.extent(), row_multiple), round_up<i64>(route.d.outer, 16),
                     round_up<i64>(route.k.extent(), 64 / bytes_of(route.left.matrix.type)), route.d.batch};
  return padded.multiply_adds() / multiply_adds_per_microsecond(route) +
         tiles_of(route, {128, 128}) * tile_microseconds;
}

// Of one launch.
double plain_microseconds(const Route& route) {
  const Matrix& d = route.d;
  const DataType type = route.left.matrix.type;
  double traffic = 0;
  double detours = 0;
  for (const Matrix* matrix : {&route.left.matrix, &route.right.matrix, &d}) {
    traffic += bytes_in(*matrix) / bytes_per_microsecond;
    if (!matrix->is_empty() && !matrix->suits_tma()) detours += 1.2 * microseconds_of_copy(bytes_in(*matrix));
  }
  // Narrow types wait for TMA, which is slow on short lines.
  for (const Placed* operand : {&route.left, &route.right}) {
    if (!is_wide(type) && !operand->is_k_major && operand->matrix.inner * bytes_of(type) < 128)
      detours +=
          tiles_of(route, {128, 128}) * static_cast<double>(route.k.extent()) * short_line_microseconds;
  }
  // Each short matrix of a batch ends in a tile that is filled in part.
  const bool is_ragged = d.batch > 1 && d.inner % 128 != 0;
  const double edges =
      is_ragged ? 1 + std::min((is_wide(type) ? 64 : 24) / static_cast<double>(d.inner), 0.5) : 1;
  const int row_multiple = is_wide(type) && d.inner <= 80 ? 16 : 64;
  return edges * overlapped(arithmetic_microseconds(route, row_multiple), traffic) + detours;
}

double second_pass_microseconds(const Route& route, const Contraction& whole) {
  const Placed& left = route.left;
  const bool is_fused = route.indexing || !route.has_halves(whole) ||
                        (left.is_k_major && left.matrix.suits_halves() && !is_wide(left.matrix.type));
  const Shape sums{route.m.extent(), route.n.extent(), 1, route.batch.extent()};
  return is_fused ? 0 : launch_microseconds + sums.multiply_adds() / finished_per_microsecond;
}

// How a tile moves a tensor.
struct Access {
  double run_bytes;  // that lie together
  double piece_bytes;

  // L2 moves whole sectors, and a thread one piece at a time.
  double slowdown_at_l2() const {
    return std::max({32 / run_bytes, 8 / piece_bytes, piece_bytes <= 2 ? 32 / piece_bytes : 1.0});
  }
};

i64 run_along(const IndexList& side, int index, i64 tile_side) {
  return std::abs(side.stride(index)) == 1 ? std::min(side.extent(index), tile_side) : 1;
}

Access operand_access(const IndexedTensor& tensor, bool is_k_major, int rows) {
  if (tensor.piece_bytes == 0) return {256, 16};
  const int size = bytes_of(tensor.type);
  const i64 run = is_k_major ? run_along(tensor.columns, 0, 256 / size) : run_along(tensor.rows, 0, rows);
  return {static_cast<double>(run * size), static_cast<double>(tensor.piece_bytes)};
}

// Of D, or of a term that is as large.
Access output_access(const Indexing& indexing, const IndexedTensor& tensor) {
  const int lead_bits = indexing.is_gated ? 1 : indexing.lead_bits;
  const bool is_led = lead_bits != 0 && tensor.rows.stride(1) == 1;
  i64 run = run_along(tensor.rows, is_led ? 1 : 0,
                      is_led          ? 128 >> lead_bits
                      : lead_bits > 1 ? 1 << lead_bits
                                      : 128);
  if (tensor.columns.stride(0) == run) run *= std::min<i64>(tensor.columns.extent(0), 8);
  const bool is_together = indexing.d.piece_bytes == 16 && indexing.has_pieces_together(tensor);
  return {static_cast<double>(run * bytes_of(tensor.type)), is_together ? 16.0 : bytes_of(tensor.type)};
}

// What an expression's tensors take beyond their bytes, which every route moves.
double detours_of_terms(const Route& route) {
  const Indexing& indexing = route.indexing.value();
  double bytes = 0;
  for (const IndexedTensor& term : indexing.terms) {
    const double elements = std::min(term.rows.reach() + term.columns.reach() + term.batches.reach(),
                                     bytes_in(route.d) / bytes_of(route.d.type));
    bytes += elements * bytes_of(term.type) * (output_access(indexing, term).slowdown_at_l2() - 1);
  }
  return bytes / l2_bytes_per_microsecond;
}

double indexed_microseconds(const Route& route) {
  const Indexing& indexing = route.indexing.value();
  const DataType type = indexing.a.type;
  const Extent tile = is_wide(type) ? Extent{128, 96} : Extent{256, 128};
  const Access left = operand_access(indexing.a, route.left.is_k_major, tile.m);
  const Access right = operand_access(indexing.b, route.right.is_k_major, tile.n);
  const Access out = output_access(indexing, indexing.d);
  const auto k_bytes = static_cast<double>(route.k.extent() * bytes_of(type));

  const double stage_rows =
      tile.m * left.slowdown_at_l2() +
      static_cast<double>(std::min<i64>(tile.n, route.n.extent())) * right.slowdown_at_l2();
  const double l2_bytes = tiles_of(route, tile) * multiprocessors * stage_rows * k_bytes +
                          bytes_in(route.d) * out.slowdown_at_l2();
  // Memory likes long runs, and above all when it is written.
  const double memory_bytes =
      bytes_in(route.left.matrix) * (1 + std::min(16 / left.run_bytes, 3.0)) +
      bytes_in(route.right.matrix) * (1 + std::min(16 / right.run_bytes, 3.0)) +
      bytes_in(route.d) * (1 + std::min((is_wide(type) ? 40 : 80) / out.run_bytes, 8.0));
  const double scattering = is_wide(type) ? 0 : bytes_in(route.d) / 2 / scattered_per_microsecond;
  const double gathering = indexing.b.piece_bytes == 0 ? 0
                                                       : tiles_of(route, tile) * std::ceil(k_bytes / 128) *
                                                             gathering_microseconds / (is_wide(type) ? 3 : 1);
  return 1 + gathering + detours_of_terms(route) +
         overlapped(arithmetic_microseconds(route, tile.m) + scattering,
                    std::max(l2_bytes / l2_bytes_per_microsecond, memory_bytes / bytes_per_microsecond));
}

}  // namespace

double microseconds_of_copy(double bytes) { return launch_microseconds + 2 * bytes / bytes_per_microsecond; }

double microseconds_of_windows(const Contraction& whole, Role role, double copy_bytes) {
  if (role > of_b || whole.windows[role].count == 0) return 0;
  const bool has_vectors = std::ranges::any_of(whole.indices, [&](const Index& index) {
    return index.strides[role] == 1 && index.window_steps[role] == Positions{};
  });
  return copy_bytes / (has_vectors ? 16 : bytes_of(whole.types[role])) / windowed_per_microsecond;
}

double microseconds_of(const Route& route, const Contraction& whole) {
  double total = static_cast<double>(route.looped.extent()) *
                 (launch_microseconds + second_pass_microseconds(route, whole) +
                  (route.indexing ? indexed_microseconds(route) : plain_microseconds(route)));
  for (const Role role : {of_a, of_b, of_d}) {
    const int passes = !route.is_copied(role) ? 0 : role == of_d && whole.reads_c ? 2 : 1;
    const double bytes = route.copy_bytes(whole, role);
    total += passes * microseconds_of_copy(bytes) + microseconds_of_windows(whole, role, bytes);
  }
  for (int term = 0; term < std::ssize(whole.terms); ++term) {
    const PlacedTerm placed(whole, route, term);
    if (placed.copy_bytes != 0) total += microseconds_of_copy(placed.copy_bytes);
    // A long sum hides the waits.
    const bool waits = !route.indexing && is_wide(route.left.matrix.type) && route.k.extent() < 256 &&
                       placed.kind == OperandKind::matrix && !whole.terms[term].is_output;
    if (waits)
      total += static_cast<double>(route.looped.extent()) * bytes_in(route.d) / bytes_of(route.d.type) /
               read_per_microsecond;
  }
  return total;
}

}  // namespace tilesmith::contraction
