// The shim for cuBLAS's handle-based functions.
#include "runtime/shims/cublas.hpp"

#include "runtime/devices/cuda/driver.hpp"
#include "runtime/shims/handle_workspaces.hpp"
#include "runtime/shims/memo.hpp"
#include "runtime/shims/routine_entry_points.hpp"

namespace tilesmith::shim {
namespace {

constexpr std::array sonames{"libcublas.so.13", "libcublas.so.12"};

bool is_tf32_forbidden() {
  static const bool forbidden = [] {
    const char* const setting = std::getenv("NVIDIA_TF32_OVERRIDE");
    return setting != nullptr && std::string_view(setting) == "0";
  }();
  return forbidden;
}

Compute compute_under(int math, const BlasCall& call) {
  math &= ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;  // ours never is
  const bool is_single = call.a.type == CUDA_R_32F || call.a.type == CUDA_C_32F;
  const bool is_tf32 = math == CUBLAS_TF32_TENSOR_OP_MATH;
  // The tensor modes change only what becomes of f32, and beside a compute type it is unclear which counts.
  const bool is_known = math == CUBLAS_DEFAULT_MATH || (is_tf32 && !call.compute) ||
                        ((is_tf32 || math == CUBLAS_TENSOR_OP_MATH) &&
                         (!is_single || call.compute == CUBLAS_COMPUTE_32F_FAST_TF32));
  if (!is_known) decline("the math mode " + std::to_string(math));
  return call.compute ? cublas_compute(*call.compute) : typed_compute(call, is_tf32 && !is_tf32_forbidden());
}

int math_mode(void* handle) { return query(TSM_ORIGINAL(sonames, Getter<int>, cublasGetMathMode), handle); }

bool has_scalars_on_device(void* handle) {
  return query(TSM_ORIGINAL(sonames, Getter<int>, cublasGetPointerMode_v2), handle) ==
         CUBLAS_POINTER_MODE_DEVICE;
}

template <class Arguments>
RequestOf<Arguments> on_handle(void* handle, const Arguments& args) {
  RequestOf<Arguments> request{args, query(TSM_ORIGINAL(sonames, Getter<void*>, cublasGetStream_v2), handle)};
  request.args.max_multiprocessors =
      query(TSM_ORIGINAL(sonames, Getter<int>, cublasGetSmCountTarget), handle);
  HandleWorkspaces::all().apply(handle, request);
  return request;
}

}  // namespace

Compute cublas_compute(int code) {
  switch (code) {
    case CUBLAS_COMPUTE_16F: return Compute::f16;
    case CUBLAS_COMPUTE_32F: return Compute::f32;
    case CUBLAS_COMPUTE_64F: return Compute::f64;
    case CUBLAS_COMPUTE_32I: return Compute::i32;
    case CUBLAS_COMPUTE_32F_FAST_TF32: return is_tf32_forbidden() ? Compute::f32 : Compute::tf32;
    default: decline("the compute type " + std::to_string(code));
  }
}

const int vendor::execution_failed = CUBLAS_STATUS_EXECUTION_FAILED;

const char* const vendor::device_kind = "cuda";

// The primary context keeps its handle through cudaDeviceReset, but gets a new id.
Context vendor::current_context() {
  Context context{};
  CUcontext current = nullptr;
  if (cuda().cuCtxGetDevice(&context.ordinal) != CUDA_SUCCESS ||
      cuda().cuCtxGetCurrent(&current) != CUDA_SUCCESS ||
      cuda().cuCtxGetId(current, &context.id) != CUDA_SUCCESS)
    decline("the thread has no context");
  static Memo<Context, bool> primaries;
  const auto is_primary = [&] {
    CUcontext primary = nullptr;
    return cuda().cuDevicePrimaryCtxRetain(&primary, context.ordinal) == CUDA_SUCCESS && primary == current;
  };
  if (!primaries.recall(context, is_primary)) decline("the context is not the primary one");
  return context;
}

Request vendor::describe(void* handle, const BlasCall& call) {
  return on_handle(
      handle,
      arguments_of(call, {transpose_of(call.trans_a, CUBLAS_OP_N), transpose_of(call.trans_b, CUBLAS_OP_N),
                          compute_under(math_mode(handle), call), has_scalars_on_device(handle)}));
}

Level3Request vendor::describe(void* handle, const BlasRoutine& call) {
  compute_under(math_mode(handle),
                {.a = {.type = call.type}});  // which may decline; tf32 is allowed, and not demanded
  constexpr Numbering numbering{CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER,
                                CUBLAS_DIAG_NON_UNIT, CUBLAS_OP_N};
  return on_handle(handle, arguments_of(call, numbering, has_scalars_on_device(handle)));
}

#define TSM_CUBLAS_ROUTINES(stem, type)                         \
  TSM_EXPORT_ROUTINES(stem, _v2, single, type)                  \
  TSM_EXPORT(TSM_RANK_2K, stem##syrkx, single, TSM_GEMMT, type) \
  TSM_EXPORT(TSM_TRIANGULAR_SOLUTION, stem##trsmBatched, batched, type)
TSM_CUBLAS_ROUTINES(cublasS, CUDA_R_32F)
TSM_CUBLAS_ROUTINES(cublasD, CUDA_R_64F)
TSM_CUBLAS_ROUTINES(cublasC, CUDA_C_32F)
TSM_CUBLAS_ROUTINES(cublasZ, CUDA_C_64F)
TSM_EXPORT_HERMITIAN(cublasC, _v2, single, CUDA_C_32F)
TSM_EXPORT_HERMITIAN(cublasZ, _v2, single, CUDA_C_64F)

TSM_EXPORT_TYPED(cublasHgemm, , , CUDA_R_16F)
TSM_EXPORT_TYPED(cublasSgemm, _v2, , CUDA_R_32F)
TSM_EXPORT_TYPED(cublasDgemm, _v2, , CUDA_R_64F)
TSM_EXPORT_TYPED(cublasCgemm, _v2, , CUDA_C_32F)
TSM_EXPORT_TYPED(cublasZgemm, _v2, , CUDA_C_64F)
TSM_EXPORT_EX(cublasGemm, )

#define TSM_SGEMM_EX(name, Size)                                                                       \
  TSM_ENTRY(name, Size, const void* a, int a_type, Size lda, const void* b, int b_type, Size ldb,      \
            const void* beta, void* c, int c_type, Size ldc) {                                         \
    TSM_INTERCEPT(name, (alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc), 1, alpha, beta, \
                  {a, a_type, lda, 0}, {b, b_type, ldb, 0}, {c, c_type, ldc, 0}, CUBLAS_COMPUTE_32F);  \
  }
TSM_EXPORT(TSM_SGEMM_EX, cublasSgemmEx)

extern "C" TSM_API int cublasSetWorkspace_v2(void* handle, void* workspace, std::size_t bytes) {
  TSM_NOTE_CALLER;
  const int status = pass_on(TSM_ORIGINAL(sonames, decltype(cublasSetWorkspace_v2), cublasSetWorkspace_v2),
                             handle, workspace, bytes);
  if (status == 0) HandleWorkspaces::all().set(handle, workspace, bytes);
  return status;
}

// As in cuBLAS, a workspace belongs to the stream for which it was set.
extern "C" TSM_API int cublasSetStream_v2(void* handle, void* stream) {
  TSM_NOTE_CALLER;
  HandleWorkspaces::all().forget(handle);
  return pass_on(TSM_ORIGINAL(sonames, decltype(cublasSetStream_v2), cublasSetStream_v2), handle, stream);
}

extern "C" TSM_API int cublasDestroy_v2(void* handle) {
  TSM_NOTE_CALLER;
  HandleWorkspaces::all().forget(handle);
  return pass_on(TSM_ORIGINAL(sonames, decltype(cublasDestroy_v2), cublasDestroy_v2), handle);
}

}  // namespace tilesmith::shim
