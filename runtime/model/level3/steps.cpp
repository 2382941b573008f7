#include "runtime/model/level3/steps.hpp"

#include "runtime/model/realignment.hpp"
#include "runtime/model/work_plan.hpp"

namespace tilesmith {
namespace {

using tsm::stair_step;

constexpr double most_held = 96 << 20;  // the rest of the workspace is for splitting K
constexpr i64 narrow_panels = 132;      // with more, the narrow solver would take a second wave

// The first is a multiple of `unit`, which keeps aligned blocks aligned.
std::pair<Range, Range> halves_of(i64 count, i64 unit) {
  const i64 first = round_up(ceil_div<i64>(count, 2), unit);
  return {{0, first}, {first, count - first}};
}

// y = a x, or the solution of a y = x. A routine on the right is the transpose of one on the left.
struct System {
  MatrixView a;
  bool is_lower;  // the triangle of `a` that may be read
  MatrixView x;
  MatrixView y;

  i64 rows() const { return a.rows(); }
  i64 batches() const { return y.stored.batch; }
  System part(Range rows) const {
    return {a.block(rows, rows), is_lower, x.some_rows(rows), y.some_rows(rows)};
  }
  System some_batches(Range some) const {
    return {a.some_batches(some), is_lower, x.some_batches(some), y.some_batches(some)};
  }

  // The half that depends on no other comes first.
  std::pair<Range, Range> halves(i64 unit) const {
    const auto [top, bottom] = halves_of(rows(), unit);
    return is_lower ? std::pair(top, bottom) : std::pair(bottom, top);
  }
};

// NOLINTBEGIN(misc-no-recursion): each level halves a size
class Walk {
 public:
  using Visit = std::function<void(const Step&, u64)>;

  Walk(const RoutineRequest& request, const Visit& visit)
      : request_(request),
        visit_(visit),
        is_hermitian_(is_hermitian(request.routine)),
        beta_(request.reads_c ? Coefficient::beta : Coefficient::zero) {}

  void run() {
    const MatrixView& a = request_.a;
    const MatrixView& b = request_.b;
    const MatrixView c{request_.c};
    if (!request_.has_product()) {
      const Range none{0, 0};
      return multiply(c.block({0, c.rows()}, none), c.block(none, {0, c.columns()}), c, c, Coefficient::zero,
                      beta_, writes_triangle(request_.routine) ? triangle() : Pattern::whole);
    }
    if (request_.routine == Routine::gemmt) return update(a, b, c, Coefficient::alpha, beta_);
    if (writes_triangle(request_.routine)) {
      update(a, mirrored(b), c, Coefficient::alpha, beta_);
      if (has_rank_2k(request_.routine))
        update(b, mirrored(a), c, is_hermitian_ ? Coefficient::conjugate_alpha : Coefficient::alpha,
               Coefficient::one);
      return;
    }
    const bool is_lower = request_.is_lower != a.is_transposed;
    const System system = request_.is_right
                              ? System{a.transposed(), !is_lower, b.transposed(), c.transposed()}
                              : System{a, is_lower, b, c};
    if (request_.routine == Routine::trsm) return solve(system, true);
    request_.routine == Routine::trmm ? apply_triangular(system) : apply_symmetric(system);
  }

 private:
  Pattern triangle() const { return request_.is_lower ? Pattern::lower_d : Pattern::upper_d; }
  MatrixView mirrored(const MatrixView& view) const { return view.transposed().conjugated(is_hermitian_); }

  bool fits(double bytes) const {
    return bytes <= std::min(most_held, static_cast<double>(request_.workspace_bytes));
  }
  [[noreturn]] void refuse_workspace() const {
    refuse_argument("the workspace has " + std::to_string(request_.workspace_bytes) + " bytes, but " +
                    name_of(request_.routine) + " needs up to 1 MiB");
  }

  // At the workspace's start, with aligned columns.
  Matrix scratch(i64 inner, i64 outer, i64 batches) const {
    const i64 ld = round_up<i64>(inner, tsm::run_length);
    return {request_.workspace, request_.c.type, inner, outer, batches, ld, ld * outer};
  }
  static double bytes_in(const Matrix& matrix) {
    return static_cast<double>(matrix.stride * bytes_of(matrix.type)) * static_cast<double>(matrix.batch) +
           workspace_alignment;
  }
  void hold(const Matrix& matrix) {
    held_ = static_cast<u64>(bytes_in(matrix)) / workspace_alignment * workspace_alignment;
  }

  void emit(const Step& step) {
    visit_(step, held_);
    has_started_ = true;
  }

  // No step writes A, and the first one has waited for whatever did.
  MatrixView settled(MatrixView a) const {
    a.stored.is_constant = has_started_;
    return a;
  }

