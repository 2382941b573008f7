#include "tools/harness/fixture.hpp"

#include <fmt/core.h>

#include "runtime/core/sparse24.hpp"
#include "tools/harness/mismatch.hpp"

namespace tilesmith {
namespace {

namespace oracle = tsm::oracle;

enum Salt : u64 { salt_a = 1, salt_b, salt_c, salt_bias, salt_alpha_vector };

// Large enough for sums that no 16-bit type holds, where the output can show that; small enough to stay
// exact.
int largest_integer(const Problem& problem) {
  if (problem.type().output != DataType::f32) return 3;
  return std::clamp(static_cast<int>(std::sqrt(0x1p19 / static_cast<double>(problem.shape.k + 1))), 3, 31);
}

}  // namespace

Fixture::Fixture(Oracle& oracle, Library& library, const Problem& problem, Inputs inputs, u64 seed,
                 u64 guard_bytes)
    : oracle_(oracle),
      problem_(problem),
      inputs_(inputs),
      seed_(oracle::scramble(seed)),
      guard_bytes_(guard_bytes),
      a_(allocate(problem.matrix_a(), problem.trans_a)),
      b_(allocate(problem.matrix_b(), !problem.trans_b)),
      c_(allocate(problem.matrix_c(), false)),
      d_(allocate(problem.matrix_d(), false)),
      bias_(allocate_vector(problem.bias_vector(), problem.bias, salt_bias)),
      alpha_vector_(allocate_vector(problem.scale_vector(), problem.alpha_vector, salt_alpha_vector)),
      expected_(oracle.device(), outputs() * sizeof(oracle::Expected)),
      got_(oracle.device(), outputs() * sizeof(float)) {
  if (problem.alpha != 0 || problem.sparse == Sparsity::a) fill(a_, salt_a, problem.sparse == Sparsity::a);
  if (problem.alpha != 0 || problem.sparse == Sparsity::b) fill(b_, salt_b, problem.sparse == Sparsity::b);
  if (problem.beta != 0) fill(c_, salt_c);
  compute_reference();
  if (problem.sparse != Sparsity::none) compress(library);
}

Fixture::Operand Fixture::allocate(const Matrix& matrix, bool transposed) const {
  Buffer buffer(oracle_.device(), matrix.address + matrix.span() * bytes_of(matrix.type), guard_bytes_);
  void* const data = buffer.data(matrix.address);
  return {std::move(buffer),
          transposed
              ? oracle::View{data, matrix.type, matrix.outer, matrix.inner, matrix.ld, 1, matrix.stride}
              : oracle::View{data, matrix.type, matrix.inner, matrix.outer, 1, matrix.ld, matrix.stride},
          matrix.stride == 0 ? std::min<i64>(matrix.batch, 1) : matrix.batch};
}

Fixture::Operand Fixture::allocate_vector(const Matrix& vector, VectorUse use, u64 salt) {
  if (use == VectorUse::none) return {};
  Operand operand = allocate(vector, use == VectorUse::along_n);
  fill(operand, salt);
  (use == VectorUse::along_n ? operand.view.row_stride : operand.view.column_stride) = 0;
  return operand;
}

void Fixture::fill(const Operand& operand, u64 salt, bool is_sparse) {
  const int largest = inputs_ == Inputs::random ? 0 : salt <= salt_b ? largest_integer(problem_) : 3;
  oracle_.run(oracle::Fill{operand.view, oracle::scramble(seed_ + salt), largest,
                           is_sparse ? static_cast<int>(problem_.prune_mode) : -1},
              operand.view.rows * operand.view.columns * operand.batches);
}

Buffer Fixture::gather(const Operand& operand) {
  const i64 count =
      ceil_div<i64>(operand.view.rows, oracle::panel_rows) * operand.view.columns * operand.batches;
  Buffer panels(oracle_.device(), count * sizeof(oracle::PanelColumn));
  oracle_.run(oracle::Gather{operand.view, panels.data<oracle::PanelColumn>()}, count);
  return panels;
}

bool Fixture::has_integer_scalars() const {
  return std::ranges::all_of(std::array{problem_.alpha, problem_.beta, problem_.p0, problem_.p1},
                             [](double scalar) { return scalar == std::trunc(scalar); });
}

void Fixture::compute_reference() {
  const Buffer a = gather(a_);
  const Buffer b = gather(b_);
  const auto as_passed = [](double scalar) { return static_cast<double>(static_cast<float>(scalar)); };
  const auto [m, n, k, batch] = problem_.shape;
  oracle_.run(oracle::Reference{a.data<oracle::PanelColumn>(), b.data<oracle::PanelColumn>(),
                                problem_.alpha != 0 ? k : 0, a_.batches, b_.batches, d_.view, c_.view,
                                bias_.view, alpha_vector_.view, as_passed(problem_.alpha),
                                as_passed(problem_.beta), problem_.activation, as_passed(problem_.p0),
                                as_passed(problem_.p1), inputs_ == Inputs::exact && has_integer_scalars(),
                                expected_.data<oracle::Expected>()},
              ceil_div<i64>(m, oracle::panel_rows) * ceil_div<i64>(n, oracle::panel_rows) * batch);
}

void Fixture::compress(Library& library) {
  const bool is_a = problem_.sparse == Sparsity::a;
  const Operand& dense = is_a ? a_ : b_;
  const bool is_transposed = is_a ? problem_.trans_a : problem_.trans_b;
  Matrix stored = is_a ? problem_.matrix_a() : problem_.matrix_b();
  const auto describe = [&] {
    const tsm_sparse24_matrix matrix{sizeof matrix,
                                     dense.view.rows,
                                     dense.view.columns,
                                     dense.batches,
                                     stored.ld,
                                     stored.stride,
                                     static_cast<tsm_type>(stored.type),
                                     static_cast<tsm_sparsity>(problem_.sparse),
                                     is_transposed ? TSM_OP_T : TSM_OP_N};
    return Sparse24Matrix(&matrix);
  };
  compressed_ = Buffer(oracle_.device(), describe().compressed_bytes(), guard_bytes_);

  if (problem_.metadata_layout) {
    const bool k_major = is_a == is_transposed;
    (k_major ? stored.inner : stored.outer) /= 2;
    if (k_major) stored.ld = std::max<i64>(stored.inner, 1);
    if (stored.stride != 0) stored.stride = stored.ld * stored.outer;
    const Operand values = allocate(stored, k_major);
    const i64 metadata_bytes = dense.batches * dense.view.rows * (dense.view.columns / 8);
    const Buffer metadata(oracle_.device(), metadata_bytes, guard_bytes_);
    oracle_.run(
        oracle::SplitAsTensile{dense.view, values.view, metadata.data<tsm::u8>(), *problem_.metadata_layout},
        metadata_bytes);
    describe().import_tensile(library, values.view.data, metadata.data(),
                              static_cast<int>(*problem_.metadata_layout), compressed_.data(),
                              compressed_.bytes(), nullptr);
  } else {
    describe().compress(library, dense.view.data, compressed_.data(), compressed_.bytes(), nullptr);
  }
  if (damage_around(compressed_) != 0) throw std::runtime_error("the compressor wrote outside its buffer");
}

tsm_gemm_args Fixture::dense_arguments() const {
  tsm_gemm_args args = problem_.arguments();
  args.sparse = TSM_DENSE;
  args.a = a_.view.data;
  args.b = b_.view.data;
  args.c = problem_.c_equals_d ? d_.view.data : c_.view.data;
  args.d = d_.view.data;
  args.bias = bias_.view.data;
  args.alpha_vector = static_cast<const float*>(alpha_vector_.view.data);
  return args;
}

tsm_gemm_args Fixture::arguments() const {
  tsm_gemm_args args = dense_arguments();
  args.sparse = static_cast<tsm_sparsity>(problem_.sparse);
  if (problem_.sparse != Sparsity::none)
    (problem_.sparse == Sparsity::a ? args.a : args.b) = compressed_.data();
  return args;
}

void Fixture::reset() {
  oracle_.device().fill(d_.buffer.whole(), oracle::poison, d_.buffer.whole_bytes());
  if (problem_.c_equals_d && problem_.beta != 0) fill(d_, salt_c);
}

u64 Fixture::damage_around(const Buffer& buffer) {
  const auto guard = static_cast<i64>(buffer.guard_bytes());
  return oracle_.run(oracle::CountWritten{static_cast<tsm::u8*>(buffer.whole())}, guard) +
         oracle_.run(oracle::CountWritten{buffer.data<tsm::u8>(buffer.bytes())}, guard);
}

std::optional<std::string> Fixture::verify(Extent tile) {
  const char* const inputs = inputs_ == Inputs::exact ? "exact inputs" : "random inputs";
  if (oracle_.run(oracle::Compare{d_.view, expected_.data<oracle::Expected>(), got_.data<float>()},
                  outputs()) != 0) {
    return fmt::format(
        "wrong result on {}: {}", inputs,
        describe_mismatch(got_.download<float>(), expected_.download<oracle::Expected>(), d_.view, tile));
  }
  const u64 stray = oracle_.run(oracle::CountWritten{static_cast<tsm::u8*>(d_.buffer.whole())},
                                static_cast<i64>(d_.buffer.whole_bytes()));
  if (stray != 0)
    return fmt::format("out-of-bounds write: {} bytes of the padding or guard zones of D changed", stray);
  return std::nullopt;
}

bool Fixture::has_unique_answer() const {
  return inputs_ == Inputs::exact && has_integer_scalars() &&
         problem_.activation <= tsm::Activation::clipped_relu;
}

u64 Fixture::digest() { return oracle_.run(oracle::Digest{got_.data<float>()}, outputs()); }

}  // namespace tilesmith
