#include "tools/operations/contraction/fixture.hpp"

#include "tools/operations/gemm/reference/expression_reading.hpp"

namespace tilesmith {
namespace {

namespace oracle = tsm::oracle;
using namespace contraction;
using Way = StoredTensor::Way;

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
  const bool has_own_c =
      !problem.c_equals_d && problem.epilogue.empty() && (problem.reads_c() || problem.device_scalars);
  for (const Role role : {of_a, of_b, of_c, of_d}) {
    if (role != of_c || has_own_c) stored_.try_emplace(role, oracle, problem, role, guard_bytes);
    if (role <= of_b && rounded(problem.alpha, problem.alpha_imag) != tsm::c64{})
      fill(stored_.at(role).column(), role, precision_.largest_input);
  }
  if (problem.reads_c()) {
    const StoredTensor& c = stored_.at(has_own_c ? of_c : of_d);
    before_ = c.new_matrices();
    fill(has_own_c ? c.column() : before_, of_c, precision_.largest_input);
    c.unfold(before_, has_own_c ? Way::read : Way::write);
  }
  if (!problem.epilogue.empty()) add_expression(guard_bytes);
}

void ContractionFixture::add_expression(u64 guard_bytes) {
  for (const ContractionTerm& term : problem_.terms()) {
    const auto& [name, own] = *terms_.try_emplace(term.name, oracle_, problem_, term, guard_bytes).first;
    if (!term.is_output) fill(own.column(), roles + terms_.size(), 3);
    operands_.push_back({name.c_str(), own.layout(), own.data()});
  }
  for (const EpilogueDefinition::Input& input : EpilogueDefinition::parse(problem_.epilogue).inputs) {
    if (input.kind != OperandKind::scalar) continue;
    const auto& [name, value] =
        *numbers_.emplace(input.name, nth_scalar(std::ssize(numbers_), is_exact_)).first;
    operands_.push_back({.name = name.c_str(), .value = value});
  }
}

void ContractionFixture::fill(const TestMatrix& matrix, u64 salt, int largest) const {
  oracle_.run(oracle::Fill{matrix.view, oracle::scramble(seed_ + salt), is_exact_ ? largest : 0, -1, -1},
              matrix.elements());
}

tsm_contraction_args ContractionFixture::arguments() const {
  tsm_contraction_args args = TSM_CONTRACTION_ARGS_INIT;
  const auto place = [&](Role role) { return std::pair(stored_.at(role).layout(), stored_.at(role).data()); };
  std::tie(args.a_layout, args.a) = place(of_a);
  std::tie(args.b_layout, args.b) = place(of_b);
  std::tie(args.d_layout, args.d) = place(of_d);
  if (problem_.c_equals_d || stored_.contains(of_c))
    std::tie(args.c_layout, args.c) = place(problem_.c_equals_d ? of_d : of_c);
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
  if (!problem_.epilogue.empty()) {
    std::tie(args.epilogue, args.epilogue_operands, args.epilogue_operand_count) =
        std::tuple(problem_.epilogue.c_str(), operands_.data(), std::ssize(operands_));
    std::tie(args.beta, args.beta_on_device) = std::pair(0, nullptr);
  }
  return args;
}

// `outputs` has the shape of the product, and where its results go.
void ContractionFixture::run_reference(oracle::Reference outputs) const {
  std::vector<Buffer> owners;
  const auto panels_of = [&](Role role) {
    return gather_panels(oracle_, stored_.at(role).unfolded(),
                         {.factor = 1, .conjugates = problem_.conjugated[role]}, owners);
  };
  const bool is_exact =
      is_exact_ &&
      std::ranges::all_of(std::array{problem_.alpha, problem_.alpha_imag, problem_.beta, problem_.beta_imag},
                          [](double scalar) { return scalar == std::trunc(scalar); });
  const tsm::c64 alpha = rounded(problem_.alpha, problem_.alpha_imag);
  const Role left = left_role_of(problem_);
  oracle::Reference reference{.a = panels_of(left),
                              .b = panels_of(left == of_a ? of_b : of_a),
                              .k = alpha != tsm::c64{} ? problem_.shape().k : 0,
                              .d = outputs.d,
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
                              .expected_d = outputs.expected_d};
  reference.acc = outputs.acc;
  oracle_.run(reference, ceil_div<i64>(outputs.d.rows, oracle::panel_rows) *
                             ceil_div<i64>(outputs.d.columns, oracle::panel_rows) * problem_.shape().batch);
}

template <class Expect>
std::optional<std::string> ContractionFixture::verify_output(const std::string& name,
                                                             const StoredTensor& output,
                                                             const Expect& expect) {
  const TestMatrix result = output.unfolded(Way::take);
  Answer answer(oracle_, name.c_str(), result);
  expect(result, answer.expected());
  if (auto complaint = answer.verify(is_exact_ ? "exact inputs" : "random inputs", {128, 128}, nullptr))
    return complaint;
  return output.stray_writes(name);
}

std::optional<std::string> ContractionFixture::verify_expression() {
  Shape shape = problem_.shape();
  if (left_role_of(problem_) == of_b) std::swap(shape.m, shape.n);
  Problem product{.input = problem_.input, .output = problem_.output, .shape = shape};
  product.epilogue = problem_.expression().graph().source.definition;
  const ExpressionReading reading(product);

  const Buffer acc(oracle_.device(), shape.m * shape.n * shape.batch * sizeof(oracle::Bounded));
  oracle::Reference sums{};
  std::tie(sums.d.type, sums.d.rows, sums.d.columns) = std::tuple(problem_.type_of(of_d), shape.m, shape.n);
  sums.acc = acc.data<oracle::Bounded>();
  run_reference(sums);

  std::vector<TestMatrix> inputs;
  std::vector<oracle::Instruction> sources;
  for (const ExpressionReading::Operand& input : reading.inputs()) {
    sources.push_back(
        numbers_.contains(input.name)
            ? oracle::Instruction{.action = oracle::Action::number, .number = numbers_.at(input.name)}
            : oracle::Instruction{.action = oracle::Action::input,
                                  .input = inputs.emplace_back(terms_.at(input.name).unfolded()).view});
  }
  for (std::size_t nth = 0; nth < reading.outputs().size(); ++nth) {
    const std::string& name = reading.outputs()[nth].name;
    const auto expect = [&](const TestMatrix& result, oracle::Bounded* expected) {
      reading.evaluate(oracle_, nth, sources, result,
                       {.acc = sums.acc, .acc_rows = shape.m, .scale = 1, .expected = expected});
    };
    if (auto complaint = verify_output(name, nth == 0 ? stored_.at(of_d) : terms_.at(name), expect))
      return complaint;
  }
  return std::nullopt;
}

std::optional<std::string> ContractionFixture::verify() {
  if (!problem_.epilogue.empty()) return verify_expression();
  return verify_output("D", stored_.at(of_d), [&](const TestMatrix& result, oracle::Bounded* expected) {
    run_reference({.d = result.view, .expected_d = expected});
  });
}

}  // namespace tilesmith
