// From a definition to its graph: every check on what names and calls mean.
#include <cmath>
#include <map>

#include "runtime/model/epilogues/canonical.hpp"
#include "runtime/model/problem_type.hpp"

namespace tilesmith {
namespace {

using Node = EpilogueGraph::Node;
using tsm::Operation;

struct Gate {
  std::string_view name;
  Gating gating;
  int side;
};
constexpr std::array gates{Gate{"even", Gating::alternate, 0}, Gate{"odd", Gating::alternate, 1},
                           Gate{"first", Gating::halves, 0}, Gate{"second", Gating::halves, 1}};

struct Sign {
  std::string_view text;
  Operation operation;
  bool is_reversed = false;
};
constexpr std::array signs{Sign{"+", Operation::add},         Sign{"-", Operation::subtract},
                           Sign{"*", Operation::multiply},    Sign{"/", Operation::divide},
                           Sign{"<", Operation::less},        Sign{">", Operation::less, true},
                           Sign{"<=", Operation::less_equal}, Sign{">=", Operation::less_equal, true},
                           Sign{"==", Operation::equal},      Sign{"!=", Operation::not_equal}};

// Beside the gates and the activations.
constexpr std::array<std::string_view, 7> functions{"where", "min", "max", "exp", "log", "sqrt", "erf"};

const Gate* gate_of(const Term& term) {
  const auto* const found = std::ranges::find(gates, term.name, &Gate::name);
  return term.kind == Term::Kind::call && found != gates.end() ? found : nullptr;
}

const Term* first_gate_in(const Term& term) {
  if (gate_of(term) != nullptr) return &term;
  for (const Term& argument : term.arguments) {
    if (const Term* const found = first_gate_in(argument)) return found;
  }
  return nullptr;
}

void require_arguments(const Term& call, int least, int most) {
  if (std::ssize(call.arguments) >= least && std::ssize(call.arguments) <= most) return;
  const std::string count = std::to_string(least) + (most > least ? " to " + std::to_string(most) : "");
  throw BadEpilogue(call.column, call.name + " takes " + count + (most == 1 ? " argument" : " arguments") +
                                     ", and not " + std::to_string(call.arguments.size()));
}

class Lowering {
 public:
  explicit Lowering(const EpilogueSource& source)
      : graph_{source, EpilogueDefinition::parse(source.definition)} {
    const std::vector<EpilogueDefinition::Output>& outputs = graph_.definition.outputs;
    if (is_complex(source.output)) throw BadEpilogue("an epilogue cannot have complex output");
    if (outputs.empty() || outputs.front().name != "D") throw BadEpilogue("no output is named D");
    for (const auto& output : outputs) declare({output.name, OperandKind::matrix, {}, true}, output.type);
    for (const auto& input : graph_.definition.inputs) declare({input.name, input.kind}, input.type);
    for (const char axis : source.scales) {
      if (axis == 'a') {
        declare({"the device's alpha", OperandKind::scalar}, factor_type(source.output));
      } else {
        declare({"a vector of scales", axis == 'm' ? OperandKind::per_m : OperandKind::per_n}, DataType::f32);
      }
    }
  }

  EpilogueGraph finish() && {
    const std::vector<EpilogueDefinition::Output>& outputs = graph_.definition.outputs;
    for (int output = 0; output < std::ssize(outputs); ++output) {
      try {
        add_output(output, parse_expression(outputs[output].expression));
      } catch (const BadEpilogue& error) {
        throw BadEpilogue(outputs[output].name + ", " + error.what());
      }
    }
    for (std::size_t input = outputs.size(); input < outputs.size() + graph_.definition.inputs.size();
         ++input) {
      if (std::ranges::count(graph_.leaves, input, &EpilogueGraph::Leaf::operand) == 0)
        throw BadEpilogue("no expression uses the input " + in_quotes(graph_.operands[input].name));
    }
    return canonical(std::move(graph_));
  }

 private:
  // Where a term stands.
  struct Scope {
    std::optional<int> side = {};
    bool is_gated = false;                                  // the output's expression has gates of its own
    const std::map<std::string, int>* arguments = nullptr;  // of an activation, inside its formula
  };

