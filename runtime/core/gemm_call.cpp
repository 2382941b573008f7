#include "runtime/core/gemm_call.hpp"

namespace tilesmith {
namespace {

static_assert(static_cast<int>(DataType::f16) == TSM_F16 && static_cast<int>(DataType::f32) == TSM_F32);
static_assert(static_cast<int>(tsm::Activation::tanh) == TSM_ACTIVATION_TANH);
static_assert(static_cast<int>(tsm::Axis::n) == TSM_ALONG_N);

template <class Enum>
Enum checked(const char* name, int value, int first, int last) {
  require_range(name, value, first, last);
  return static_cast<Enum>(value);
}

DataType checked_type(const char* name, tsm_type type) {
  return checked<DataType>(name, type, TSM_F16, TSM_F32);
}

ProblemType type_of(const tsm_gemm_args& args) {
  const ProblemType type{checked_type("a_type", args.a_type), checked_type("d_type", args.d_type),
                         checked<bool>("trans_a", args.trans_a, TSM_OP_N, TSM_OP_T),
                         checked<bool>("trans_b", args.trans_b, TSM_OP_N, TSM_OP_T),
                         checked<Sparsity>("sparse", args.sparse, TSM_DENSE, TSM_SPARSE_B)};
  if (checked_type("b_type", args.b_type) != type.input) {
    throw Error(TSM_NOT_SUPPORTED, "a_type and b_type differ, which no kernel supports");
  }
  return type;
}

Shape shape_of(const tsm_gemm_args& args) {
  require_range("m", args.m, 0, largest_size);
  require_range("n", args.n, 0, largest_size);
  require_range("k", args.k, 0, largest_size);
  require_range("batch", args.batch, 0, largest_size);
  return {args.m, args.n, args.k, args.batch};
}

Matrix vector_of(const void* data, DataType type, tsm::Axis axis, const Shape& shape, i64 stride) {
  const i64 length = axis == tsm::Axis::m ? shape.m : shape.n;
  return {address_of(data), type, length, 1, shape.batch, std::max<i64>(length, 1), stride};
}

}  // namespace

GemmCall::GemmCall(const tsm_gemm_args* given) {
  const tsm_gemm_args args = copy_versioned(given, "args");
  type = type_of(args);
  shape = shape_of(args);
  const auto [m, n, k, batch] = shape;
  a = Matrix::operand(args.a, type.input, type.a_k_major(), m, k, batch, args.lda, args.stride_a);
  b = Matrix::operand(args.b, type.input, type.b_k_major(), n, k, batch, args.ldb, args.stride_b);
  d = {address_of(args.d), type.output, m, n, batch, args.ldd, args.stride_d};
  if (type.sparse != Sparsity::a) a.validate({"a", "lda", "stride_a"});
  if (type.sparse != Sparsity::b) b.validate({"b", "ldb", "stride_b"});
  if (type.sparse != Sparsity::none && sparse_matrix().address % 16 != 0) {
    refuse_argument("the compressed operand is not aligned to 16 bytes");
  }
  d.validate({"d", "ldd", "stride_d"});
  if (d.batches_overlap()) refuse_argument("stride_d makes the batches of d overlap");

  epilogue.m = m;
  epilogue.n = n;
  epilogue.alpha = static_cast<float>(args.alpha);
  epilogue.beta = static_cast<float>(args.beta);
  epilogue.d = d.as_output();
  if (epilogue.beta != 0.0F) {
    c = {address_of(args.c), type.output, m, n, batch, args.ldc, args.stride_c};
    c.validate({"c", "ldc", "stride_c"});
    const bool same_layout = (n <= 1 || c.ld == d.ld) && (batch <= 1 || c.stride == d.stride);
    if (c.address != 0 && c.address == d.address && !same_layout) {
      refuse_argument("c equals d, so ldc and stride_c must equal ldd and stride_d");
    }
    epilogue.c = c.as_output();
  }
  if (args.bias != nullptr) {
    const auto axis = checked<tsm::Axis>("bias_axis", args.bias_axis, TSM_ALONG_M, TSM_ALONG_N);
    bias = vector_of(args.bias, checked_type("bias_type", args.bias_type), axis, shape, args.stride_bias);
    bias.validate({"bias", "bias", "stride_bias"});
    epilogue.bias = {{bias.address}, {bias.stride}, bias.type, axis};
  }
  if (args.alpha_vector != nullptr) {
    const auto axis =
        checked<tsm::Axis>("alpha_vector_axis", args.alpha_vector_axis, TSM_ALONG_M, TSM_ALONG_N);
    alpha_vector = vector_of(args.alpha_vector, DataType::f32, axis, shape, 0);
    alpha_vector.validate({"alpha_vector", "alpha_vector", "alpha_vector"});
    epilogue.alpha_vector = {{alpha_vector.address}, {0}, DataType::f32, axis};
  }
  epilogue.activation =
      checked<tsm::Activation>("activation", args.activation, TSM_ACTIVATION_NONE, TSM_ACTIVATION_TANH);
  epilogue.p0 = args.activation_args[0];
  epilogue.p1 = args.activation_args[1];

  if (args.workspace != nullptr) {
    workspace = round_up(address_of(args.workspace), workspace_alignment);
    workspace_bytes =
        args.workspace_size - std::min(args.workspace_size, workspace - address_of(args.workspace));
    workspace_bytes = std::min(workspace_bytes, largest_workspace);
  }
}

void GemmCall::require_pointers() const {
  if (d.is_empty()) return;
  if (d.address == 0) refuse_argument("d is null");
  if (epilogue.beta != 0.0F && c.address == 0) refuse_argument("c is null, but beta is not 0");
  if (has_product() && a.address == 0) refuse_argument("a is null");
  if (has_product() && b.address == 0) refuse_argument("b is null");
}

bool GemmCall::changes_nothing() const {
  return d.is_empty() ||
         (!has_product() && epilogue.beta == 1.0F && c.address == d.address && !has_fused_terms());
}

Sparse24Format GemmCall::sparse_format() const {
  const Matrix& matrix = sparse_matrix();
  return {matrix.outer, matrix.inner, matrix.is_shared_by_batches() ? 1 : matrix.batch};
}

std::array<Region, 7> GemmCall::regions() const {
  const auto operand = [&](const char* name, const Matrix& matrix, Sparsity compressed_if) {
    if (!has_product()) return Region{name, matrix.address, 0, false};
    if (type.sparse != compressed_if) return matrix.region(name, false);
    return Region{name, matrix.address, sparse_format().bytes(), false};
  };
  return {operand("A", a, Sparsity::a),
          operand("B", b, Sparsity::b),
          d.region("D", true),
          c.region("C", false),
          bias.region("bias", false),
          alpha_vector.region("alpha vector", false),
          Region{"workspace", 0, 0, true}};
}

}  // namespace tilesmith
