#include "generator/config/problem.hpp"

#include "generator/config/diagnostics.hpp"
#include "runtime/core/gemm_call.hpp"

namespace tilesmith {
namespace {

Matrix lay_out(const Problem& problem, const Storage& storage, DataType type, i64 inner, i64 outer) {
  const i64 ld =
      storage.ld.value_or(round_up(std::max<i64>(inner, 1) + problem.ld_padding, problem.ld_multiple));
  // Saturates, so that validation sees a matrix that is too large, and not an overflow.
  const i64 packed = outer > 0 && ld > largest_size / outer ? largest_size : ld * outer;
  return {static_cast<u64>(storage.offset) * bytes_of(type),
          type,
          inner,
          outer,
          problem.shape.batch,
          ld,
          storage.stride.value_or(packed)};
}

Matrix lay_out_vector(const Problem& problem, VectorUse use, DataType type, bool per_batch) {
  const i64 length = use == VectorUse::none      ? 0
                     : use == VectorUse::along_m ? problem.shape.m
                                                 : problem.shape.n;
  return {static_cast<u64>(problem.bias_offset) * bytes_of(type),
          type,
          length,
          1,
          problem.shape.batch,
          std::max<i64>(length, 1),
          per_batch ? length : 0};
}

tsm_axis axis_of(VectorUse use) { return use == VectorUse::along_n ? TSM_ALONG_N : TSM_ALONG_M; }

}  // namespace

Matrix Problem::matrix_a() const {
  return lay_out(*this, a, input, trans_a ? shape.k : shape.m, trans_a ? shape.m : shape.k);
}
Matrix Problem::matrix_b() const {
  return lay_out(*this, b, input, trans_b ? shape.n : shape.k, trans_b ? shape.k : shape.n);
}
Matrix Problem::matrix_c() const {
  return lay_out(*this, c_equals_d ? d : c, type().output, shape.m, shape.n);
}
Matrix Problem::matrix_d() const { return lay_out(*this, d, type().output, shape.m, shape.n); }
Matrix Problem::bias_vector() const { return lay_out_vector(*this, bias, bias_type, bias_per_batch); }
Matrix Problem::scale_vector() const { return lay_out_vector(*this, alpha_vector, DataType::f32, false); }

tsm_gemm_args Problem::arguments() const {
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  args.m = shape.m;
  args.n = shape.n;
  args.k = shape.k;
  args.batch = shape.batch;
  args.alpha = alpha;
  args.beta = beta;
  args.a_type = args.b_type = static_cast<tsm_type>(input);
  args.d_type = static_cast<tsm_type>(type().output);
  args.trans_a = trans_a ? TSM_OP_T : TSM_OP_N;
  args.trans_b = trans_b ? TSM_OP_T : TSM_OP_N;
  args.sparse = static_cast<tsm_sparsity>(sparse);

  u64 allocation = 0;
  const auto place = [&](const Matrix& matrix, bool compressed = false) {
    allocation += u64{1} << 32;
    return std::tuple(pointer_to(allocation + (compressed ? 0 : matrix.address)), matrix.ld, matrix.stride);
  };
  std::tie(args.a, args.lda, args.stride_a) = place(matrix_a(), sparse == Sparsity::a);
  std::tie(args.b, args.ldb, args.stride_b) = place(matrix_b(), sparse == Sparsity::b);
  std::tie(args.c, args.ldc, args.stride_c) = place(matrix_c());
  std::tie(args.d, args.ldd, args.stride_d) = place(matrix_d());
  if (bias != VectorUse::none) std::tie(args.bias, std::ignore, args.stride_bias) = place(bias_vector());
  if (alpha_vector != VectorUse::none)
    args.alpha_vector = static_cast<float*>(std::get<0>(place(scale_vector())));
  args.bias_type = static_cast<tsm_type>(bias_type);
  args.bias_axis = axis_of(bias);
  args.alpha_vector_axis = axis_of(alpha_vector);
  args.activation = static_cast<tsm_activation>(activation);
  args.activation_args[0] = static_cast<float>(p0);
  args.activation_args[1] = static_cast<float>(p1);
  return args;
}

void Problem::validate() const {
  if (type().output != input && type().output != DataType::f32) {
    throw UnsupportedValue("DataType " + name_of(input) + " with DestDataType " + name_of(type().output));
  }
  if (sparse != Sparsity::none && input == DataType::f32) throw UnsupportedValue("Sparse with DataType f32");
  if (sparse != Sparsity::none && metadata_layout && shape.k % 8 != 0) {
    throw BadValue("K is " + std::to_string(shape.k) + ", but a MetadataLayout needs a multiple of 8");
  }
  try {
    matrix_a().validate({"A", "Lda", "StrideA"});
    matrix_b().validate({"B", "Ldb", "StrideB"});
    matrix_c().validate({"C", "Ldc", "StrideC"});
    matrix_d().validate({"D", "Ldd", "StrideD"});
    const bool differs = (c.ld && c.ld != matrix_d().ld) || (c.stride && c.stride != matrix_d().stride) ||
                         (c.offset != 0 && c.offset != d.offset);
    if (c_equals_d && differs) throw BadValue("with CEqualD, Ldc, StrideC and OffsetC must be those of D");
    const tsm_gemm_args args = arguments();
    const GemmCall call(&args);
  } catch (const Error& error) {
    throw BadValue(error.what());
  }
}

}  // namespace tilesmith
