#include "tools/operations/contraction/fixture.hpp"

#include <fmt/core.h>

namespace tilesmith {
namespace {

namespace oracle = tsm::oracle;
using namespace contraction;
using Way = oracle::Unfold::Way;

tsm_tensor layout_of(const Tensor& tensor) {
  tsm_tensor layout{};
  std::tie(layout.type, layout.offset, layout.conjugated) =
      std::tuple(static_cast<tsm_type>(tensor.type), tensor.offset, tensor.conjugated);
  for (const Tensor::Axis& axis : tensor.axes) {
    const int at = layout.axis_count++;
    std::tie(layout.indices[at], layout.extents[at], layout.strides[at]) =
        std::tie(axis.index, axis.extent, axis.stride);
  }
  for (const Tensor::Window& window : tensor.windows)
    layout.windows[layout.window_count++] = {{window.axes[0], window.axes[1]}, window.begin, window.end};
  return layout;
}

// Up to the last element that it has, and at least one, so that it has an address.
Matrix column_for(const Tensor& tensor) {
  const Range reach = tensor.reach();
  const i64 elements = std::max<i64>(reach.first + reach.count, 1);
  return {tensor.address, tensor.type, elements, 1, 1, elements, elements};
}

// The kinds of a tensor's rows and columns.
std::array<Kind, 3> parts_of(Role role) {
  return {role == of_b ? Kind::n : Kind::m, role <= of_b ? Kind::k : Kind::n, Kind::batch};
}

}  // namespace

ContractionFixture::ContractionFixture(Oracle& oracle, const ContractionProblem& problem, bool is_exact,
                                       u64 seed, u64 guard_bytes)
    : oracle_(oracle),
      problem_(problem),
      precision_({.input = problem.input, .output = problem.output, .shape = problem.shape()}),
      is_exact_(is_exact),
      seed_(oracle::scramble(seed)),
      scalars_(device_factors(oracle.device(), problem.type_of(of_d), {problem.alpha, problem.alpha_imag},
                              {problem.beta, problem.beta_imag})) {
  for (const Role role : {of_a, of_b, of_c, of_d}) {
    const Tensor tensor = problem.tensor(role);
    layouts_[role] = layout_of(tensor);
    if (role != of_c || (!problem.c_equals_d && (problem.reads_c() || problem.device_scalars)))
      stored_[role] = {oracle.device(), column_for(tensor), false, guard_bytes};
    if (role <= of_b && rounded(problem.alpha, problem.alpha_imag) != tsm::c64{}) fill(stored_[role], role);
  }
  if (problem.reads_c()) {
    before_ = matrices_for(of_c);
    fill(problem.c_equals_d ? before_ : stored_[of_c], of_c);
    unfold(of_c, before_, problem.c_equals_d ? Way::write : Way::read);
  }
}

void ContractionFixture::fill(const TestMatrix& matrix, Role role) const {
  oracle_.run(oracle::Fill{matrix.view, oracle::scramble(seed_ + role),
                           is_exact_ ? precision_.largest_input : 0, -1, -1},
              matrix.elements());
}

TestMatrix ContractionFixture::matrices_for(Role role) const {
  const Shape shape = problem_.shape();
  const i64 rows = role == of_b ? shape.n : shape.m;
  const i64 columns = role <= of_b ? shape.k : shape.n;
  const Matrix matrices{0,
                        problem_.type_of(role),
                        rows,
                        columns,
                        shape.batch,
                        std::max<i64>(rows, 1),
                        std::max<i64>(rows * columns, 1)};
  matrices.validate({"a tensor of the reference", "its leading dimension", "its stride"});
  return {oracle_.device(), matrices, false, 0};
}

// The indices of a kind are the digits of one number, in the order of their letters.
void ContractionFixture::unfold(Role role, const TestMatrix& matrices, Way way) const {
  oracle::IndexedTensor tensor{stored_[holder_of(role)].view.data, 0, 0, {}, {}};
  const std::string& indices = problem_.indices_of(role);
  const std::vector<i64> strides = problem_.strides_of(role);
  const std::array<Kind, 3> parts = parts_of(role);
  for (const char index : indices) {
    const Kind kind = problem_.kind_of(index);
    i64 weight = 1;
    for (const auto& [other, extent] : problem_.extents)
      weight *= other < index && problem_.kind_of(other) == kind ? extent : 1;
    tensor.axes[tensor.axis_count] = {
        problem_.extents.at(index), strides[tensor.axis_count], weight,
        static_cast<int>(std::ranges::find(parts, kind) - parts.begin()),
        role <= of_b && problem_.mirrored[role].find(index) != std::string::npos};
    ++tensor.axis_count;
  }
  for (const ZeroPad& pad : role <= of_b ? problem_.pads[role] : std::vector<ZeroPad>{})
    tensor.pads[tensor.pad_count++] = {static_cast<int>(indices.find(pad.free)),
                                       static_cast<int>(indices.find(pad.summed)), pad.start, pad.end};
  oracle_.run(oracle::Unfold{tensor, matrices.view, way, oracle::poison}, matrices.elements());
}

tsm_contraction_args ContractionFixture::arguments() const {
  tsm_contraction_args args = TSM_CONTRACTION_ARGS_INIT;
  const auto place = [&](Role role) {
    return std::pair(&layouts_[role], stored_[holder_of(role)].view.data);
  };
  std::tie(args.a_layout, args.a) = place(of_a);
  std::tie(args.b_layout, args.b) = place(of_b);
  std::tie(args.c_layout, args.c) = place(of_c);
  std::tie(args.d_layout, args.d) = place(of_d);
  std::tie(args.alpha, args.alpha_imag, args.beta, args.beta_imag) =
      std::tie(problem_.alpha, problem_.alpha_imag, problem_.beta, problem_.beta_imag);
  if (problem_.device_scalars) {
    std::tie(args.alpha_on_device, args.beta_on_device) =
        std::pair(scalars_.data(), scalars_.data(sizeof(tsm::c64)));
    std::tie(args.alpha, args.beta, args.alpha_imag, args.beta_imag) = std::tuple(NAN, NAN, 0, 0);
  }
  args.activation = static_cast<tsm_activation>(problem_.activation);
  std::ranges::copy(contraction_activation_args, args.activation_args);
  args.max_multiprocessors = problem_.max_multiprocessors;
  return args;
}

void ContractionFixture::expect(const TestMatrix& result, const Answer& answer) const {
  const tsm::c64 alpha = rounded(problem_.alpha, problem_.alpha_imag);
  std::vector<Buffer> owners;
  const auto panels_of = [&](Role role) {
    const TestMatrix matrices = matrices_for(role);
    unfold(role, matrices, Way::read);
    return gather_panels(oracle_, matrices, {.factor = 1, .conjugates = problem_.conjugated[role]}, owners);
  };
  const bool is_exact =
      is_exact_ &&
      std::ranges::all_of(std::array{problem_.alpha, problem_.alpha_imag, problem_.beta, problem_.beta_imag},
                          [](double scalar) { return scalar == std::trunc(scalar); });
  oracle_.run(oracle::Reference{.a = panels_of(of_a),
                                .b = panels_of(of_b),
                                .k = alpha != tsm::c64{} ? problem_.shape().k : 0,
                                .d = result.view,
                                .c = before_.view,
                                .alpha = alpha,
                                .beta = rounded(problem_.beta, problem_.beta_imag),
                                .scale_d = 1,
                                .activation = problem_.activation,
                                .p0 = contraction_activation_args[0],
                                .p1 = contraction_activation_args[1],
                                .unit = precision_.unit,
                                .sum_error = precision_.sum_error,
                                .exact_sums = is_exact ? precision_.exact_sums : 0,
                                .expected_d = answer.expected()},
              ceil_div<i64>(result.view.rows, oracle::panel_rows) *
                  ceil_div<i64>(result.view.columns, oracle::panel_rows) * result.batches);
}

std::optional<std::string> ContractionFixture::verify() {
  const TestMatrix result = matrices_for(of_d);
  unfold(of_d, result, Way::take);
  Answer answer(oracle_, "D", result);
  expect(result, answer);
  if (auto complaint = answer.verify(is_exact_ ? "exact inputs" : "random inputs", {128, 128}, nullptr))
    return complaint;
  const Buffer& d = buffer(of_d);
  const u64 stray =
      oracle_.run(oracle::CountWritten{static_cast<tsm::u8*>(d.whole())}, static_cast<i64>(d.whole_bytes()));
  if (stray == 0) return std::nullopt;
  return fmt::format("out-of-bounds write: {} bytes of the gaps or guard zones of D changed", stray);
}

}  // namespace tilesmith
