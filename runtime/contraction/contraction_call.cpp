#include "runtime/contraction/contraction_call.hpp"

#include "runtime/gemm/indexed_call.hpp"

namespace tilesmith {
namespace {

using namespace contraction;

static_assert(TSM_MOST_INDICES == most_indices && TSM_MOST_WINDOWS == tsm::Permutation::most_windows);

bool reads_c(const tsm_contraction_args& args, DataType output) {
  return may_be_nonzero(
      checked_factor("beta_on_device", {args.beta, args.beta_imag}, args.beta_on_device, output));
}

std::array<Tensor, roles> tensors_of(const tsm_contraction_args& args) {
  const Tensor d = tensor_of("d_layout", args.d_layout, args.d);
  return {tensor_of("a_layout", args.a_layout, args.a, true),
          tensor_of("b_layout", args.b_layout, args.b, true),
          reads_c(args, d.type)
              ? tensor_of("c_layout", args.c_layout != nullptr ? args.c_layout : args.d_layout, args.c)
              : Tensor{},
          d};
}

Contraction contraction_of(const tsm_contraction_args& args, const std::array<Tensor, roles>& tensors,
                           const ContractionEpilogue& epilogue) {
  const DataType output = tensors[of_d].type;
  const tsm::Factor alpha =
      checked_factor("alpha_on_device", {args.alpha, args.alpha_imag}, args.alpha_on_device, output);
  Contraction whole(tensors, may_be_nonzero(alpha), reads_c(args, output), epilogue.gating);
  whole.has_activation = args.activation != TSM_ACTIVATION_NONE;
  whole.has_expression = !epilogue.text.empty();
  if (args.math_type != 0 && args.math_type != args.a_layout->type) whole.is_indexed = false;
  for (const auto& [name, tensor, is_output, is_half] : epilogue.tensors)
    whole.add_term(in_quotes(name), tensor, tensors[of_d], is_output, is_half);
  return whole;
}

Footprint footprint_of(const Tensor& tensor) {
  const Region region = tensor.region("", false);
  return {region.address, static_cast<i64>(region.bytes)};
}

}  // namespace

ContractionCall::ContractionCall(const tsm_contraction_args* given, const Table& table)
    : args(copy_versioned(given, "args")),
      tensors(tensors_of(args)),
      epilogue(args, table),
      whole(contraction_of(args, tensors, epilogue)),
      most_blocks(checked_most_blocks(args.max_multiprocessors)) {
  std::tie(workspace, workspace_bytes) = aligned_workspace(args.workspace, args.workspace_size, largest_size);
}

void ContractionCall::require_pointers() const {
  if (whole.is_empty) return;
  struct Used {
    std::string name;
    const Tensor& tensor;
    bool is_written;
    bool may_be_d;
    Footprint footprint = footprint_of(tensor);
  };
  const Tensor& d = tensors[of_d];
  std::vector<Used> all{{"d", d, true, false}};
  if (whole.has_product) {
    all.push_back({"a", tensors[of_a], false, false});
    all.push_back({"b", tensors[of_b], false, false});
  }
  if (whole.reads_c) all.push_back({"c", tensors[of_c], false, whole.is_c_like_d()});
  for (std::size_t i = 0; i < epilogue.tensors.size(); ++i) {
    const auto& [name, tensor, is_output, is_half] = epilogue.tensors[i];
    const auto is_alike = [&](const Index& index) { return index.term_strides[i] == index.strides[of_d]; };
    all.push_back({in_quotes(name), tensor, is_output,
                   !is_output && bytes_of(tensor.type) == bytes_of(d.type) &&
                       std::ranges::all_of(whole.indices, is_alike)});
  }
  const Footprint scratch{workspace, static_cast<i64>(workspace_bytes)};
  for (const Used& each : all) {
    if (each.tensor.address == 0) refuse_argument(each.name + " is null");
    require_apart("the workspace", scratch, each.name.c_str(), each.footprint);
    for (const Used& written : all) {
      const bool is_d = &written == all.data() && each.may_be_d && each.tensor.origin() == d.origin();
      if (written.is_written && &written != &each && !is_d)
        require_apart(written.name.c_str(), written.footprint, each.name.c_str(), each.footprint);
    }
  }
}

void ContractionCall::allow_copies(Enqueue& enqueue) const {
  if (!enqueue.checks_memory()) return;
  enqueue.allow(tensors[of_d].region("D", true));
  enqueue.allow({"the workspace", workspace, workspace_bytes, true});
  for (const auto& [role, name] : {std::pair(of_a, "A"), {of_b, "B"}, {of_c, "C"}}) {
    if (role == of_c ? whole.reads_c : whole.has_product) enqueue.allow(tensors[role].region(name, false));
  }
  for (const auto& [name, tensor, is_output, is_half] : epilogue.tensors)
    enqueue.allow(tensor.region(name.c_str(), is_output));
}

GemmCall ContractionCall::product(const ProductStep& step) const {
  const auto operation = [&](Role role, bool transposes) -> tsm_transpose {
    if (tensors[role].conjugated) return transposes ? TSM_OP_C : TSM_OP_CONJUGATE;
    return transposes ? TSM_OP_T : TSM_OP_N;
  };
  const auto place = [](const Matrix& matrix) {
    return std::tuple(pointer_to(matrix.address), matrix.ld, matrix.stride,
                      static_cast<tsm_type>(matrix.type));
  };
  tsm_gemm_args own = TSM_GEMM_ARGS_INIT;
  const Shape shape = step.shape();
  std::tie(own.m, own.n, own.k, own.batch) = std::tie(shape.m, shape.n, shape.k, shape.batch);
  own.trans_a = operation(step.is_swapped ? of_b : of_a, step.left.is_k_major);
  own.trans_b = operation(step.is_swapped ? of_a : of_b, !step.right.is_k_major);
  std::tie(own.a, own.lda, own.stride_a, own.a_type) = place(step.left.matrix);
  std::tie(own.b, own.ldb, own.stride_b, own.b_type) = place(step.right.matrix);
  std::tie(own.d, own.ldd, own.stride_d, own.d_type) = place(step.d);
  std::tie(own.c, own.ldc, own.stride_c) = std::tuple(pointer_to(step.c), own.ldd, own.stride_d);
  std::tie(own.alpha, own.alpha_imag, own.alpha_on_device) =
      std::tie(args.alpha, args.alpha_imag, args.alpha_on_device);
  own.beta = 1;
  if (!step.accumulates)
    std::tie(own.beta, own.beta_imag, own.beta_on_device) =
        std::tie(args.beta, args.beta_imag, args.beta_on_device);
  std::tie(own.activation, own.math_type, own.max_multiprocessors) =
      std::tie(args.activation, args.math_type, args.max_multiprocessors);
  std::ranges::copy(args.activation_args, own.activation_args);
  if (workspace_bytes > step.held)
    std::tie(own.workspace, own.workspace_size) =
        std::pair(pointer_to(workspace + step.held), workspace_bytes - step.held);
  const std::vector<tsm_epilogue_operand> operands = epilogue.operands_of(step);
  const std::string text = step.interleaves ? with_halves_interleaved(epilogue.text) : epilogue.text;
  if (!text.empty())
    std::tie(own.epilogue, own.epilogue_operands, own.epilogue_operand_count) =
        std::tuple(text.c_str(), operands.data(), std::ssize(operands));
  GemmCall call(&own);
  if (step.indexing) set_indexing(call, epilogue.ordered_for(call.type.epilogue, *step.indexing));
  return call;
}

}  // namespace tilesmith