  void declare(EpilogueGraph::Operand operand, std::optional<DataType> type) {
    const DataType output = graph_.source.output;
    const bool is_matrix = operand.kind == OperandKind::matrix;
    const TypeList legal = is_matrix ? matrix_types(output) : auxiliary_types(output);
    operand.type = type.value_or(is_matrix ? output : legal.front());
    if (!legal.contains(operand.type)) {
      throw BadEpilogue(in_quotes(operand.name) + " is " + name_of(operand.type) + ", but beside a D of " +
                        name_of(output) + " it takes " + list_of(legal));
    }
    graph_.operands.push_back(std::move(operand));
  }

  void add_output(int output, const Term& term) {
    const Term* const gate = first_gate_in(term);
    if (gate != nullptr && output == 0) graph_.gating = gate_of(*gate)->gating;
    graph_.operands[output].is_half = gate != nullptr;
    const bool has_both_sides = graph_.is_gated() && gate == nullptr;
    for (int side = 0; side < (has_both_sides ? 2 : 1); ++side) {
      const Scope scope{has_both_sides ? std::optional(side) : std::nullopt, gate != nullptr};
      graph_.writes.push_back({leaf(output, scope.side), lowered(term, scope)});
    }
  }

  int leaf(int operand, std::optional<int> side) {
    const EpilogueGraph::Leaf wanted{operand, side};
    const auto index = std::ranges::find(graph_.leaves, wanted) - graph_.leaves.begin();
    if (index == std::ssize(graph_.leaves)) graph_.leaves.push_back(wanted);
    return static_cast<int>(index);
  }

  int add(Node node) {
    graph_.nodes.push_back(std::move(node));
    return static_cast<int>(graph_.nodes.size()) - 1;
  }
  int constant(double value) { return add({Node::Kind::constant, 0, value}); }

  int apply(Operation operation, std::vector<int> arguments) {
    const auto is_constant = [&](int which) {
      return graph_.nodes[arguments[which]].kind == Node::Kind::constant;
    };
    const auto value = [&](int which) { return graph_.nodes[arguments[which]].constant; };
    if (operation == Operation::negate && is_constant(0)) return constant(-value(0));
    for (int which = 0; operation == Operation::multiply && which < 2; ++which) {
      if (is_constant(which) && value(which) == 1) return arguments[1 - which];
    }
    return add({Node::Kind::operation, 0, 0, operation, std::move(arguments)});
  }

  int read(int index, const Scope& scope, int column) {
    EpilogueGraph::Operand& operand = graph_.operands[index];
    const bool is_half = graph_.is_gated() && !scope.side;
    if (operand.kind == OperandKind::scalar || operand.kind == OperandKind::per_n) {
      operand.is_half |= is_half;
      return add({Node::Kind::leaf, leaf(index, std::nullopt)});
    }
    if (std::ranges::count(graph_.leaves, index, &EpilogueGraph::Leaf::operand) > 0 &&
        is_half != operand.is_half)
      throw BadEpilogue(column,
                        in_quotes(operand.name) + " would need all of M in one place, and half in another");
    operand.is_half = is_half;
    return add({Node::Kind::leaf, leaf(index, scope.side)});
  }

  int sums(const Term& term, const Scope& scope) {
    if (scope.is_gated && !scope.side)
      throw BadEpilogue(term.column, "beside a gate, acc has twice the rows; put it inside one too");
    int node = add({Node::Kind::sums, scope.side.value_or(0)});
    const int operands = static_cast<int>(graph_.operands.size());
    for (int scale = operands - static_cast<int>(graph_.source.scales.size()); scale < operands; ++scale) {
      const int factor = read(scale, scope, term.column);
      node = graph_.operands[scale].kind == OperandKind::scalar
                 ? apply(Operation::where, {factor, node, constant(0)})
                 : apply(Operation::multiply, {node, factor});
    }
    return node;
  }

