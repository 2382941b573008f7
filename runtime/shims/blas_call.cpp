#include "runtime/shims/blas_call.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "tsm/float_bits.h"

namespace tilesmith::shim {
namespace {

// The combinations that the vendors document.
bool go_together(tsm_type input, tsm_type output, Compute compute) {
  switch (compute) {
    case Compute::f16: return input == TSM_F16 && output == TSM_F16;
    case Compute::tf32: return input == TSM_F32 && output == TSM_F32;
    case Compute::f64: return input == output && (input == TSM_F64 || input == TSM_C64);
    case Compute::i32: return input == TSM_I8 && output == TSM_I32;
    case Compute::f32: break;
  }
  if (input == TSM_F16 || input == TSM_BF16) return output == input || output == TSM_F32;
  return input == output && (input == TSM_F32 || input == TSM_C32);
}

// cuBLASLt has 8-bit floats only as TN, with at most one operand of e5m2.
bool are_fp8_operands(const tsm_gemm_args& args, const Meaning& meaning) {
  const bool has_e5m2 = args.a_type == TSM_E5M2 || args.b_type == TSM_E5M2;
  const bool is_pair =
      std::min(args.a_type, args.b_type) == TSM_E4M3 && (has_e5m2 || args.a_type == args.b_type);
  const bool is_output = args.d_type == TSM_F16 || args.d_type == TSM_BF16 || args.d_type == TSM_F32 ||
                         args.d_type == TSM_E4M3 || (has_e5m2 && args.d_type == TSM_E5M2);
  return meaning.takes_fp8 && meaning.compute == Compute::f32 && is_pair && is_output &&
         meaning.trans_a == TSM_OP_T && meaning.trans_b == TSM_OP_N;
}

template <class Stored>
Stored read(const void* scalar, int index = 0) {
  Stored value;
  std::memcpy(&value, static_cast<const Stored*>(scalar) + index, sizeof value);
  return value;
}

void set_scalars(tsm_gemm_args& args, const BlasCall& call, const Meaning& meaning) {
  if (call.alpha == nullptr || call.beta == nullptr) decline("alpha or beta is null");
  if (meaning.are_scalars_on_device) {
    if (meaning.compute == Compute::f16) decline("alpha and beta are f16 on the device");
    args.alpha_on_device = call.alpha;
    args.beta_on_device = call.beta;
    return;
  }
  args.alpha = part_of(call.alpha, meaning.compute, 0);
  args.beta = part_of(call.beta, meaning.compute, 0);
  if (args.d_type != TSM_C32 && args.d_type != TSM_C64) return;
  args.alpha_imag = part_of(call.alpha, meaning.compute, 1);
  args.beta_imag = part_of(call.beta, meaning.compute, 1);
}

}  // namespace

double part_of(const void* scalar, Compute compute, int index) {
  switch (compute) {
    case Compute::f16: return tsm::soft::widen(read<tsm::f16>(scalar));
    case Compute::f64: return read<double>(scalar, index);
    case Compute::i32: return read<std::int32_t>(scalar);
    default: return read<float>(scalar, index);
  }
}

tsm_type type_of(int element_code) {
  switch (element_code) {
    case CUDA_R_32F: return TSM_F32;
    case CUDA_R_64F: return TSM_F64;
    case CUDA_R_16F: return TSM_F16;
    case CUDA_R_8I: return TSM_I8;
    case CUDA_C_32F: return TSM_C32;
    case CUDA_C_64F: return TSM_C64;
    case CUDA_R_32I: return TSM_I32;
    case CUDA_R_16BF: return TSM_BF16;
    case CUDA_R_8F_E4M3: return TSM_E4M3;
    case CUDA_R_8F_E5M2: return TSM_E5M2;
    default: decline("the data type " + std::to_string(element_code));
  }
}

tsm_transpose transpose_of(int code, int code_of_n) {
  if (code < code_of_n || code > code_of_n + TSM_OP_C) decline("the operation " + std::to_string(code));
  return code - code_of_n;
}

Compute typed_compute(const BlasCall& call, bool may_use_tf32) {
  if (call.a.type == CUDA_R_64F || call.a.type == CUDA_C_64F) return Compute::f64;
  if (call.a.type == CUDA_R_16F) return Compute::f16;
  return may_use_tf32 ? Compute::tf32 : Compute::f32;
}

tsm_gemm_args arguments_of(const BlasCall& call, const Meaning& meaning) {
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  args.a_type = type_of(call.a.type);
  args.b_type = type_of(call.b.type);
  args.d_type = type_of(call.c.type);
  const bool are_usual = args.a_type == args.b_type && go_together(args.a_type, args.d_type, meaning.compute);
  if (!are_usual && !are_fp8_operands(args, meaning)) decline("this mix of data and compute types");
  if (meaning.compute == Compute::tf32) args.a_type = args.b_type = TSM_TF32;
  args.flags = call.flags;
  args.trans_a = meaning.trans_a;
  args.trans_b = meaning.trans_b;
  std::tie(args.m, args.n, args.k, args.batch) = std::tie(call.m, call.n, call.k, call.batch);
  std::tie(args.a, args.lda, args.stride_a) = std::tie(call.a.data, call.a.ld, call.a.stride);
  std::tie(args.b, args.ldb, args.stride_b) = std::tie(call.b.data, call.b.ld, call.b.stride);
  std::tie(args.c, args.ldc, args.stride_c) = std::tie(call.c.data, call.c.ld, call.c.stride);
  std::tie(args.d, args.ldd, args.stride_d) = std::tuple(const_cast<void*>(args.c), args.ldc, args.stride_c);
  set_scalars(args, call, meaning);
  // Our epilogue saturates, where integer arithmetic wraps around.
  if (meaning.compute == Compute::i32 && (meaning.are_scalars_on_device || args.alpha != 1 || args.beta != 0))
    decline("an integer product is scaled");
  return args;
}

}  // namespace tilesmith::shim
