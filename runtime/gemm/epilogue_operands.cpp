#include "runtime/gemm/epilogue_operands.hpp"

#include <span>

#include "runtime/library/arguments.hpp"

namespace tilesmith {
namespace {

static_assert(static_cast<int>(OperandKind::matrix) == TSM_MATRIX);

std::span<const tsm_epilogue_operand> operands_of(const tsm_gemm_args& args) {
  require_range("epilogue_operand_count", args.epilogue_operand_count, 0,
                most_epilogue_inputs + most_epilogue_outputs);
  if (args.epilogue_operands == nullptr && args.epilogue_operand_count > 0)
    refuse_argument("epilogue_operands is null");
  const std::span operands(args.epilogue_operands, args.epilogue_operand_count);
  for (const tsm_epilogue_operand& operand : operands) {
    if (operand.name == nullptr) refuse_argument("an operand of the epilogue has no name");
    require_range("the kind of an epilogue's operand", operand.kind, TSM_SCALAR, TSM_MATRIX);
  }
  return operands;
}

const tsm_epilogue_operand& operand_named(const tsm_gemm_args& args, const std::string& name) {
  const auto is_it = [&](const tsm_epilogue_operand& operand) { return name == operand.name; };
  const std::span operands(args.epilogue_operands, args.epilogue_operand_count);
  const auto count = std::ranges::count_if(operands, is_it);
  if (count != 1)
    throw BadEpilogue(in_quotes(name) + (count == 0 ? " is not among the operands" : " is given twice"));
  return *std::ranges::find_if(operands, is_it);
}

void take_operand(EpilogueDefinition& definition, const tsm_epilogue_operand& operand, bool is_named) {
  const auto kind = static_cast<OperandKind>(operand.kind);
  const bool is_by_value = kind == OperandKind::scalar && operand.data == nullptr;
  const auto type = is_by_value
                        ? std::nullopt
                        : std::optional(checked_type("the type of an epilogue's operand", operand.type));
  const auto input = std::ranges::find(definition.inputs, operand.name, &EpilogueDefinition::Input::name);
  const auto output = std::ranges::find(definition.outputs, operand.name, &EpilogueDefinition::Output::name);
  if (std::string_view(operand.name) == "D") throw BadEpilogue("D is the argument d, and no operand");
  if (input == definition.inputs.end() && output == definition.outputs.end()) {
    if (is_named) throw BadEpilogue(definition.name + " has no " + in_quotes(operand.name));
    return definition.add_input({operand.name, kind, type});
  }
  const OperandKind declared = input != definition.inputs.end() ? input->kind : OperandKind::matrix;
  if (kind != declared)
    throw BadEpilogue(in_quotes(operand.name) + " is " + name_of(declared) + ", and not " + name_of(kind));
  (input != definition.inputs.end() ? input->type : output->type) = type;
}

}  // namespace

Epilogue custom_epilogue(const tsm_gemm_args& args, const Table& table, DataType output,
                         const std::string& scales) {
  try {
    const std::string_view text = args.epilogue;
    const bool is_named = is_identifier(text) && text != "acc";
    EpilogueDefinition definition =
        EpilogueDefinition::parse(is_named ? epilogue_definition(table, args.epilogue) : text);
    for (const tsm_epilogue_operand& operand : operands_of(args)) take_operand(definition, operand, is_named);
    Epilogue epilogue({definition.line(), output, scales, args.scale_d != nullptr || args.amax != nullptr});
    for (const auto& input : definition.inputs) operand_named(args, input.name);
    for (const auto& other : std::span(definition.outputs).subspan(1)) operand_named(args, other.name);
    if (epilogue.gating() != Gating::none && args.m % 2 != 0)
      throw BadEpilogue("it is gated, so m must be even, and not " + std::to_string(args.m));
    return epilogue;
  } catch (const BadEpilogue& error) {
    refuse_argument(std::string("epilogue: ") + error.what());
  }
}

std::vector<EpilogueOperand> custom_operands(const tsm_gemm_args& args, const Epilogue& epilogue) {
  const EpilogueGraph& graph = epilogue.graph();
  std::vector<EpilogueOperand> operands(graph.operands.size() - graph.source.scales.size());
  for (std::size_t i = 1; i < operands.size(); ++i) {
    const auto& [name, kind, type, is_output, is_half] = graph.operands[i];
    const tsm_epilogue_operand& given = operand_named(args, name);
    const bool is_matrix = kind == OperandKind::matrix;
    const i64 length = kind == OperandKind::scalar  ? 1
                       : kind == OperandKind::per_n ? args.n
                       : is_half                    ? args.m / 2
                                                    : args.m;
    const bool is_routed_output = is_output && args.ends != nullptr;
    const i64 stride =
        is_routed_output || (kind == OperandKind::scalar && given.data == nullptr) ? 0 : given.stride;
    operands[i] = {{address_of(given.data), type, length, is_matrix ? args.n : 1, args.batch,
                    is_matrix ? given.ld : std::max<i64>(length, 1), stride},
                   given.value};
    operands[i].matrix.validate(
        {name.c_str(), ("the ld of " + name).c_str(), ("the stride of " + name).c_str()});
    if (is_output && !is_routed_output && operands[i].matrix.batches_overlap())
      refuse_argument("the stride of " + name + " makes its batches overlap");
  }
  return operands;
}

const std::string& epilogue_definition(const Table& table, const char* name) {
  if (name == nullptr) refuse_argument("name is null");
  const auto found = table.epilogues.find(std::string_view(name));
  if (found != table.epilogues.end()) return found->second;
  std::string known;
  for (const auto& [other, text] : table.epilogues) known += (known.empty() ? "; it has " : ", ") + other;
  refuse_argument("epilogue: the library has none named " + in_quotes(name) + known);
}

i64 epilogue_rows(const tsm_gemm_args& args, const Table& table, const char* name) {
  if (name == nullptr || args.epilogue == nullptr)
    refuse_argument(name == nullptr ? "name is null" : "epilogue is null");
  const Epilogue epilogue = custom_epilogue(args, table, checked_type("d_type", args.d_type), "");
  const std::vector<EpilogueGraph::Operand>& operands = epilogue.graph().operands;
  const auto found = std::ranges::find(operands, name, &EpilogueGraph::Operand::name);
  if (found == operands.end()) refuse_argument("epilogue: it has no " + in_quotes(name));
  return found->is_half ? args.m / 2 : args.m;
}

}  // namespace tilesmith