  int named(const Term& term, const Scope& scope) {
    if (scope.arguments != nullptr) return scope.arguments->at(term.name);
    if (term.name == "acc") return sums(term, scope);
    const auto found = std::ranges::find(graph_.operands, term.name, &EpilogueGraph::Operand::name);
    if (found != graph_.operands.end() && !found->is_output)
      return read(static_cast<int>(found - graph_.operands.begin()), scope, term.column);
    std::string known = "acc";
    for (const auto& input : graph_.definition.inputs) known += ", " + input.name;
    throw BadEpilogue(term.column, in_quotes(term.name) + " is no input; there are " + known);
  }

  int gated(const Term& call, const Gate& gate, const Scope& scope) {
    require_arguments(call, 1, 1);
    if (scope.side) throw BadEpilogue(call.column, "gates do not nest");
    if (!graph_.is_gated()) throw BadEpilogue(call.column, "an output can be gated only if D is");
    if (gate.gating != graph_.gating)
      throw BadEpilogue(call.column, "even and odd do not mix with first and second");
    return lowered(call.arguments[0], {gate.side, true});
  }

  int activated(const Term& call, const ActivationRow& row, std::vector<int> given) {
    const int inputs = row.reads_e ? 2 : 1;
    const auto defaults = std::ranges::count_if(row.defaults, [](auto value) { return value.has_value(); });
    require_arguments(call, inputs + row.parameters - static_cast<int>(defaults), inputs + row.parameters);
    std::map<std::string, int> arguments{{"x", given[0]}, {"e", given[inputs - 1]}};
    for (int p = 0; p < row.parameters; ++p)
      arguments["p" + std::to_string(p)] =
          inputs + p < std::ssize(given) ? given[inputs + p] : constant(*row.defaults[p]);
    return lowered(parse_expression(row.formula), {.arguments = &arguments});
  }

  [[noreturn]] static void fail_to_call(const Term& call) {
    std::string known;
    for (const std::string_view name : functions) known.append(name).append(", ");
    for (const ActivationRow& row : activation_rows) {
      if (row.activation != tsm::Activation::none) known.append(row.name).append(", ");
    }
    throw BadEpilogue(call.column, in_quotes(call.name) + " is no function; there are " + known +
                                       "even, odd, first and second");
  }

  int called(const Term& call, const Scope& scope) {
    if (const Gate* const gate = gate_of(call)) return gated(call, *gate, scope);
    const auto* const sign = std::ranges::find(signs, call.name, &Sign::text);
    const auto* const activation = std::ranges::find(activation_rows, call.name, &ActivationRow::name);
    const bool is_in_formula = scope.arguments != nullptr;
    const bool is_activation = !is_in_formula && activation != activation_rows.end() && call.name != "none";
    if (sign == signs.end() && !is_activation && !is_in_formula &&
        std::ranges::count(functions, call.name) == 0)
      fail_to_call(call);

    std::vector<int> given;
    given.reserve(call.arguments.size());
    for (const Term& argument : call.arguments) given.push_back(lowered(argument, scope));
    if (is_activation) return activated(call, *activation, given);
    if (sign != signs.end()) {
      if (sign->is_reversed) std::ranges::reverse(given);
      return apply(given.size() == 1 ? Operation::negate : sign->operation, given);
    }
    const OperationRow& row = *std::ranges::find(operation_rows, call.name, &OperationRow::name);
    require_arguments(call, row.arguments, row.arguments);
    return apply(row.operation, given);
  }

  int lowered(const Term& term, const Scope& scope) {
    if (term.kind == Term::Kind::name) return named(term, scope);
    if (term.kind == Term::Kind::call) return called(term, scope);
    if (scalar_type(graph_.source.output) == DataType::f64) return constant(term.number);
    const auto single = static_cast<float>(term.number);
    if (std::isinf(single))
      throw BadEpilogue(term.column, "the number is too large for f32, in which this computes");
    return constant(single);
  }

  EpilogueGraph graph_;
};

}  // namespace

EpilogueGraph lower(const EpilogueSource& source) { return Lowering(source).finish(); }

}  // namespace tilesmith
