#include "tools/operations/gemm/reference/fixture.hpp"

#include "generator/families/target.hpp"
#include "tools/operations/gemm/reference/arguments.hpp"
#include "tools/operations/gemm/reference/compression.hpp"
#include "tools/operations/gemm/reference/precision.hpp"

namespace tilesmith {
namespace {

namespace oracle = tsm::oracle;

enum Salt : u64 { salt_a = 1, salt_b, salt_c, salt_bias, salt_e, salt_scales };

// Single values are not drawn, since one 0 would hide the whole product.
struct Scalars {
  std::array<char, sizeof(tsm::c64)> alpha;
  std::array<char, sizeof(tsm::c64)> beta;
  float scale_a;
  float scale_b;
  float scale_c;
  float scale_d;
};

Scalars scalars_for(Inputs inputs) {
  return inputs == Inputs::exact ? Scalars{{}, {}, 2, -3, 5, 0.125F}
                                 : Scalars{{}, {}, 0.7F, -1.3F, 1.9F, 0.3F};
}

int pattern_for(const FillModes& modes, u64 salt) {
  return salt > salt_scales
             ? FillModes::random
             : std::array{modes.a, modes.b, modes.c, modes.bias, modes.e, modes.alpha_vector}[salt - salt_a];
}

// gfx90a's matrix instructions flush subnormal 16-bit factors to zero, and 8-bit ones are multiplied as
// those.
bool multiplies_subnormals(const DeviceInfo& device, DataType input) {
  return device.is_emulator() || !is_narrow_float(input) || !target_for_gpu(device.target).flushes_subnormals;
}

VectorUse along(bool is_used, VectorUse use) { return is_used ? use : VectorUse::none; }

}  // namespace

Fixture::Fixture(Oracle& oracle, Library& library, const Problem& problem, Inputs inputs, u64 seed,
                 u64 guard_bytes)
    : oracle_(oracle),
      problem_(problem),
      inputs_(inputs),
      seed_(oracle::scramble(seed)),
      guard_bytes_(guard_bytes),
      a_(allocate_operand(Side::a)),
      b_(allocate_operand(Side::b)),
      c_(problem.epilogue.empty() ? allocate(problem.matrix_c()) : TestMatrix()),
      d_(allocate(problem.matrix_d())),
      e_(problem.has_e() ? allocate(problem.matrix_e()) : TestMatrix()),
      amax_(problem.amax ? allocate({0, DataType::f32, 1, 1, 1, 1, 1}) : TestMatrix()),
      gradient_(problem.bias_gradient != GradientOf::none ? allocate(problem.gradient_vector())
                                                          : TestMatrix()),
      bias_(random_vector(problem.bias_vector(), problem.bias, salt_bias)),
      routing_(oracle.device(), problem, seed_) {
  const bool has_vectors = problem.scale_ab == ScaleUse::vector;
  const std::array uses{problem.alpha_vector, along(has_vectors, VectorUse::along_m),
                        along(has_vectors, VectorUse::along_n)};
  for (std::size_t i = 0; i < uses.size(); ++i)
    scale_vectors_[i] = random_vector(problem.scale_vector(uses[i]), uses[i], salt_scales + i);
  for (const Side side : both_sides) fill_operand(library, side);
  if (problem.reads_c()) fill(c_, salt_c);
  if (problem.reads_e()) fill(e_, salt_e);
  if (!problem.epilogue.empty()) {
    expression_.emplace(oracle, problem, d_, inputs == Inputs::exact, guard_bytes,
                        [&](const TestMatrix& input, bool is_matrix, std::size_t nth) {
                          fill(input, is_matrix ? salt_c : salt_bias, false, nth);
                        });
  }
  if (problem.quantises_d()) tokens_.emplace(oracle, d_);
  upload_scalars();
  if (!problem.strided_batched) {
    Device& device = oracle.device();
    pointers_ = {pointers_to(device, a_), pointers_to(device, b_), pointers_to(device, expression_ ? d_ : c_),
                 pointers_to(device, d_)};
  }
  blank_beyond_stairs(0);
  compute_reference();
  blank_beyond_stairs(oracle::not_a_number());
  if (problem.bias_gradient != GradientOf::none) compute_gradient();
  if (problem.is_packed()) std::tie(compressed_, packed_) = pack_operand(oracle, library, problem, a_);
  if (problem.type().is_24())
    compressed_ =
        compress_operand(oracle, library, problem, problem.formats.is_compressed(Side::a) ? a_ : b_);
}

TestMatrix Fixture::allocate(const Matrix& matrix, bool transposed) const {
  return {oracle_.device(), matrix, transposed, guard_bytes_};
}

// A quantised one's values are here for the reference alone.
TestMatrix Fixture::allocate_operand(Side side) const {
  Matrix matrix = side == Side::a ? problem_.matrix_a() : problem_.matrix_b();
  if (problem_.quantisation(side)) {
    matrix = {0,
              DataType::f32,
              matrix.inner,
              matrix.outer,
              matrix.batch,
              std::max<i64>(matrix.inner, 1),
              matrix.stride == 0 ? 0 : matrix.inner * matrix.outer};
  }
  return allocate(matrix, side == Side::a ? problem_.trans_a : !problem_.trans_b);
}

void Fixture::fill_operand(Library& library, Side side) {
  const bool is_a = side == Side::a;
  const bool is_sparse = problem_.formats.is_compressed(side);
  const u64 salt = is_a ? salt_a : salt_b;
  if (problem_.quantisation(side)) {
    (is_a ? quantised_a_ : quantised_b_)
        .emplace(oracle_, library, problem_, side, is_a ? a_ : b_, oracle::scramble(seed_ + salt),
                 inputs_ == Inputs::exact);
  } else if (problem_.scales_product() || is_sparse ||
             problem_.bias_gradient == (is_a ? GradientOf::a : GradientOf::b)) {
    fill(is_a ? a_ : b_, salt, is_sparse);
  }
}

TestMatrix Fixture::random_vector(const Matrix& vector, VectorUse use, u64 salt) {
  if (use == VectorUse::none) return {};
  TestMatrix values = allocate(vector, use == VectorUse::along_n);
  fill(values, salt);
  (use == VectorUse::along_n ? values.view.row_stride : values.view.column_stride) = 0;
  return values;
}

void Fixture::fill(const TestMatrix& matrix, u64 salt, bool is_sparse, u64 nth) {
  const bool is_factor = salt <= salt_b;
  const int largest = inputs_ == Inputs::random ? 0
                      : !is_factor              ? 3
                      : has_special_values()    ? 1
                                                : Precision(problem_).largest_input;
  oracle_.run(oracle::Fill{matrix.view, oracle::scramble(seed_ + salt + (nth << 8)), largest,
                           is_sparse && !problem_.is_packed() ? static_cast<int>(problem_.prune_mode) : -1,
                           inputs_ == Inputs::asked ? pattern_for(problem_.fill, salt) : -1,
                           is_sparse && problem_.is_packed() ? problem_.zeros_percent : 0,
                           static_cast<oracle::Mask>(problem_.mask)},
              matrix.elements());
  if (!has_special_values() || salt >= salt_scales) return;
  using enum oracle::Input;
  oracle_.run(
      oracle::PlaceSpecials{matrix.view, std::array{a_or_b, a_or_b, c, bias, e}[salt - salt_a],
                            !is_factor || multiplies_subnormals(oracle_.device().info(), problem_.input)},
      matrix.elements());
}

void Fixture::upload_scalars() {
  alignas(tsm::c64) Scalars scalars = scalars_for(inputs_);
  const DataType type = factor_type(problem_.type().output);
  for (int part = 0; part < oracle::parts_of(type); ++part) {
    oracle::write(type, scalars.alpha.data(), part, part == 0 ? problem_.alpha : problem_.alpha_imag);
    oracle::write(type, scalars.beta.data(), part, part == 0 ? problem_.beta : problem_.beta_imag);
  }
  scalars_ = Buffer(oracle_.device(), sizeof scalars);
  oracle_.device().copy(scalars_.data(), &scalars, sizeof scalars, nullptr);
}

oracle::Panels Fixture::gather(Side side, std::vector<Buffer>& owners) {
  const bool is_a = side == Side::a;
  const TestMatrix& operand = is_a ? a_ : b_;
  const bool is_quantised = static_cast<bool>(problem_.quantisation(side));
  const DataType multiplied_as = is_quantised ? operand.view.type : problem_.type().element(side);
  const bool conjugated = is_a ? problem_.conjugate_a : problem_.conjugate_b;
  const Scalars scalars = scalars_for(inputs_);
  const double scale = is_quantised || !problem_.is_scaled_early(operand.view.type) ? 1
                       : is_a                                                       ? scalars.scale_a
                                                                                    : scalars.scale_b;
  return gather_panels(oracle_, operand,
                       {scale, conjugated, multiplied_as, is_a ? nullptr : routing_.sources()}, owners);
}

bool Fixture::has_only_integers() const {
  return inputs_ == Inputs::exact && !problem_.special_values &&
         std::ranges::all_of(std::array{problem_.alpha, problem_.beta, problem_.alpha_imag,
                                        problem_.beta_imag, problem_.p0, problem_.p1},
                             [](double scalar) { return scalar == std::trunc(scalar); });
}

oracle::Reference Fixture::describe_reference() const {
  const Precision precision(problem_);
  const Scalars scalars = scalars_for(inputs_);
  const auto factor = [&](double re, double im, double scale) {
    return tsm::c64{precision.rounded(re), precision.rounded(im)} * scale;
  };
  const auto late_scale = [&](DataType stored, double scale) {
    return problem_.scale_ab == ScaleUse::scalar && !problem_.is_scaled_early(stored) ? scale : 1;
  };
  const auto global_scale = [](const std::optional<QuantisedFixture>& operand) {
    return operand ? double{operand->contents().global_scale} : 1;
  };
  // Terms of one sign leave errors that add up, and do not cancel.
  const double drift = inputs_ == Inputs::asked ? std::sqrt(static_cast<double>(problem_.shape.k)) : 1;
  return {.k = problem_.scales_product() ? problem_.shape.k : 0,
          .d = d_.view,
          .c = c_.view,
          .e = e_.view,
          .bias = bias_.view,
          .scale_vectors = {scale_vectors_[0].view, scale_vectors_[1].view, scale_vectors_[2].view},
          .alpha = factor(problem_.alpha, problem_.alpha_imag,
                          late_scale(problem_.stored_a(), scalars.scale_a) *
                              late_scale(problem_.stored_b(), scalars.scale_b) * global_scale(quantised_a_) *
                              global_scale(quantised_b_)),
          .beta = factor(problem_.beta, problem_.beta_imag, problem_.scale_cd ? scalars.scale_c : 1),
          .scale_d = problem_.scale_cd ? scalars.scale_d : 1,
          .activation = problem_.activation,
          .p0 = precision.rounded(problem_.p0),
          .p1 = precision.rounded(problem_.p1),
          .unit = precision.unit,
          .sum_error = precision.sum_error * drift,
          .exact_sums = has_only_integers() ? precision.exact_sums : 0,
          .experts = routing_.experts()};
}

void Fixture::blank_beyond_stairs(double value) {
  if (!tsm::is_staircase(problem_.pattern)) return;
  const TestMatrix& stairs = stair_side(problem_.pattern) == Side::a ? a_ : b_;
  oracle_.run(oracle::Blank{stairs.view, problem_.pattern, {}, value}, stairs.elements());
}

void Fixture::compute_reference() {
  const auto [m, n, k, batch] = problem_.shape;
  const i64 panels = ceil_div<i64>(m, oracle::panel_rows) * ceil_div<i64>(n, oracle::panel_rows) * batch;
  std::vector<Buffer> gathered;
  const auto bounds = [&](i64 count) { return Buffer(oracle_.device(), count * sizeof(oracle::Bounded)); };
  oracle::Reference reference = describe_reference();
  reference.a = gather(Side::a, gathered);
  reference.b = gather(Side::b, gathered);
  reference.a.is_24 = problem_.formats.a == OperandFormat::sparse24;
  reference.b.is_24 = problem_.formats.b == OperandFormat::sparse24;
  if (expression_) {
    const Buffer acc = bounds(m * n * d_.batches);
    reference.d.rows = m;
    reference.acc = acc.data<oracle::Bounded>();
    oracle_.run(reference, panels);
    return evaluate_expression(
        acc, bounds(problem_.amax ? oracle::Evaluate{.elements = d_.elements()}.indices() : 0));
  }
  const Buffer peaks = bounds(problem_.amax ? panels : 0);
  reference.expected_d = answers_.emplace_back(oracle_, "D", d_).expected();
  if (problem_.use_e && !problem_.reads_e())
    reference.expected_e = answers_.emplace_back(oracle_, "E", e_).expected();
  if (problem_.amax) reference.peaks = peaks.data<oracle::Bounded>();
  oracle_.run(reference, panels);
  if (problem_.amax) expect_amax(peaks);
  if (!tsm::is_triangle(problem_.pattern)) return;
  oracle::View before = c_.view;
  if (!problem_.c_equals_d || !problem_.reads_c()) before.data = nullptr;
  oracle_.run(oracle::ExpectUntouched{before, problem_.pattern, {}, reference.expected_d}, d_.elements());
}

void Fixture::evaluate_expression(const Buffer& acc, const Buffer& peaks) {
  for (std::size_t nth = 0; nth < expression_->output_count(); ++nth) {
    const TestMatrix& output = expression_->output(nth);
    const std::string& name = expression_->output_name(nth);
    const u64 open = expression_->evaluate(
        nth, {.acc = acc.data<oracle::Bounded>(),
              .acc_rows = problem_.shape.m,
              .scale = nth == 0 && problem_.scale_cd ? scalars_for(inputs_).scale_d : 1,
              .expected = answers_.emplace_back(oracle_, name.c_str(), output).expected(),
              .peaks = nth == 0 && problem_.amax ? peaks.data<oracle::Bounded>() : nullptr,
              .experts = routing_.experts()});
    if (2 * static_cast<i64>(open) > output.elements()) open_outputs_.insert(name);
  }
  if (problem_.amax) expect_amax(peaks);
}

void Fixture::expect_amax(const Buffer& peaks) {
  oracle::Bounded peak{};
  for (const oracle::Bounded& part : peaks.download<oracle::Bounded>()) peak = larger(peak, part);
  if (expression_ && oracle::Interval::of(peak).is_open(DataType::f32)) open_outputs_.insert("amax");
  oracle_.device().copy(answers_.emplace_back(oracle_, "amax", amax_).expected(), &peak, sizeof peak,
                        nullptr);
}

void Fixture::compute_gradient() {
  const GradientOf of = problem_.bias_gradient;
  const oracle::Bounded* const expected_d = answers_.front().expected();
  oracle_.run(oracle::SumRows{(of == GradientOf::a   ? a_
                               : of == GradientOf::b ? b_
                                                     : d_)
                                  .view,
                              of == GradientOf::d ? expected_d : nullptr, gradient_.view.type,
                              answers_.emplace_back(oracle_, "bias gradient", gradient_).expected()},
              gradient_.elements());
}

tsm_gemm_args Fixture::dense_arguments() const {
  tsm_gemm_args args = arguments_of(problem_);
  routing_.add_to(args);
  if (tokens_) tokens_->add_to(args);
  args.sparse = TSM_DENSE;
  args.flags &= ~TSM_POINTER_ARRAYS;
  args.a = a_.view.data;
  args.b = b_.view.data;
  args.c = problem_.c_equals_d ? d_.view.data : c_.view.data;
  args.d = d_.view.data;
  args.e = e_.view.data;
  args.amax = static_cast<float*>(amax_.view.data);
  args.bias = bias_.view.data;
  args.bias_gradient = gradient_.view.data;
  const auto vector = [&](int which) { return static_cast<const float*>(scale_vectors_[which].view.data); };
  const auto scale_if = [&](bool is_used, std::size_t offset) {
    return is_used ? scalars_.data<float>(offset) : nullptr;
  };
  const bool has_scalars = problem_.scale_ab == ScaleUse::scalar;
  args.alpha_vector = vector(0);
  args.scale_a = has_scalars ? scalars_.data<float>(offsetof(Scalars, scale_a)) : vector(1);
  args.scale_b = has_scalars ? scalars_.data<float>(offsetof(Scalars, scale_b)) : vector(2);
  args.scale_c = scale_if(problem_.scale_cd, offsetof(Scalars, scale_c));
  args.scale_d = scale_if(problem_.scale_cd, offsetof(Scalars, scale_d));
  args.alpha_on_device = scale_if(problem_.device_scalars, offsetof(Scalars, alpha));
  args.beta_on_device = scale_if(problem_.device_scalars, offsetof(Scalars, beta));
  if (problem_.device_scalars) args.alpha = args.beta = NAN;
  if (expression_) {
    expression_->add_to(args);
    args.beta = 0;
    args.beta_on_device = nullptr;
  }
  return args;
}

tsm_gemm_args Fixture::strided_arguments() const {
  tsm_gemm_args args = dense_arguments();
  args.sparse = problem_.formats.sparsity().code;
  args.packed = packed_;
  if (quantised_a_)
    std::tie(args.a, args.quantized_a) = std::pair(quantised_a_->buffer(), quantised_a_->contents());
  if (quantised_b_)
    std::tie(args.b, args.quantized_b) = std::pair(quantised_b_->buffer(), quantised_b_->contents());
  if (!problem_.formats.are_dense())
    (problem_.formats.is_compressed(Side::a) ? args.a : args.b) = compressed_.data();
  return args;
}

tsm_gemm_args Fixture::arguments() const {
  tsm_gemm_args args = strided_arguments();
  if (problem_.strided_batched) return args;
  args.flags |= TSM_POINTER_ARRAYS;
  if (!problem_.type().formats.is_compressed(Side::a)) args.a = pointers_[0].data();
  if (!problem_.type().formats.is_compressed(Side::b)) args.b = pointers_[1].data();
  args.c = pointers_[problem_.c_equals_d ? 3 : 2].data();
  args.d = pointers_[3].data();
  return args;
}

void Fixture::compress_again(Library& library) const {
  if (problem_.is_quantised())
    return (quantised_a_ ? quantised_a_ : quantised_b_).value().import_codes(library);
  if (problem_.is_packed()) return repack_operand(library, problem_, a_, compressed_);
  recompress_operand(library, problem_, problem_.formats.is_compressed(Side::a) ? a_ : b_, compressed_);
}

void Fixture::reset() {
  for (const TestMatrix* output : {&d_, problem_.reads_e() ? &d_ : &e_, &amax_, &gradient_}) {
    if (output->buffer.whole() != nullptr)
      oracle_.device().fill(output->buffer.whole(), oracle::poison, output->buffer.whole_bytes());
  }
  if (problem_.c_equals_d && problem_.reads_c()) fill(d_, salt_c);
  if (expression_) expression_->reset();
  if (tokens_) tokens_->reset();
}

std::optional<std::string> Fixture::verify(Extent tile) {
  const char* const inputs = has_special_values()        ? "special values"
                             : inputs_ == Inputs::exact  ? "exact inputs"
                             : inputs_ == Inputs::random ? "random inputs"
                                                         : "the inputs of its fill modes";
  for (Answer& answer : answers_) {
    if (tokens_ && answer.is_of(d_)) {
      if (auto complaint = tokens_->verify(answer)) return "on " + (inputs + (", " + *complaint));
      if (auto complaint = answer.verify_as_scratch()) return complaint;
      continue;
    }
    const bool is_traced = has_special_values() && (answer.is_of(d_) || answer.is_of(e_));
    const Extent own_tile{expression_ && answer.rows() < problem_.shape.m ? tile.m / 2 : tile.m, tile.n};
    if (auto complaint = answer.verify(inputs, own_tile, is_traced ? &problem_ : nullptr)) return complaint;
  }
  return std::nullopt;
}

bool Fixture::has_unique_answer() const {
  const Precision precision(problem_);
  const double largest_sum =
      static_cast<double>(problem_.shape.k) * precision.largest_input * precision.largest_input;
  // Scales can carry a sum past what f32 holds exactly.
  const bool is_scaled_twice =
      problem_.scale_ab != ScaleUse::none && (problem_.alpha_vector != VectorUse::none || problem_.fast_sums);
  return !expression_ && !tokens_ && !problem_.is_quantised() && has_only_integers() &&
         row_of(problem_.activation).is_exact && largest_sum < precision.exact_sums && !is_scaled_twice;
}

}  // namespace tilesmith
