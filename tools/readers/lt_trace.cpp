#include "tools/readers/log_readers.hpp"

namespace tilesmith {
namespace {

// One matrix's descriptor.
struct TracedMatrix {
  TracedMatrix(Fields& line, const std::string& name)
      : fields(line.group(name + "desc")),
        rows(fields.size("rows")),
        columns(fields.size("cols")),
        batch(fields.size_if_given("batchCount batch_count").value_or(1)),
        stride(fields.size_if_given("stridedBatchOffset batch_stride").value_or(0)),
        address(line.address(name)),
        is_row_major(
            fields.choice("order", false,
                          {{false, "ORDER_COL CUBLASLT_ORDER_COL"}, {true, "ORDER_ROW CUBLASLT_ORDER_ROW"}})),
        in_array(fields.choice("batchMode batch_mode", false,
                               {{false, "0 STRIDED"}, {true, "1 POINTER_ARRAY"}})) {}

  Fields fields;
  i64 rows;
  i64 columns;
  i64 batch;
  i64 stride;
  u64 address;
  bool is_row_major;
  bool in_array;
};

// hipBLASLt's trace has no names for i32 and the complex types. The compute type tells which it was.
DataType traced_type(Fields& fields, std::string_view key, std::optional<DataType> unnamed) {
  return unnamed && same_word(fields.text(key), "Invalid") ? *unnamed : read_type(fields, key);
}

std::optional<DataType> unnamed_type(Fields& compute, Fields& a, Fields& b) {
  const std::string math = compute.take("computeType").value_or("");
  const bool is_a_unnamed = same_word(a.text("type"), "Invalid");
  if (is_a_unnamed != same_word(b.text("type"), "Invalid")) return std::nullopt;
  if (!is_a_unnamed)
    return Fields::is_among(math, "COMPUTE_32I*") ? std::optional(DataType::i32) : std::nullopt;
  if (Fields::is_among(math, "COMPUTE_64F*")) return DataType::c64;
  return Fields::is_among(math, "COMPUTE_32F COMPUTE_32F_PEDANTIC") ? std::optional(DataType::c32)
                                                                    : std::nullopt;
}

// "EPILOGUE_GELU_AUX_BIAS". `rows` is the axis that the caller's rows of D have become.
void read_traced_epilogue(Fields& compute, bool is_hip, VectorUse rows, Problem& problem) {
  using tsm::Activation;
  const bool is_swapped = rows == VectorUse::along_n;
  for (const std::string& word : split(compute.take("epilogue").value_or("DEFAULT"), "_")) {
    const auto is = [&](std::string_view spellings) { return Fields::is_among(word, spellings); };
    if (is("BIAS")) {
      problem.bias = rows;
    } else if (is("RELU GELU DGELU SIGMOID CLAMP SWISH")) {
      problem.activation = is("RELU")      ? Activation::relu
                           : is("GELU")    ? Activation::gelu
                           : is("DGELU")   ? Activation::dgelu
                           : is("SIGMOID") ? Activation::sigmoid
                           : is("CLAMP")   ? Activation::clamp
                                           : Activation::silu;
    } else if (is("DRELU") && is_hip) {
      problem.activation = Activation::drelu;  // cuBLASLt's reads a mask of bits
    } else if (is("AUX") && (is_hip || problem.activation != Activation::relu)) {
      problem.use_e = true;  // but of a ReLU, cuBLASLt stores a mask of bits
    } else if (is("BGRADA BGRADB")) {
      problem.bias_gradient = is("BGRADA") != is_swapped ? GradientOf::a : GradientOf::b;
    } else if (is("BGRAD") && !is_swapped) {
      problem.bias_gradient = GradientOf::d;
    } else if (!is("CUBLASLT HIPBLASLT ROCBLASLT EPILOGUE DEFAULT EXT")) {
      compute.refuse("epilogue");
    }
  }
  problem.bias_per_batch = compute.size_if_given("biasBatchStride").value_or(0) != 0;
  compute.pass_over("biasPointer epilogueAuxPointer epilogueAuxLd epilogueAuxBatchStride");
}

void read_traced_scales(Fields& compute, Problem& problem) {
  for (const std::string operand : {"a", "b"}) {
    const ScaleUse use =
        compute.choice(operand + "ScaleMode", ScaleUse::scalar,
                       {{ScaleUse::scalar, "SCALAR_32F"}, {ScaleUse::vector, "OUTER_VEC_32F"}});
    if (compute.address(operand + "ScalePointer") != 0 || use == ScaleUse::vector)
      problem.scale_ab = std::max(problem.scale_ab, use);
  }
  for (const std::string operand : {"c", "d"}) {
    compute.choice(operand + "ScaleMode", true, {{true, "SCALAR_32F"}});
    problem.scale_cd |= compute.address(operand + "ScalePointer") != 0;
  }
  problem.amax = compute.address("amaxDPointer") != 0;
}

void read_traced_scalars(Fields& line, Fields& compute, VectorUse rows, Problem& problem) {
  enum class Mode { host, device, alpha_vector, alpha_vector_beta_zero };
  const Mode mode = compute.choice("pointerMode", Mode::host,
                                   {{Mode::host, "MODE_HOST"},
                                    {Mode::device, "MODE_DEVICE"},
                                    {Mode::alpha_vector, "ALPHA_DEVICE_VECTOR_BETA_HOST"},
                                    {Mode::alpha_vector_beta_zero, "ALPHA_DEVICE_VECTOR_BETA_ZERO"}});
  if (mode >= Mode::alpha_vector || line.has("alphaVector")) problem.alpha_vector = rows;
  const bool is_beta_unknown = line.take("beta") == "?";
  problem.device_scalars =
      mode == Mode::device || (mode == Mode::host && is_beta_unknown) || line.has("alphaScalarDevice");
  if (mode != Mode::alpha_vector_beta_zero &&
      (mode == Mode::device || is_beta_unknown || is_nonzero(line, "beta")))
    problem.beta = 1;
  // hipBLASLt has printed alpha's first four bytes as an f32, which for an f64 of 1 are 0.
  if (line.has("alpha") && !is_nonzero(line, "alpha") && !is_complex(problem.input) &&
      problem.input != DataType::f64)
    problem.alpha = 0;
  line.pass_over("alphaVector alphaScalarDevice");
}

// A row-major matrix is the transpose of a column-major one, and a row-major D that of B^T A^T.
Problem traced_product(Fields& compute, const TracedMatrix& a, const TracedMatrix& b, const TracedMatrix& d) {
  Problem problem;
  read_transposes(compute, problem);
  problem.shape = {d.rows, d.columns, problem.trans_a ? a.rows : a.columns, d.batch};
  const auto fits = [&](const TracedMatrix& matrix, bool is_transposed, i64 rows, i64 columns) {
    return matrix.rows == (is_transposed ? columns : rows) &&
           matrix.columns == (is_transposed ? rows : columns) &&
           (matrix.batch == d.batch || matrix.batch == 1);
  };
  if (!fits(a, problem.trans_a, d.rows, problem.shape.k) ||
      !fits(b, problem.trans_b, problem.shape.k, d.columns))
    throw BadValue("the sizes in 'Adesc', 'Bdesc' and 'Ddesc' do not fit together");
  problem.strided_batched = !d.in_array;
  problem.trans_a ^= a.is_row_major != d.is_row_major;
  problem.trans_b ^= b.is_row_major != d.is_row_major;
  if (d.is_row_major) {
    std::swap(problem.trans_a, problem.trans_b);
    std::swap(problem.conjugate_a, problem.conjugate_b);
    std::swap(problem.shape.m, problem.shape.n);
  }
  return problem;
}

void read_traced_storage(TracedMatrix& matrix, Storage Problem::*operand, DataType type, Problem& problem) {
  if (matrix.in_array == problem.strided_batched) throw BadValue("the matrices differ in 'batchMode'");
  read_ld(matrix.fields, "ld", problem, operand);
  set_stride(problem, operand, matrix.batch > 1 ? matrix.stride : 0);
  if (!matrix.in_array) (problem.*operand).offset = static_cast<i64>(matrix.address % 16) / bytes_of(type);
  matrix.fields.finish();
}

}  // namespace

Call read_lt_trace(Fields line, bool is_hip, const Target& target) {
  TracedMatrix a(line, "A");
  TracedMatrix b(line, "B");
  TracedMatrix d(line, "D");
  Fields compute = line.group("computeDesc");
  Problem problem = traced_product(compute, a, b, d);
  if (d.is_row_major) std::swap(a, b);
  const VectorUse rows = d.is_row_major ? VectorUse::along_n : VectorUse::along_m;

  const std::optional<DataType> unnamed = unnamed_type(compute, a.fields, b.fields);
  const DataType type_a = traced_type(a.fields, "type", unnamed);
  const DataType type_b = traced_type(b.fields, "type", unnamed);
  const DataType type_d = traced_type(d.fields, "type", unnamed);
  set_types(problem, type_a, type_b, type_d, read_math(compute, "computeType"));
  problem.fast_sums = compute.flag("fastAccumulationFlag");
  read_multiprocessor_cap(compute, "smCountTarget", target, problem);

  read_traced_scalars(line, compute, rows, problem);
  read_traced_epilogue(compute, is_hip, rows, problem);
  read_traced_scales(compute, problem);
  const char* const bias_type = "biasDataType biasType";
  if (problem.uses_bias_type() && compute.has(bias_type))
    problem.bias_type = traced_type(compute, bias_type, unnamed);
  if (problem.has_e() && compute.has("epilogueAuxDataType"))
    problem.e_type = traced_type(compute, "epilogueAuxDataType", unnamed);
  default_to_output_type(problem);
  compute.pass_over("scaleType biasDataType biasType epilogueAuxDataType");
  compute.finish();

  read_traced_storage(a, &Problem::a, type_a, problem);
  read_traced_storage(b, &Problem::b, type_b, problem);
  read_traced_storage(d, &Problem::d, type_d, problem);
  if (problem.reads_c() && line.has("Cdesc")) {
    TracedMatrix c(line, "C");
    if (traced_type(c.fields, "type", unnamed) != type_d || c.is_row_major != d.is_row_major ||
        c.rows != d.rows || c.columns != d.columns)
      throw BadValue(
          "'Cdesc' differs from 'Ddesc' in type, size or order, which is not supported where beta is not 0");
    read_traced_storage(c, &Problem::c, type_d, problem);
    problem.c_equals_d = c.address == d.address && problem.c == problem.d;
  }
  line.pass_over("C Cdesc outOfPlace algo workSpace workSpaceSizeInBytes stream");
  line.finish();
  return {normalised(problem)};
}

}  // namespace tilesmith