  // d = alpha a b + beta c. Stairs are those of `a`.
  ProductStep product(MatrixView a, MatrixView b, const MatrixView& c, const MatrixView& d, Coefficient alpha,
                      Coefficient beta, Pattern pattern) const {
    if (d.is_transposed) {
      std::tie(a, b) = std::pair(b.transposed(), a.transposed());
      if (tsm::is_staircase(pattern)) pattern = tsm::rises(pattern) ? Pattern::rising_b : Pattern::falling_b;
    }
    ProblemType type{
        .a = a.stored.type, .output = d.stored.type, .trans_a = a.is_transposed, .trans_b = b.is_transposed};
    type.pattern = pattern;
    return {{type,
             {a.rows(), b.columns(), a.columns(), d.stored.batch},
             a.stored,
             b.stored,
             d.stored,
             beta == Coefficient::zero ? EpilogueKind::plain : EpilogueKind::update,
             request_.workspace_bytes - held_},
            c.stored,
            alpha,
            beta};
  }
  void multiply(const MatrixView& a, const MatrixView& b, const MatrixView& c, const MatrixView& d,
                Coefficient alpha, Coefficient beta, Pattern pattern = Pattern::whole) {
    emit(product(a, b, c, d, alpha, beta, pattern));
  }
  void add_product(const MatrixView& a, const MatrixView& x, const MatrixView& y,
                   Pattern pattern = Pattern::whole) {
    multiply(settled(a), x, y, y, Coefficient::alpha, Coefficient::one, pattern);
  }

  // y += alpha a x, for the blocks of `a` that lie wholly on one side of the diagonal.
  void add_stairs(const MatrixView& a, bool is_lower, const MatrixView& x, const MatrixView& y) {
    const Range early{0, (a.rows() - 1) / stair_step * stair_step};
    const Range late{stair_step, a.rows() - stair_step};
    const auto [rows, columns] = is_lower ? std::pair(late, early) : std::pair(early, late);
    add_product(a.block(rows, columns), x.some_rows(columns), y.some_rows(rows),
                is_lower ? Pattern::rising_a : Pattern::falling_a);
  }

  // One triangle of c = alpha a b + beta c.
  void update(const MatrixView& a, const MatrixView& b, const MatrixView& c, Coefficient alpha,
              Coefficient beta) {
    ProductStep step = product(a, b, c, c, alpha, beta, triangle());
    const i64 side = c.rows();
    const i64 tile = side <= 64 ? 64 : 128;
    const double diagonal =
        Shape{2 * round_up(side, tile), tile, bytes_of(step.request.type.sum()), c.stored.batch}
            .multiply_adds();
    const double copies =
        is_low_precision(a.stored.type) ? static_cast<double>(realignment_bytes(step.request)) : 0;
    const bool is_least = c.stored.batch == 1 && side <= tile;
    if (fits(diagonal + copies) || (is_least && fits(diagonal))) {
      step.least_bytes = static_cast<u64>(fits(diagonal + copies) ? diagonal + copies : diagonal);
      return emit(step);
    }
    if (is_least) refuse_workspace();
    if (c.stored.batch > 1) {
      const auto [first, second] = halves_of(c.stored.batch, 1);
      for (const Range some : {first, second})
        update(a.some_batches(some), b.some_batches(some), c.some_batches(some), alpha, beta);
      return;
    }
    const auto [top, bottom] = halves_of(side, tile);
    const auto columns_of_b = [&](Range some) { return b.transposed().some_rows(some).transposed(); };
    for (const Range some : {top, bottom})
      update(a.some_rows(some), columns_of_b(some), c.block(some, some), alpha, beta);
    const auto [rows, columns] = request_.is_lower ? std::pair(bottom, top) : std::pair(top, bottom);
    multiply(a.some_rows(rows), columns_of_b(columns), c.block(rows, columns), c.block(rows, columns), alpha,
             beta);
  }

  void sweep(const SweepGeometry& geometry, const System& system, bool is_scaled,
             std::optional<MatrixView> copy = {}) {
    const SweepStep step{geometry, settled(system.a), system.is_lower, system.x, system.y, copy, is_scaled};
    if (Shape{step.panels(), ceil_div<i64>(system.rows(), geometry.rows), system.batches()}.multiply_adds() >=
        0x1p31)
      refuse_argument("the call has too many right-hand sides and batches");
    emit(step);
  }

  // Substitution by halves: nothing is inverted but single elements of the diagonal.
  void solve(const System& system, bool is_scaled) {
    const bool is_narrow =
        ceil_div<i64>(system.y.columns(), narrow_solver.sides) * system.batches() <= narrow_panels;
    const SweepGeometry& solver = system.rows() <= small_solver.rows ? small_solver
                                  : is_narrow                        ? narrow_solver
                                                                     : wide_solver;
    if (system.rows() <= solver.rows) return sweep(solver, system, is_scaled);
    const auto [first, second] = system.halves(solver.rows);
    solve(system.part(first), is_scaled);
    System rest = system.part(second);
    multiply(settled(system.a.block(second, first)), system.y.some_rows(first), rest.x, rest.y,
             Coefficient::minus_one, is_scaled ? Coefficient::alpha : Coefficient::one);
    rest.x = rest.y;
    solve(rest, false);
  }

