#include "runtime/contraction/contraction_epilogue.hpp"

#include "runtime/gemm/epilogue_operands.hpp"
#include "runtime/library/arguments.hpp"

namespace tilesmith {
namespace {

static_assert(contraction::most_terms == most_epilogue_inputs + most_epilogue_outputs);

EpilogueDefinition definition_in(const char* text, const Table& table) {
  const bool is_named = is_identifier(text) && std::string_view(text) != "acc";
  try {
    EpilogueDefinition definition =
        EpilogueDefinition::parse(is_named ? epilogue_definition(table, text) : text);
    definition.name.clear();
    definition.inputs.clear();
    return definition;
  } catch (const BadEpilogue& error) {
    refuse_argument(std::string("epilogue: ") + error.what());
  }
}

// Before any route has settled the kinds of its inputs. So even a call with no product is told of a mistake.
Epilogue lowered(const ContractionEpilogue& epilogue, DataType output) {
  contraction::ProductStep step{};
  for (const auto& [name, tensor, is_output, is_half] : epilogue.tensors) {
    step.terms.push_back({is_output ? OperandKind::matrix : contraction::unrouted_kind(tensor.type, output),
                          {.type = tensor.type}});
  }
  const std::vector<tsm_epilogue_operand> operands = epilogue.operands_of(step);
  tsm_gemm_args any = TSM_GEMM_ARGS_INIT;
  std::tie(any.epilogue, any.epilogue_operands, any.epilogue_operand_count) =
      std::tuple(epilogue.text.c_str(), operands.data(), std::ssize(operands));
  return custom_epilogue(any, {}, output, "");
}

}  // namespace

contraction::Tensor tensor_of(const std::string& name, const tsm_tensor* layout, const void* data,
                              bool may_conjugate) {
  const auto field = [&](const char* own) { return name + own; };
  if (layout == nullptr) refuse_argument(field(" is null"));
  require_range(field("->axis_count").c_str(), layout->axis_count, 0, TSM_MOST_INDICES);
  require_range(field("->window_count").c_str(), layout->window_count, 0, TSM_MOST_WINDOWS);
  require_range(field("->conjugated").c_str(), layout->conjugated, 0, may_conjugate ? 1 : 0);
  contraction::Tensor tensor{
      address_of(data),       checked_type(field("->type").c_str(), layout->type), {}, {}, layout->offset,
      layout->conjugated == 1};
  for (int axis = 0; axis < layout->axis_count; ++axis)
    tensor.axes.push_back({layout->indices[axis], layout->extents[axis], layout->strides[axis]});
  for (const tsm_window& window : std::span(layout->windows, layout->window_count))
    tensor.windows.push_back({{window.axes[0], window.axes[1]}, window.begin, window.end});
  return tensor;
}

ContractionEpilogue::ContractionEpilogue(const tsm_contraction_args& args, const Table& table) {
  if (args.epilogue == nullptr) return;
  if (args.beta != 0 || args.beta_imag != 0 || args.beta_on_device != nullptr || args.activation != 0)
    refuse_argument("epilogue takes the place of beta and activation, which must be 0");
  require_range("epilogue_operand_count", args.epilogue_operand_count, 0, contraction::most_terms);
  if (args.epilogue_operands == nullptr && args.epilogue_operand_count > 0)
    refuse_argument("epilogue_operands is null");
  const EpilogueDefinition definition = definition_in(args.epilogue, table);
  text = definition.line();
  for (const auto& [name, layout, data, value] :
       std::span(args.epilogue_operands, args.epilogue_operand_count)) {
    if (name == nullptr) refuse_argument("an operand of the epilogue has no name");
    if (layout == nullptr && data == nullptr) {
      numbers.emplace_back(name, value);
    } else {
      tensors.push_back(
          {name, tensor_of(in_quotes(name) + ": layout", layout, data),
           std::ranges::count(definition.outputs, name, &EpilogueDefinition::Output::name) != 0});
    }
  }
  const Epilogue epilogue = lowered(*this, static_cast<DataType>(args.d_layout->type));
  gating = epilogue.gating();
  for (NamedTensor& each : tensors)
    each.is_half =
        std::ranges::find(epilogue.graph().operands, each.name, &EpilogueGraph::Operand::name)->is_half;
}

Indexing ContractionEpilogue::ordered_for(const Epilogue& lowered, Indexing indexing) const {
  if (text.empty()) return indexing;
  const std::vector<IndexedTensor> terms = std::exchange(indexing.terms, {});
  for (const EpilogueGraph::Operand& operand : lowered.graph().operands) {
    const auto own = std::ranges::find(tensors, operand.name, &NamedTensor::name);
    indexing.terms.push_back(own != tensors.end() ? terms[own - tensors.begin()] : IndexedTensor{});
  }
  return indexing;
}

std::vector<tsm_epilogue_operand> ContractionEpilogue::operands_of(
    const contraction::ProductStep& step) const {
  std::vector<tsm_epilogue_operand> operands;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const auto& [kind, matrix] = step.terms[i];
    operands.push_back({tensors[i].name.c_str(), static_cast<tsm_epilogue_kind>(kind),
                        static_cast<tsm_type>(matrix.type), pointer_to(matrix.address), matrix.ld,
                        matrix.stride});
  }
  for (const auto& [name, value] : numbers)
    operands.push_back({.name = name.c_str(), .kind = TSM_SCALAR, .value = value});
  return operands;
}

}  // namespace tilesmith
