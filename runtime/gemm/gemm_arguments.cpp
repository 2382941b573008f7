// From tsm_gemm_args to a GemmCall: every check on the arguments.
#include "runtime/gemm/gemm_call.hpp"
#include "runtime/gemm/gemm_overlap.hpp"
#include "runtime/library/arguments.hpp"

namespace tilesmith {
namespace {

static_assert(static_cast<int>(tsm::Axis::n) == TSM_ALONG_N);
static_assert(static_cast<int>(Pattern::falling_b) == TSM_FALLING_B);

constexpr int all_flags = 2 * TSM_SCALE_B_VECTOR - 1;

template <class Enum>
Enum checked(const char* name, i64 value, int first, int last) {
  require_range(name, value, first, last);
  return static_cast<Enum>(value);
}

tsm::Axis checked_axis(const char* name, tsm_axis axis) {
  return checked<tsm::Axis>(name, axis, TSM_ALONG_M, TSM_ALONG_N);
}

DataType checked_auxiliary_type(const char* name, tsm_type given, DataType output) {
  const DataType type = checked_type(name, given);
  if (auxiliary_types(output).contains(type)) return type;
  throw Error(TSM_NOT_SUPPORTED, std::string(name) + " is " + name_of(type) + ", but " + name_of(output) +
                                     " output takes " + list_of(auxiliary_types(output)));
}

DataType math_type_of(const tsm_gemm_args& args, DataType a, DataType b) {
  if (args.math_type != 0) return checked_type("math_type", args.math_type);
  if (const std::optional<DataType> usual = usual_math_type(a, b)) return *usual;
  throw Error(TSM_NOT_SUPPORTED,
              "a_type and b_type differ, so math_type must say in which type they are multiplied");
}

void require_convertible(const char* name, DataType stored, DataType multiplied, bool is_sparse) {
  if (is_sparse ? stored == multiplied : can_convert(stored, multiplied)) return;
  throw Error(TSM_NOT_SUPPORTED, std::string(name) + " is " + name_of(stored) +
                                     ", which cannot be multiplied as " + name_of(multiplied) +
                                     (is_sparse ? " in a sparse or quantised operand" : ""));
}

void read_codings(const tsm_gemm_args& args, ProblemType& type) {
  if (args.quantized_a.codes == 0 && args.quantized_b.codes == 0) return;
  if (args.sparse != TSM_DENSE)
    throw Error(TSM_NOT_SUPPORTED, "a sparse operand in a product with a quantised one");
  if (args.quantized_a.codes != 0)
    type.quantise(Side::a, QuantisedMatrix(args.quantized_a, "quantized_a").quantisation());
  if (args.quantized_b.codes != 0)
    type.quantise(Side::b, QuantisedMatrix(args.quantized_b, "quantized_b").quantisation());
}

ProblemType type_of(const tsm_gemm_args& args) {
  require_range("flags", args.flags, 0, all_flags);
  const DataType a = checked_type("a_type", args.a_type);
  const DataType b = checked_type("b_type", args.b_type);
  ProblemType type{math_type_of(args, a, b)};
  type.b = math_type_of_b(b, type.a);
  type.output = checked_type("d_type", args.d_type);
  type.trans_a = is_transposed("trans_a", args.trans_a);
  type.trans_b = is_transposed("trans_b", args.trans_b);
  require_range("sparse", args.sparse, 0, std::ssize(sparsities()) - 1);
  type.formats = sparsities()[args.sparse].formats;
  read_codings(args, type);
  type.routed = args.ends != nullptr;
  type.quantises_d = args.quantized_d != nullptr;
  type.pattern = checked<Pattern>("pattern", args.pattern, TSM_WHOLE, TSM_FALLING_B);
  type.fast_sums =
      is_fp8(type.a) && !type.formats.are_quantised() && (args.flags & TSM_FAST_ACCUMULATION) != 0;
  require_convertible("a_type", a, type.a, type.formats.is_compressed(Side::a));
  require_convertible("b_type", b, type.b, type.formats.is_compressed(Side::b));
  if (const std::string objection = type.objection(); !objection.empty()) {
    throw Error(TSM_NOT_SUPPORTED, "a_type, d_type and sparse ask for " + objection);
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

template <class T>
tsm::Global<T> checked_scalar(const char* name, const void* data, DataType type) {
  require_aligned(name, address_of(data), bytes_of(type));
  return {address_of(data)};
}

Vector checked_vector(const char* name, const void* data, DataType type, tsm::Axis axis, const Shape& shape,
                      i64 stride = 0) {
  const i64 length = axis == tsm::Axis::m ? shape.m : shape.n;
  const Matrix values{address_of(data), type, length, 1, shape.batch, std::max<i64>(length, 1), stride};
  values.validate({name, name, "stride_bias"});
  return {values, axis, name};
}

}  // namespace

GemmCall::GemmCall(const tsm_gemm_args* given) : GemmCall(given, Table{}) {}

GemmCall::GemmCall(const tsm_gemm_args* given, const Table& table) {
  tsm_gemm_args args = copy_versioned(given, "args");
  if (args.ends != nullptr) args.stride_b = args.stride_c = args.stride_d = args.stride_e = 0;
  type = type_of(args);
  shape = shape_of(args);
  if (!is_complex(type.output) && (args.alpha_imag != 0 || args.beta_imag != 0)) {
    refuse_argument(std::string(args.alpha_imag != 0 ? "alpha_imag" : "beta_imag") +
                    " is not 0, but d_type is real");
  }
  scalars.alpha =
      checked_factor("alpha_on_device", {args.alpha, args.alpha_imag}, args.alpha_on_device, type.output);
  scalars.beta =
      checked_factor("beta_on_device", {args.beta, args.beta_imag}, args.beta_on_device, type.output);
  for (const Side side : both_sides) read_operand(side, args);
  if (type.routed || args.gather != nullptr) read_routing(args);
  read_scales(args);
  for (const Side side : both_sides) {
    if (type.formats.is_quantised(side)) follow_quantised(side);
  }
  if (args.epilogue != nullptr) read_expression(args, table);
  read_outputs(args);
  if (type.quantises_d) read_quantised_d(args);
  read_epilogue(args);
  if (args.bias_gradient != nullptr) read_gradient(args);
  if (args.epilogue == nullptr && (reads_c() || has_fused_terms() || type.quantises_d)) {
    epilogue_kind = kind_of_fields(reads_c(), has_fused_terms(), has_terms_beyond_bias());
    type.epilogue = epilogue_of(fields());
  }
  if (type.pattern != Pattern::whole) require_fit_for_pattern();

  pinned_kernel = args.kernel;
  most_blocks = checked_most_blocks(args.max_multiprocessors);
  std::tie(workspace, workspace_bytes) = aligned_workspace(args.workspace, args.workspace_size);
}

void GemmCall::read_operand(Side side, const tsm_gemm_args& args) {
  const bool is_a = side == Side::a;
  const auto [data, element, operation, ld, stride] =
      is_a ? std::tuple(args.a, args.a_type, args.trans_a, args.lda, args.stride_a)
           : std::tuple(args.b, args.b_type, args.trans_b, args.ldb, args.stride_b);
  Matrix& matrix = operand(side);
  matrix = Matrix::operand(data, static_cast<DataType>(element), type.k_major(side), shape.rows_of(side),
                           shape.k, shape.batch, ld, stride);
  matrix.is_converted = matrix.type != type.element(side);
  matrix.conjugated = operation >= TSM_OP_C;
  matrix.is_constant = (args.flags & (is_a ? TSM_CONSTANT_A : TSM_CONSTANT_B)) != 0;
  if (!type.formats.is_compressed(side)) {
    using Names = Matrix::ArgumentNames;
    matrix = checked_matrix(matrix, is_a ? Names{"a", "lda", "stride_a"} : Names{"b", "ldb", "stride_b"},
                            args.flags);
    return;
  }

  // Its leading dimension means nothing, and its stride only whether it is 0.
  matrix.ld = 0;
  matrix.stride = stride != 0 ? 1 : 0;
  const OperandFormat format = type.formats.of(side);
  (is_a ? compressed_a : compressed_b) = {format, matrix, args, side};
  if (row_of(format).varies_with_zeros) type.zero_tenths = compressed(side).zero_tenths();
}

void GemmCall::read_routing(const tsm_gemm_args& args) {
  if (!type.routed) refuse_argument("there is a gather, but no ends");
  if ((args.flags & TSM_POINTER_ARRAYS) != 0 || args.bias_gradient != nullptr)
    throw Error(TSM_NOT_SUPPORTED, "ends with arrays of pointers, or with a bias_gradient");
  require_range("the number of experts", shape.batch, 1, tsm::most_experts);
  require_range("the number of routed columns", shape.n, 0, most_routed_columns);
  require_range("index_bits", args.index_bits, 0, 64);
  const int bits = args.index_bits != 0 ? static_cast<int>(args.index_bits) : 32;
  routing.ends = checked_indices("ends", args.ends, "index_bits", bits);
  if (args.gather == nullptr) return;
  if (compressed_b) throw Error(TSM_NOT_SUPPORTED, "gather with a quantised b");
  require_range("gather_n", args.gather_n, 0, std::numeric_limits<int>::max());
  b.gathered = {checked_indices("gather", args.gather, "index_bits", bits), static_cast<int>(args.gather_n)};
  b.validate({"b", "ldb", "stride_b"});
}

void GemmCall::read_outputs(const tsm_gemm_args& args) {
  const auto like_d = [&](const void* data, DataType element, i64 ld, i64 stride) {
    return Matrix{address_of(data), element, type.epilogue.rows(shape.m), shape.n, shape.batch, ld, stride};
  };
  d = checked_matrix(like_d(args.d, type.output, args.ldd, args.stride_d), {"d", "ldd", "stride_d"},
                     args.flags);
  if ((args.flags & TSM_POINTER_ARRAYS) == 0 && !type.routed && d.batches_overlap())
    refuse_argument("stride_d makes the batches of d overlap");
  if (reads_c()) {
    c = checked_matrix(like_d(args.c, type.output, args.ldc, args.stride_c), {"c", "ldc", "stride_c"},
                       args.flags);
    const bool same_layout = (shape.n <= 1 || c.ld == d.ld) && (shape.batch <= 1 || c.stride == d.stride);
    if (args.c != nullptr && args.c == args.d && !same_layout) {
      refuse_argument("c equals d, so ldc and stride_c must equal ldd and stride_d");
    }
  }
  scalars.activation = checked<tsm::Activation>("activation", args.activation, 0,
                                                static_cast<int>(activation_rows.size()) - 1);
  if (args.e == nullptr) {
    if (reads_e() && !d.is_empty())
      refuse_argument("e is null, but the activation is " + name_of(scalars.activation));
    return;
  }
  e = like_d(args.e, checked_auxiliary_type("e_type", args.e_type, type.output), args.lde, args.stride_e);
  e.validate({"e", "lde", "stride_e"});
  if (!reads_e() && !type.routed && e.batches_overlap())
    refuse_argument("stride_e makes the batches of e overlap");
  if (!reads_e() && args.e == args.d) refuse_argument("e equals d, but both are written");
  scalars.e_type = e.type;
}

void GemmCall::read_quantised_d(const tsm_gemm_args& args) {
  if ((args.flags & TSM_POINTER_ARRAYS) != 0 || args.bias_gradient != nullptr)
    throw Error(TSM_NOT_SUPPORTED, "quantized_d with arrays of pointers, or with a bias_gradient");
  quantised_d = address_of(args.quantized_d);
  require_aligned("quantized_d", quantised_d, 16);
  if (const u64 bytes = d_as_tokens().format().bytes(); args.quantized_d_size < bytes) {
    refuse_argument("quantized_d has " + std::to_string(args.quantized_d_size) + " bytes, but D takes " +
                    std::to_string(bytes));
  }
}

void GemmCall::read_epilogue(const tsm_gemm_args& args) {
  if (args.bias != nullptr) {
    bias = checked_vector("bias", args.bias, checked_auxiliary_type("bias_type", args.bias_type, type.output),
                          checked_axis("bias_axis", args.bias_axis), shape, args.stride_bias);
  }
  scalars.p0 = args.activation_args[0];
  scalars.p1 = args.activation_args[1];
  if (is_complex(type.output) && (scalars.amax || scalars.activation != tsm::Activation::none)) {
    throw Error(TSM_NOT_SUPPORTED,
                std::string(scalars.amax ? "amax" : "an activation") + " with complex output");
  }
}

void GemmCall::read_expression(const tsm_gemm_args& args, const Table& table) {
  const char* const field = reads_c()              ? "beta"
                            : args.bias != nullptr ? "bias"
                            : args.e != nullptr    ? "e"
                            : args.activation != 0 ? "activation"
                                                   : nullptr;
  if (field != nullptr)
    refuse_argument(std::string("epilogue takes the place of ") + field + ", which must be 0");
  // The product's term is left out, and not multiplied by scales that may be infinite or NaN.
  type.epilogue = custom_epilogue(args, table, type.output, has_product() ? scale_axes() : "");
  epilogue_kind = EpilogueKind::custom;
  custom = custom_operands(args, type.epilogue);
}

void GemmCall::read_scales(const tsm_gemm_args& args) {
  Vector* unused = scale_vectors.data();
  if (args.alpha_vector != nullptr) {
    *unused++ = checked_vector("alpha_vector", args.alpha_vector, DataType::f32,
                               checked_axis("alpha_vector_axis", args.alpha_vector_axis), shape);
  }
  const auto scale = [&](const char* name, const float* data, int vector_flag = 0, tsm::Axis axis = {}) {
    if (data == nullptr || (args.flags & vector_flag) == 0)
      return checked_scalar<float>(name, data, DataType::f32);
    *unused++ = checked_vector(name, data, DataType::f32, axis, shape);
    return tsm::Global<float>{};
  };
  scalars.scale_a = scale("scale_a", args.scale_a, TSM_SCALE_A_VECTOR, tsm::Axis::m);
  scalars.scale_b = scale("scale_b", args.scale_b, TSM_SCALE_B_VECTOR, tsm::Axis::n);
  if (bits_of(a.type) > bits_of(type.a)) std::swap(a.scale, scalars.scale_a);
  if (bits_of(b.type) > bits_of(type.b)) std::swap(b.scale, scalars.scale_b);
  scalars.scale_c = scale("scale_c", args.scale_c);
  scalars.scale_d = scale("scale_d", args.scale_d);
  scalars.amax = checked_scalar<tsm::u32>("amax", args.amax, DataType::f32);
}

// The global scale goes with alpha, and the other operand takes the order of K.
void GemmCall::follow_quantised(Side side) {
  if (!has_product()) return;
  const CompressedOperand& own = compressed(side);
  const float global_scale = own.quantised.contents().global_scale;
  if (!scalars.alpha.on_device) {
    scalars.alpha.value.re = static_cast<float>(scalars.alpha.value.re * global_scale);
  } else if (global_scale != 1) {
    tsm::Global<float>& scale = side == Side::a ? scalars.scale_a : scalars.scale_b;
    if (scale)
      throw Error(TSM_NOT_SUPPORTED,
                  "alpha_on_device with a scalar scale of an operand that has a global scale");
    scale = {own.address + offsetof(QuantisedHeader, contents.global_scale)};
  }
  if (own.quantised.contents().is_reordered == 0) return;
  if (compressed(other_side(side)))
    throw Error(TSM_NOT_SUPPORTED, "a reordered K in a product of two quantised operands");
  Matrix& partner = operand(other_side(side));
  partner.order = own.quantised.order_in(own.address);
  partner.is_converted = true;
}

void GemmCall::read_gradient(const tsm_gemm_args& args) {
  gradient_of = checked<tsm_operand>("bias_gradient_of", args.bias_gradient_of, TSM_OPERAND_D, TSM_OPERAND_B);
  if (is_complex(type.output)) throw Error(TSM_NOT_SUPPORTED, "bias_gradient with complex output");
  if (gradient_of != TSM_OPERAND_D && compressed(gradient_of == TSM_OPERAND_A ? Side::a : Side::b))
    throw Error(TSM_NOT_SUPPORTED, "bias_gradient_of names a sparse or quantised operand");
  const i64 length = gradient_of == TSM_OPERAND_B   ? shape.n
                     : gradient_of == TSM_OPERAND_A ? shape.m
                                                    : d.inner;
  gradient = {address_of(args.bias_gradient),
              checked_auxiliary_type("bias_type", args.bias_type, type.output),
              length,
              1,
              shape.batch,
              std::max<i64>(length, 1),
              args.stride_bias_gradient};
  gradient.validate({"bias_gradient", "bias_gradient", "stride_bias_gradient"});
  if (gradient.batches_overlap())
    refuse_argument("stride_bias_gradient makes the batches of bias_gradient overlap");
}

void GemmCall::require_fit_for_pattern() const {
  if (has_fused_terms() || scalars.scale_c || !gradient.is_empty())
    throw Error(TSM_NOT_SUPPORTED,
                "a pattern with an epilogue other than alpha's and beta's, or with a bias_gradient");
  if (tsm::is_triangle(type.pattern) && shape.m != shape.n)
    refuse_argument("m and n differ, but the pattern is a triangle");
}

void GemmCall::require_pointers() const {
  if (sums_rows_of(TSM_OPERAND_A) && !a.is_empty() && a.is_null()) refuse_argument("a is null");
  if (sums_rows_of(TSM_OPERAND_B) && !b.is_empty() && b.is_null()) refuse_argument("b is null");
  if (!d.is_empty()) {
    if (d.is_null()) refuse_argument("d is null");
    if (reads_c() && c.is_null()) refuse_argument("c is null, but beta is not 0");
    for (std::size_t i = 1; i < custom.size(); ++i) {
      const EpilogueGraph::Operand& operand = type.epilogue.graph().operands[i];
      if (operand.kind != OperandKind::scalar && custom[i].matrix.is_null())
        refuse_argument("epilogue: " + operand.name + " is null");
    }
    if (has_product() && a.is_null()) refuse_argument("a is null");
    if (has_product() && b.is_null() && b.stored_lines() != 0) refuse_argument("b is null");
  }
  require_no_overlap(*this);
}

}  // namespace tilesmith
