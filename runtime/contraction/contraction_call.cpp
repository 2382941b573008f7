#include "runtime/contraction/contraction_call.hpp"

#include "runtime/gemm/indexed_call.hpp"

namespace tilesmith {
namespace {

using namespace contraction;

static_assert(TSM_MOST_INDICES == most_indices && TSM_MOST_WINDOWS == tsm::Permutation::most_windows);

Tensor tensor_of(const std::string& name, const tsm_tensor* layout, const void* data) {
  const auto field = [&](const char* own) { return name + "_layout" + own; };
  if (layout == nullptr) refuse_argument(field(" is null"));
  require_range(field("->axis_count").c_str(), layout->axis_count, 0, TSM_MOST_INDICES);
  require_range(field("->window_count").c_str(), layout->window_count, 0, TSM_MOST_WINDOWS);
  require_range(field("->conjugated").c_str(), layout->conjugated, 0, name < "c" ? 1 : 0);
  Tensor tensor{
      address_of(data),       checked_type(field("->type").c_str(), layout->type), {}, {}, layout->offset,
      layout->conjugated == 1};
  for (int axis = 0; axis < layout->axis_count; ++axis)
    tensor.axes.push_back({layout->indices[axis], layout->extents[axis], layout->strides[axis]});
  for (const tsm_window& window : std::span(layout->windows, layout->window_count))
    tensor.windows.push_back({{window.axes[0], window.axes[1]}, window.begin, window.end});
  return tensor;
}

bool reads_c(const tsm_contraction_args& args, DataType output) {
  return may_be_nonzero(
      checked_factor("beta_on_device", {args.beta, args.beta_imag}, args.beta_on_device, output));
}

std::array<Tensor, roles> tensors_of(const tsm_contraction_args& args) {
  const Tensor d = tensor_of("d", args.d_layout, args.d);
  return {tensor_of("a", args.a_layout, args.a), tensor_of("b", args.b_layout, args.b),
          reads_c(args, d.type)
              ? tensor_of("c", args.c_layout != nullptr ? args.c_layout : args.d_layout, args.c)
              : Tensor{},
          d};
}

Contraction contraction_of(const tsm_contraction_args& args, const std::array<Tensor, roles>& tensors) {
  const DataType output = tensors[of_d].type;
  const tsm::Factor alpha =
      checked_factor("alpha_on_device", {args.alpha, args.alpha_imag}, args.alpha_on_device, output);
  Contraction whole(tensors, may_be_nonzero(alpha), reads_c(args, output));
  whole.is_linear = args.activation == TSM_ACTIVATION_NONE;
  if (args.math_type != 0 && args.math_type != args.a_layout->type) whole.is_indexed = false;
  return whole;
}

Footprint footprint_of(const Tensor& tensor) {
  const Region region = tensor.region("", false);
  return {region.address, static_cast<i64>(region.bytes)};
}

}  // namespace

ContractionCall::ContractionCall(const tsm_contraction_args* given)
    : args(copy_versioned(given, "args")),
      tensors(tensors_of(args)),
      whole(contraction_of(args, tensors)),
      most_blocks(checked_most_blocks(args.max_multiprocessors)) {
  std::tie(workspace, workspace_bytes) = aligned_workspace(args.workspace, args.workspace_size, largest_size);
}

void ContractionCall::require_pointers() const {
  if (whole.is_empty) return;
  if (args.d == nullptr) refuse_argument("d is null");
  const Footprint d = footprint_of(tensors[of_d]);
  const Footprint scratch{workspace, static_cast<i64>(workspace_bytes)};
  require_apart("d", d, "the workspace", scratch);
  for (const auto& [role, name] : {std::pair(of_a, "a"), {of_b, "b"}, {of_c, "c"}}) {
    if (!(role == of_c ? whole.reads_c : whole.has_product)) continue;
    if (tensors[role].address == 0) refuse_argument(std::string(name) + " is null");
    const Footprint input = footprint_of(tensors[role]);
    require_apart("the workspace", scratch, name, input);
    const bool is_d = role == of_c && whole.origins[of_c] == whole.origins[of_d] && whole.is_c_like_d();
    if (!is_d) require_apart("d", d, name, input);
  }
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
  GemmCall call(&own);
  if (step.indexing) set_indexing(call, *step.indexing);
  return call;
}

}  // namespace tilesmith
