#include "tools/operations/gemm/reference/expression_fixture.hpp"

namespace tilesmith {
namespace {

using ExpressionOperand = ExpressionReading::Operand;

Matrix layout_of(const Problem& problem, const ExpressionOperand& operand, bool per_batch) {
  const bool is_matrix = operand.kind == OperandKind::matrix;
  const i64 inner = operand.kind == OperandKind::scalar  ? 1
                    : operand.kind == OperandKind::per_n ? problem.shape.n
                                                         : operand.rows;
  const i64 outer = is_matrix ? problem.shape.n : 1;
  const i64 least_ld = std::max<i64>(inner, 1);
  const i64 ld = is_matrix ? round_up(least_ld + problem.ld_padding, problem.ld_multiple) : least_ld;
  return {static_cast<u64>(problem.bias_offset) * bytes_of(operand.type),
          operand.type,
          inner,
          outer,
          problem.shape.batch,
          ld,
          per_batch ? ld * outer : 0};
}

void fill_scalars(Device& device, const TestMatrix& scalars, i64 first, bool are_integers) {
  std::vector<double> bytes(scalars.batches);
  for (i64 batch = 0; batch < scalars.batches; ++batch)
    tsm::oracle::write(scalars.view.type, bytes.data(), batch, nth_scalar(first + batch, are_integers));
  if (!bytes.empty())
    device.copy(scalars.view.data, bytes.data(), scalars.batches * bytes_of(scalars.view.type), nullptr);
}

tsm_epilogue_operand argument_for(const ExpressionOperand& operand, const TestMatrix& matrix) {
  return {operand.name.c_str(),
          static_cast<tsm_epilogue_kind>(operand.kind),
          static_cast<tsm_type>(operand.type),
          matrix.view.data,
          matrix.stored.ld,
          matrix.stored.stride,
          NAN};
}

}  // namespace

ExpressionFixture::ExpressionFixture(Oracle& oracle, const Problem& problem, const TestMatrix& d,
                                     bool has_integers, u64 guard_bytes, const Filler& fill)
    : oracle_(oracle), definition_(problem.epilogue), reading_(problem), d_(d) {
  using tsm::oracle::Action;
  i64 scalars = 0;
  for (const ExpressionOperand& operand : reading_.inputs()) {
    const bool is_matrix = operand.kind == OperandKind::matrix;
    const bool lies_in_d = problem.c_equals_d && !input_in_d_ && is_matrix && operand.type == d.view.type &&
                           operand.rows == reading_.outputs().front().rows;
    if (lies_in_d) input_in_d_ = inputs_.size();
    TestMatrix& input = inputs_.emplace_back(
        oracle.device(), lies_in_d ? d.stored : layout_of(problem, operand, problem.bias_per_batch),
        operand.kind == OperandKind::per_n, guard_bytes);
    tsm_epilogue_operand& argument = operands_.emplace_back(argument_for(operand, lies_in_d ? d : input));
    if (operand.kind == OperandKind::scalar) {
      fill_scalars(oracle.device(), input, scalars++, has_integers);
    } else {
      fill(input, is_matrix, inputs_.size() - 1);
    }
    if (operand.kind == OperandKind::scalar || operand.kind == OperandKind::per_n) input.view.row_stride = 0;
    if (operand.kind == OperandKind::scalar || operand.kind == OperandKind::per_m)
      input.view.column_stride = 0;
    sources_.push_back({.action = Action::input, .input = input.view});

    // A case runs on integers and on other values. So each scalar goes once by value, unless it has a type.
    if (operand.kind == OperandKind::scalar && !operand.is_typed && (scalars % 2 == 0) == has_integers) {
      argument = {.name = argument.name, .kind = TSM_SCALAR, .value = nth_scalar(scalars - 1, has_integers)};
      sources_.back() = {.action = Action::number, .number = argument.value};
    }
  }
  for (const ExpressionOperand& operand : std::span(reading_.outputs()).subspan(1)) {
    outputs_.emplace_back(oracle.device(), layout_of(problem, operand, !problem.is_routed()), false,
                          guard_bytes);
    operands_.push_back(argument_for(operand, outputs_.back()));
  }
}

void ExpressionFixture::add_to(tsm_gemm_args& args) const {
  args.epilogue = definition_.c_str();
  args.epilogue_operands = operands_.data();
  args.epilogue_operand_count = std::ssize(operands_);
}

void ExpressionFixture::reset() {
  Device& device = oracle_.device();
  for (const TestMatrix& output : outputs_)
    device.fill(output.buffer.whole(), tsm::oracle::poison, output.buffer.whole_bytes());
  if (input_in_d_)
    device.copy(d_.buffer.data(), inputs_[*input_in_d_].buffer.data(), d_.buffer.bytes(), nullptr);
}

}  // namespace tilesmith