  void apply_triangular(const System& system) {
    if (system.rows() <= stair_step)
      return sweep(system.rows() <= small_multiplier.rows ? small_multiplier : wide_multiplier, system, true);
    const Matrix& y = system.y.stored;
    // Two arrays may hold the same pointers.
    if (!y.is_behind_pointers && y.address != system.x.stored.address) {
      sweep(wide_multiplier, system, true);
      return add_stairs(system.a, system.is_lower, system.x, system.y);
    }
    if (const MatrixView copy{scratch(y.inner, y.outer, y.batch), system.y.is_transposed};
        fits(bytes_in(copy.stored))) {
      hold(copy.stored);
      sweep(wide_multiplier, system, true, copy);
      add_stairs(system.a, system.is_lower, copy, system.y);
      held_ = 0;
      return;
    }
    // In place, a half is overwritten only once the other has no more need of it.
    const auto [first, second] = system.halves(stair_step);
    apply_triangular(system.part(second));
    add_product(system.a.block(second, first), system.x.some_rows(first), system.y.some_rows(second));
    apply_triangular(system.part(first));
  }

  // Mirroring all of A costs its traffic. Stairs cost three launches, and a little of the products' speed.
  static bool prefers_stairs(const System& system) {
    constexpr double bytes_per_microsecond = 2e6;
    constexpr double launches_microseconds = 12;
    constexpr double sides_that_repay = 2048;
    const double bytes = Shape{system.rows(), system.rows(), bytes_of(system.y.stored.type)}.multiply_adds();
    const double unpaid = 1 - static_cast<double>(system.y.columns()) / sides_that_repay;
    return !system.y.stored.is_behind_pointers &&
           unpaid * bytes / bytes_per_microsecond > launches_microseconds;
  }

  // Copies the diagonal blocks to the workspace, and holds them there. Nothing if they do not fit.
  std::optional<MatrixView> mirror(const System& system, i64 block_rows) {
    const i64 matrices = system.a.stored.is_shared_by_batches() ? 1 : system.batches();
    Matrix copies = scratch(block_rows, block_rows, matrices * ceil_div(system.rows(), block_rows));
    if (!fits(bytes_in(copies))) return std::nullopt;
    hold(copies);
    // As it is stored, so that the stored triangle is copied without a transposition.
    const MatrixView plain{system.a.stored};
    emit(MirrorStep{plain.some_batches({0, matrices}), system.is_lower != system.a.is_transposed, block_rows,
                    copies});
    copies.conjugated = system.a.stored.conjugated;
    return MatrixView{copies, system.a.is_transposed};
  }

  void multiply_block(const MatrixView& a, const MatrixView& x, const MatrixView& y) {
    multiply(a, x, y, y, Coefficient::alpha, beta_);
  }

  bool apply_mirrored(const System& system) {
    std::optional<MatrixView> whole = mirror(system, system.rows());
    if (!whole) return false;
    if (std::exchange(whole->stored.batch, system.batches()) == 1) whole->stored.stride = 0;
    multiply_block(*whole, system.x, system.y);
    held_ = 0;
    return true;
  }

  bool apply_by_stairs(const System& system) {
    const std::optional<MatrixView> blocks = mirror(system, stair_step);
    if (!blocks) return false;
    const i64 count = system.rows() / stair_step;
    multiply_block(blocks->some_batches({0, count}), system.x.stacked(stair_step, count),
                   system.y.stacked(stair_step, count));
    if (const Range last{count * stair_step, system.rows() % stair_step}; last.count != 0) {
      multiply_block(blocks->some_batches({count, 1}).block({0, last.count}, {0, last.count}),
                     system.x.some_rows(last), system.y.some_rows(last));
    }
    held_ = 0;
    add_stairs(system.a, system.is_lower, system.x, system.y);
    add_stairs(mirrored(system.a), !system.is_lower, system.x, system.y);
    return true;
  }

  void apply_symmetric(const System& system) {
    if (prefers_stairs(system) ? system.batches() == 1 && apply_by_stairs(system) : apply_mirrored(system))
      return;
    if (system.batches() > 1) {
      const auto [first, second] = halves_of(system.batches(), 1);
      for (const Range some : {first, second}) apply_symmetric(system.some_batches(some));
      return;
    }
    if (system.rows() <= stair_step) refuse_workspace();
    const auto [first, second] = system.halves(stair_step);
    for (const Range some : {first, second}) apply_symmetric(system.part(some));
    const MatrixView corner = system.a.block(second, first);
    add_product(corner, system.x.some_rows(first), system.y.some_rows(second));
    add_product(mirrored(corner), system.x.some_rows(second), system.y.some_rows(first));
  }

  const RoutineRequest& request_;
  const Visit& visit_;
  bool is_hermitian_;
  Coefficient beta_;
  u64 held_ = 0;
  bool has_started_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void walk_steps(const RoutineRequest& request, const std::function<void(const Step&, u64)>& visit) {
  if (!request.c.is_empty()) Walk(request, visit).run();
}

}  // namespace tilesmith
