#include "tools/operations/gemm/reference/arguments.hpp"

#include <tuple>

namespace tilesmith {
namespace {

tsm_axis axis_of(VectorUse use) { return use == VectorUse::along_n ? TSM_ALONG_N : TSM_ALONG_M; }

tsm_transpose operation_of(bool transposed, bool conjugated) {
  if (conjugated) return transposed ? TSM_OP_C : TSM_OP_CONJUGATE;
  return transposed ? TSM_OP_T : TSM_OP_N;
}

uint32_t flags_of(const Problem& problem) {
  const auto is_constant = [&](Operands which) {
    return problem.constant == which || problem.constant == Operands::both;
  };
  return (problem.strided_batched ? 0 : TSM_POINTER_ARRAYS) |
         (problem.fast_sums ? TSM_FAST_ACCUMULATION : 0) | (is_constant(Operands::a) ? TSM_CONSTANT_A : 0) |
         (is_constant(Operands::b) ? TSM_CONSTANT_B : 0) |
         (problem.scale_ab == ScaleUse::vector ? TSM_SCALE_A_VECTOR | TSM_SCALE_B_VECTOR : 0);
}

}  // namespace

tsm_gemm_args arguments_of(const Problem& problem) {
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  args.m = problem.shape.m;
  args.n = problem.shape.n;
  args.k = problem.shape.k;
  args.batch = problem.shape.batch;
  args.alpha = problem.alpha;
  args.beta = problem.beta;
  args.alpha_imag = problem.alpha_imag;
  args.beta_imag = problem.beta_imag;
  args.a_type = static_cast<tsm_type>(problem.stored_a());
  args.b_type = static_cast<tsm_type>(problem.stored_b());
  args.math_type = static_cast<tsm_type>(problem.input);
  args.bias_gradient_of = problem.bias_gradient == GradientOf::a   ? TSM_OPERAND_A
                          : problem.bias_gradient == GradientOf::b ? TSM_OPERAND_B
                                                                   : TSM_OPERAND_D;
  args.d_type = static_cast<tsm_type>(problem.type().output);
  args.trans_a = operation_of(problem.trans_a, problem.conjugate_a);
  args.trans_b = operation_of(problem.trans_b, problem.conjugate_b);
  args.sparse = problem.formats.sparsity().code;
  args.bias_type = static_cast<tsm_type>(problem.bias_vector().type);
  args.e_type = static_cast<tsm_type>(problem.matrix_e().type);
  args.bias_axis = axis_of(problem.bias);
  args.alpha_vector_axis = axis_of(problem.alpha_vector);
  args.activation = static_cast<tsm_activation>(problem.activation);
  args.activation_args[0] = problem.p0;
  args.activation_args[1] = problem.p1;
  args.pattern = static_cast<i64>(problem.pattern);
  args.flags = flags_of(problem);
  args.max_multiprocessors = problem.max_multiprocessors;
  const auto steps = [](const Matrix& matrix) { return std::pair(matrix.ld, matrix.stride); };
  std::tie(args.lda, args.stride_a) = steps(problem.matrix_a());
  std::tie(args.ldb, args.stride_b) = steps(problem.matrix_b());
  std::tie(args.ldc, args.stride_c) = steps(problem.matrix_c());
  std::tie(args.ldd, args.stride_d) = steps(problem.matrix_d());
  std::tie(args.lde, args.stride_e) = steps(problem.matrix_e());
  args.stride_bias = problem.bias_vector().stride;
  args.stride_bias_gradient = problem.gradient_vector().stride;
  return args;
}

}  // namespace tilesmith
