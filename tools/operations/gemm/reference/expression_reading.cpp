#include "tools/operations/gemm/reference/expression_reading.hpp"

#include <map>
#include <numeric>

namespace tilesmith {
namespace {

using tsm::oracle::Action;
using tsm::oracle::Instruction;

bool is_gate(const Term& term) {
  return term.kind == Term::Kind::call &&
         (term.name == "even" || term.name == "odd" || term.name == "first" || term.name == "second");
}

// The name of any gate in it; empty if it has none.
std::string some_gate_in(const Term& term) {
  std::string gate = is_gate(term) ? term.name : "";
  for (const Term& argument : term.arguments) gate = gate.empty() ? some_gate_in(argument) : gate;
  return gate;
}

Instruction instruction_for_call(const Term& call) {
  static const std::map<std::string, Action> actions{
      {"+", Action::add},         {"-", Action::subtract},       {"*", Action::multiply},
      {"/", Action::divide},      {"<", Action::less},           {">", Action::greater},
      {"<=", Action::less_equal}, {">=", Action::greater_equal}, {"==", Action::equal},
      {"!=", Action::not_equal},  {"where", Action::where},      {"min", Action::min},
      {"max", Action::max},       {"exp", Action::exp},          {"log", Action::log},
      {"sqrt", Action::sqrt},     {"erf", Action::erf}};
  if (call.name == "-" && call.arguments.size() == 1) return {.action = Action::negate};
  if (actions.contains(call.name)) return {.action = actions.at(call.name)};
  const auto* const row = std::ranges::find(activation_rows, call.name, &ActivationRow::name);
  if (row == activation_rows.end()) throw std::logic_error("the reference has no function " + call.name);
  return {.action = Action::activate, .activation = row->activation};
}

// With the parameters that its activations leave out.
Term with_default_parameters(Term term) {
  static const std::map<std::string, std::vector<double>> defaults{{"leaky_relu", {0.01}},
                                                                   {"clipped_relu", {0, 6}},
                                                                   {"scaled_gelu", {1}},
                                                                   {"tanh", {1, 1}},
                                                                   {"swish", {1}}};
  for (Term& argument : term.arguments) argument = with_default_parameters(std::move(argument));
  if (term.kind != Term::Kind::call || !defaults.contains(term.name)) return term;
  for (const double value : std::span(defaults.at(term.name)).subspan(term.arguments.size() - 1))
    term.arguments.push_back({.number = value});
  return term;
}

int size_of_term(const Term& term) {
  int size = 1;
  for (const Term& argument : term.arguments) size += size_of_term(argument);
  return size;
}

}  // namespace

double nth_scalar(i64 nth, bool is_integer) {
  constexpr std::array values{3, -2, 5, 2, -3};
  return values[nth % std::ssize(values)] * (is_integer ? 1 : 0.57);
}

ExpressionReading::ExpressionReading(const Problem& problem)
    : m_(problem.shape.m), arithmetic_(scalar_type(problem.type().output)) {
  const EpilogueDefinition definition = EpilogueDefinition::parse(problem.epilogue);
  const DataType d_type = problem.type().output;
  for (const auto& [name, kind, type] : definition.inputs) {
    const DataType usual = kind == OperandKind::matrix ? d_type : auxiliary_types(d_type).front();
    inputs_.push_back({name, kind, type.value_or(usual), type.has_value(), m_});
  }
  for (const auto& [name, expression, type] : definition.outputs) {
    const Term& term = terms_.emplace_back(with_default_parameters(parse_expression(expression)));
    const bool is_gated = !some_gate_in(term).empty();
    outputs_.push_back(
        {name, OperandKind::matrix, type.value_or(d_type), type.has_value(), is_gated ? m_ / 2 : m_});
    if (is_gated) halve_inputs_outside_gates(term);
  }
}

std::size_t ExpressionReading::input_named(const std::string& name) const {
  return std::ranges::find(inputs_, name, &Operand::name) - inputs_.begin();
}

void ExpressionReading::halve_inputs_outside_gates(const Term& term) {
  if (is_gate(term)) return;
  if (term.kind == Term::Kind::name) inputs_.at(input_named(term.name)).rows = m_ / 2;
  for (const Term& argument : term.arguments) halve_inputs_outside_gates(argument);
}

std::vector<i64> ExpressionReading::rows_behind(i64 row) const {
  const std::string gate = some_gate_in(terms_.front());
  if (gate.empty()) return {row};
  return gate == "even" || gate == "odd" ? std::vector{2 * row, 2 * row + 1} : std::vector{row, m_ / 2 + row};
}

// Leaves the term's value in `slot`, and changes none below it.
void ExpressionReading::emit(const Term& term, int slot, const std::string& gate,
                             std::span<const Instruction> sources, std::vector<Instruction>& all) const {
  if (is_gate(term)) return emit(term.arguments.front(), slot, term.name, sources, all);
  if (slot >= Instruction::slot_count) throw std::logic_error("raise Instruction::slot_count");
  Instruction step = term.kind == Term::Kind::number
                         ? Instruction{.action = Action::number, .number = term.number}
                     : term.kind == Term::Kind::call ? instruction_for_call(term)
                     : term.name == "acc"            ? Instruction{.action = Action::acc}
                                                     : sources[input_named(term.name)];
  step.number = tsm::oracle::rounded_to(arithmetic_, step.number);
  step.first_row = gate == "odd" ? 1 : gate == "second" ? m_ / 2 : 0;
  step.row_step = gate == "even" || gate == "odd" ? 2 : 1;
  step.to = static_cast<tsm::u8>(slot);

  // The largest argument goes first, so that slots grow only with the logarithm of the size.
  std::vector<std::size_t> order(term.arguments.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return -size_of_term(term.arguments[i]); });
  for (const std::size_t i : order) {
    step.from[i] = static_cast<tsm::u8>(slot);
    emit(term.arguments[i], slot++, gate, sources, all);
  }
  all.push_back(step);
}

u64 ExpressionReading::evaluate(Oracle& oracle, std::size_t nth, std::span<const Instruction> sources,
                                const TestMatrix& output, tsm::oracle::Evaluate step) const {
  std::vector<Instruction> instructions;
  emit(terms_.at(nth), 0, "", sources, instructions);
  const Buffer uploaded(oracle.device(), std::span(instructions).size_bytes());
  oracle.device().copy(uploaded.data(), instructions.data(), uploaded.bytes(), nullptr);
  step.in = {arithmetic_};
  step.instructions = uploaded.data<Instruction>();
  step.instruction_count = static_cast<int>(instructions.size());
  step.output = output.view;
  step.elements = output.elements();
  return oracle.run(step, step.indices());
}

}  // namespace tilesmith
