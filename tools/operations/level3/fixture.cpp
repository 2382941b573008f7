#include "tools/operations/level3/fixture.hpp"

#include "tools/operations/gemm/reference/precision.hpp"

namespace tilesmith {
namespace {

namespace oracle = tsm::oracle;

enum RoutineSalt : u64 { of_a = 1, of_b, of_c };

oracle::View flipped(oracle::View view) {
  std::swap(view.rows, view.columns);
  std::swap(view.row_stride, view.column_stride);
  return view;
}

// So many columns from `first` on.
oracle::View columns_of(oracle::View view, i64 first, i64 count) {
  view.data = pointer_to(address_of(view.data) + first * view.column_stride * bytes_of(view.type));
  view.columns = count;
  return view;
}

}  // namespace

RoutineFixture::RoutineFixture(Oracle& oracle, const RoutineProblem& problem, Values values, u64 seed,
                               u64 guard_bytes)
    : oracle_(oracle),
      problem_(problem),
      request_(problem.request()),
      values_(values == Values::exact && problem.routine == Routine::trsm ? Values::gentle : values),
      seed_(oracle::scramble(seed)),
      guard_bytes_(guard_bytes),
      a_(allocate(request_.a)),
      b_(reads_b(problem.routine) ? allocate(request_.b) : TestMatrix()),
      c_(allocate({request_.c})),
      before_(allocate({request_.c})),
      scalars_(device_factors(oracle.device(), c_.view.type, {problem.alpha, problem.alpha_imag},
                              {problem.beta, problem.beta_imag})) {
  fill_inputs();
  Device& device = oracle.device();
  if (!problem.strided_batched)
    pointers_ = {pointers_to(device, a_), pointers_to(device, reads_b(problem.routine) ? placed_b() : a_),
                 pointers_to(device, c_)};
}

TestMatrix RoutineFixture::allocate(const MatrixView& view) const {
  return {oracle_.device(), view.stored, view.is_transposed, guard_bytes_};
}

void RoutineFixture::fill(const TestMatrix& matrix, u64 salt) const {
  oracle_.run(
      oracle::Fill{matrix.view, oracle::scramble(seed_ + salt), values_ == Values::exact ? 3 : 0, -1, -1},
      matrix.elements());
}

void RoutineFixture::fill_inputs() {
  const Routine routine = problem_.routine;
  if (rounded(problem_.beta, problem_.beta_imag) != tsm::c64{}) {
    fill(before_, of_c);
    // Numbers outside the triangle show a write there, and NaN shows a read.
    oracle_.run(oracle::Blank{before_.view, values_ == Values::exact ? Pattern::whole : written(),
                              writes_triangle(routine) && request_.has_product() ? diagonal()
                                                                                 : oracle::Diagonal::stored,
                              oracle::not_a_number()},
                before_.elements());
  }
  if (!scales()) return;
  fill(a_, of_a);
  if (reads_b(routine)) fill(b_, of_b);
  if (is_in_place()) fill(before_, of_b);
  if (writes_triangle(routine)) return;
  // A solution grows by about the exponential of half of rows * off_diagonal^2.
  const auto rows = static_cast<double>(a_.view.rows);
  if (values_ == Values::gentle ? is_triangular(routine) : routine == Routine::trsm) {
    const double off_diagonal =
        values_ == Values::gentle ? 0.01 / std::sqrt(rows) : std::sqrt(std::min(1.0, 30 / rows));
    oracle_.run(oracle::Condition{a_.view, off_diagonal}, a_.elements());
  }
  oracle_.run(oracle::Blank{a_.view, triangle_of_op_a(), diagonal(), oracle::not_a_number()}, a_.elements());
}

Pattern RoutineFixture::triangle_of_op_a() const {
  return problem_.is_upper == request_.a.is_transposed ? Pattern::lower_d : Pattern::upper_d;
}

Pattern RoutineFixture::written() const {
  return !writes_triangle(problem_.routine) ? Pattern::whole
         : problem_.is_upper                ? Pattern::upper_d
                                            : Pattern::lower_d;
}

oracle::Diagonal RoutineFixture::diagonal() const {
  using enum oracle::Diagonal;
  return problem_.is_unit ? unit : is_hermitian(problem_.routine) ? real : stored;
}

tsm::c64 RoutineFixture::rounded(double re, double im) const {
  const DataType type = real_type(scalar_type(c_.view.type));
  return {oracle::rounded_to(type, re), oracle::rounded_to(type, im)};
}

tsm_level3_args RoutineFixture::arguments() const {
  tsm_level3_args args = TSM_LEVEL3_ARGS_INIT;
  args.routine = static_cast<tsm_routine>(problem_.routine);
  args.type = static_cast<tsm_type>(problem_.input);
  args.c_type = static_cast<tsm_type>(c_.view.type);
  args.side = problem_.is_right ? TSM_RIGHT : TSM_LEFT;
  args.triangle = problem_.is_upper ? TSM_UPPER : TSM_LOWER;
  args.unit_diagonal = problem_.is_unit ? 1 : 0;
  args.trans_a = static_cast<tsm_transpose>(problem_.trans_a);
  args.trans_b = static_cast<tsm_transpose>(problem_.trans_b);
  const auto [m, n, k, batch] = problem_.shape;
  std::tie(args.m, args.n, args.k, args.batch) = std::tuple(m, n, k, batch);
  if (problem_.device_scalars) {
    std::tie(args.alpha_on_device, args.beta_on_device) =
        std::pair(scalars_.data(), scalars_.data(sizeof(tsm::c64)));
    args.alpha = args.beta = NAN;
  } else {
    std::tie(args.alpha, args.alpha_imag) = std::pair(problem_.alpha, problem_.alpha_imag);
    std::tie(args.beta, args.beta_imag) = std::pair(problem_.beta, problem_.beta_imag);
  }
  const auto place = [&](const TestMatrix& matrix, const Buffer& pointers) {
    return std::tuple(problem_.strided_batched ? matrix.view.data : pointers.data(), matrix.stored.ld,
                      matrix.stored.stride);
  };
  std::tie(args.a, args.lda, args.stride_a) = place(a_, pointers_[0]);
  std::tie(args.b, args.ldb, args.stride_b) = place(placed_b(), pointers_[1]);
  std::tie(args.c, args.ldc, args.stride_c) = place(c_, pointers_[2]);
  args.flags = problem_.strided_batched ? 0 : TSM_POINTER_ARRAYS;
  args.max_multiprocessors = problem_.max_multiprocessors;
  return args;
}

void RoutineFixture::reset() {
  oracle_.device().copy(c_.buffer.whole(), before_.buffer.whole(), c_.buffer.whole_bytes(), nullptr);
}

RoutineFixture::Factors RoutineFixture::allocate_factors(i64 k) const {
  if (!scales()) k = 0;
  const auto wide = [&](i64 rows) {
    const DataType type = is_complex(problem_.input) ? DataType::c64 : DataType::f64;
    return TestMatrix(oracle_.device(), {0, type, rows, k, c_.batches, rows, std::max<i64>(rows * k, 1)},
                      false, 0);
  };
  return {wide(c_.view.rows), wide(c_.view.columns)};
}

// With alpha in the left one. Rank 2k is one product of twice the depth.
RoutineFixture::Factors RoutineFixture::factors_of_update() const {
  const Routine routine = problem_.routine;
  const int terms = has_rank_2k(routine) ? 2 : 1;
  Factors factors = allocate_factors(terms * problem_.shape.k);
  const i64 k = factors.left.view.columns / terms;
  const tsm::c64 alpha = rounded(problem_.alpha, problem_.alpha_imag);
  const oracle::View b = routine == Routine::gemmt ? flipped(b_.view) : (reads_b(routine) ? b_ : a_).view;
  const bool mirrors = is_hermitian(routine);
  for (int term = 0; term < terms; ++term) {
    const i64 count = factors.left.elements() / terms;
    oracle_.run(
        oracle::SpellOut{term == 0 ? a_.view : b, columns_of(factors.left.view, term * k, k),
                         tsm::conjugate_if(mirrors && term == 1, alpha), request_.a.stored.conjugated},
        count);
    oracle_.run(oracle::SpellOut{term == 0 ? b : a_.view,
                                 columns_of(factors.right.view, term * k, k),
                                 {1, 0},
                                 request_.b.stored.conjugated != mirrors},
                count);
  }
  return factors;
}

// Of the square A and `other`, in the order of the side.
RoutineFixture::Factors RoutineFixture::factors_with(const TestMatrix& other) const {
  using enum oracle::SpellOut::Rest;
  Factors factors = allocate_factors(a_.view.rows);
  const oracle::View left = factors.left.view;
  const oracle::View right = flipped(factors.right.view);
  const auto rest = is_triangular(problem_.routine)  ? zeros
                    : is_hermitian(problem_.routine) ? conjugated
                                                     : mirrored;
  const auto run = [&](const oracle::SpellOut& step) {
    oracle_.run(step, step.to.rows * step.to.columns * c_.batches);
  };
  run({a_.view,
       problem_.is_right ? right : left,
       {1, 0},
       request_.a.stored.conjugated,
       triangle_of_op_a(),
       rest,
       diagonal()});
  run({other.view, problem_.is_right ? left : right, {1, 0}, false});
  return factors;
}

void RoutineFixture::expect(const Factors& factors, tsm::c64 alpha, tsm::c64 beta, const TestMatrix& added,
                            const Answer& answer) const {
  std::vector<Buffer> owners;
  const i64 k = factors.left.view.columns;
  const Precision precision({.input = problem_.input, .output = c_.view.type, .shape = {1, 1, k}});
  const auto is_whole = [](double scalar) { return scalar == std::trunc(scalar); };
  const bool is_exact =
      values_ == Values::exact &&
      std::ranges::all_of(std::array{problem_.alpha, problem_.alpha_imag, problem_.beta, problem_.beta_imag},
                          is_whole);
  const i64 panels =
      ceil_div<i64>(c_.view.rows, oracle::panel_rows) * ceil_div<i64>(c_.view.columns, oracle::panel_rows);
  // Where the diagonal dominates, substitution rounds a right-hand side once for each row. Elsewhere a
  // residual may not grow with the triangle, and gets only the reference's own few units.
  const bool is_ill_conditioned = problem_.routine == Routine::trsm && values_ == Values::random;
  oracle_.run(oracle::Reference{.a = gather_panels(oracle_, factors.left, {.factor = 1}, owners),
                                .b = gather_panels(oracle_, factors.right, {.factor = 1}, owners),
                                .k = k,
                                .d = c_.view,
                                .c = added.view,
                                .alpha = alpha,
                                .beta = beta,
                                .scale_d = 1,
                                .unit = precision.unit,
                                .sum_error = is_ill_conditioned ? 0 : precision.sum_error,
                                .exact_sums = is_exact ? precision.exact_sums : 0,
                                .expected_d = answer.expected()},
              panels * c_.batches);
}

std::optional<std::string> RoutineFixture::verify() {
  constexpr Extent tile{tsm::stair_step, tsm::stair_step};
  const char* const inputs = values_ == Values::exact ? "exact inputs" : "random inputs";
  const tsm::c64 alpha = rounded(problem_.alpha, problem_.alpha_imag);
  const tsm::c64 beta = rounded(problem_.beta, problem_.beta_imag);
  Answer answer(oracle_, "C", c_);
  if (problem_.routine == Routine::trsm && alpha != tsm::c64{}) {
    const TestMatrix zeros = allocate({request_.c});
    oracle_.run(oracle::Fill{zeros.view, 0, 0, -1, 0}, zeros.elements());
    Answer residual(oracle_, "residual", zeros);
    expect(factors_with(c_), {1, 0}, alpha * -1.0, b_, residual);
    if (auto complaint = residual.verify(inputs, tile, nullptr)) return complaint;
    return answer.verify_as_scratch();
  }
  if (!writes_triangle(problem_.routine)) {
    expect(factors_with(b_), alpha, beta, before_, answer);
    return answer.verify(inputs, tile, nullptr);
  }
  // As in the reference BLAS, a call that changes nothing leaves even the diagonal alone.
  const bool returns_early = !request_.has_product() && !(beta != tsm::c64{1, 0}) && !problem_.device_scalars;
  expect(factors_of_update(), {1, 0}, beta, before_, answer);
  oracle_.run(
      oracle::ExpectUntouched{before_.view, written(), returns_early ? oracle::Diagonal::stored : diagonal(),
                              answer.expected()},
      c_.elements());
  return answer.verify(inputs, tile, nullptr);
}

}  // namespace tilesmith
