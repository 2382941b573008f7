// The shim for hipBLAS of ROCm 6 and 7. It has run only against a double.
#include <array>

#include "runtime/devices/hip/runtime.hpp"
#include "runtime/shims/entry_points.hpp"

namespace tilesmith::shim {
namespace {

constexpr std::array sonames{"libhipblas.so.3", "libhipblas.so.2"};
constexpr std::array runtime_sonames{"libamdhip64.so.7", "libamdhip64.so.6"};

using Allocate = int(void**, std::size_t, void*);
using Release = int(void*, void*);

enum {
  HIPBLAS_STATUS_EXECUTION_FAILED = 5,
  HIPBLAS_OP_N = 111,
  HIPBLAS_POINTER_MODE_DEVICE = 1,
  HIPBLAS_DEFAULT_MATH = 0,
  HIPBLAS_XF32_XDL_MATH = 1,
  HIPBLAS_COMPUTE_16F = 0,
  HIPBLAS_COMPUTE_32F = 2,
  HIPBLAS_COMPUTE_32F_FAST_TF32 = 6,
  HIPBLAS_COMPUTE_64F = 7,
  HIPBLAS_COMPUTE_32I = 9,
};

// ROCm 6's hipblasGemmEx numbers its types from 150, and so is passed on.
Compute compute_under(int math, const BlasCall& call) {
  const bool is_xf32 = math == HIPBLAS_XF32_XDL_MATH && call.a.type == CUDA_R_32F;
  if (math != HIPBLAS_DEFAULT_MATH && (math != HIPBLAS_XF32_XDL_MATH || (is_xf32 && call.compute)))
    decline("the math mode " + std::to_string(math));
  if (!call.compute) return typed_compute(call, is_xf32);
  switch (*call.compute) {
    case HIPBLAS_COMPUTE_16F: return Compute::f16;
    case HIPBLAS_COMPUTE_32F: return Compute::f32;
    case HIPBLAS_COMPUTE_32F_FAST_TF32: return Compute::tf32;
    case HIPBLAS_COMPUTE_64F: return Compute::f64;
    case HIPBLAS_COMPUTE_32I: return Compute::i32;
    default: decline("the compute type " + std::to_string(*call.compute));
  }
}

}  // namespace

const int vendor::execution_failed = HIPBLAS_STATUS_EXECUTION_FAILED;

std::string vendor::current_device() {
  int device = 0;
  if (hip().hipGetDevice(&device) != 0) decline("the thread has no GPU");
  return "hip:" + std::to_string(device);
}

void* vendor::allocate(std::size_t bytes, void* stream) {
  void* memory = nullptr;
  return pass_on(TSM_ORIGINAL(runtime_sonames, Allocate, hipMallocAsync), &memory, bytes, stream) == 0
             ? memory
             : nullptr;
}

void vendor::release(void* memory, void* stream) {
  pass_on(TSM_ORIGINAL(runtime_sonames, Release, hipFreeAsync), memory, stream);
}

Request vendor::describe(void* handle, const BlasCall& call) {
  const int math = query(TSM_ORIGINAL(sonames, Getter<int>, hipblasGetMathMode), handle);
  const int pointers = query(TSM_ORIGINAL(sonames, Getter<int>, hipblasGetPointerMode), handle);
  return {
      arguments_of(call, {transpose_of(call.trans_a, HIPBLAS_OP_N), transpose_of(call.trans_b, HIPBLAS_OP_N),
                          compute_under(math, call), pointers == HIPBLAS_POINTER_MODE_DEVICE}),
      query(TSM_ORIGINAL(sonames, Getter<void*>, hipblasGetStream), handle)};
}

TSM_GEMM(hipblasHgemm, CUDA_R_16F)
TSM_GEMM(hipblasSgemm, CUDA_R_32F)
TSM_GEMM(hipblasDgemm, CUDA_R_64F)
TSM_GEMM(hipblasCgemm, CUDA_C_32F)
TSM_GEMM(hipblasZgemm, CUDA_C_64F)
TSM_GEMM_STRIDED(hipblasHgemmStridedBatched, CUDA_R_16F)
TSM_GEMM_STRIDED(hipblasSgemmStridedBatched, CUDA_R_32F)
TSM_GEMM_STRIDED(hipblasDgemmStridedBatched, CUDA_R_64F)
TSM_GEMM_STRIDED(hipblasCgemmStridedBatched, CUDA_C_32F)
TSM_GEMM_STRIDED(hipblasZgemmStridedBatched, CUDA_C_64F)
TSM_GEMM_EX(hipblasGemmEx)
TSM_GEMM_STRIDED_EX(hipblasGemmStridedBatchedEx)

// ROCm 6's names for the forms that take HIP's own types.
TSM_GEMM(hipblasCgemm_v2, CUDA_C_32F)
TSM_GEMM(hipblasZgemm_v2, CUDA_C_64F)
TSM_GEMM_STRIDED(hipblasCgemmStridedBatched_v2, CUDA_C_32F)
TSM_GEMM_STRIDED(hipblasZgemmStridedBatched_v2, CUDA_C_64F)
TSM_GEMM_EX(hipblasGemmEx_v2)
TSM_GEMM_STRIDED_EX(hipblasGemmStridedBatchedEx_v2)

}  // namespace tilesmith::shim
