// The shim for hipBLAS of ROCm 6 and 7. It has run only against a double.
#include <array>
#include <atomic>

#include "runtime/devices/hip/runtime.hpp"
#include "runtime/shims/handle_workspaces.hpp"
#include "runtime/shims/routine_entry_points.hpp"

namespace tilesmith::shim {
namespace {

constexpr std::array sonames{"libhipblas.so.3", "libhipblas.so.2"};
constexpr std::array runtime_sonames{"libamdhip64.so.7", "libamdhip64.so.6"};

// HIP gives its contexts no ids, so the shim counts the resets.
std::atomic<unsigned long long> resets = 0;

enum {
  HIPBLAS_STATUS_EXECUTION_FAILED = 5,
  HIPBLAS_OP_N = 111,
  HIPBLAS_FILL_MODE_UPPER = 121,
  HIPBLAS_FILL_MODE_LOWER = 122,
  HIPBLAS_DIAG_NON_UNIT = 131,
  HIPBLAS_SIDE_LEFT = 141,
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

int math_mode(void* handle) { return query(TSM_ORIGINAL(sonames, Getter<int>, hipblasGetMathMode), handle); }

bool has_scalars_on_device(void* handle) {
  return query(TSM_ORIGINAL(sonames, Getter<int>, hipblasGetPointerMode), handle) ==
         HIPBLAS_POINTER_MODE_DEVICE;
}

template <class Arguments>
RequestOf<Arguments> on_handle(void* handle, const Arguments& args) {
  RequestOf<Arguments> request{args, query(TSM_ORIGINAL(sonames, Getter<void*>, hipblasGetStream), handle)};
  HandleWorkspaces::all().apply(handle, request);
  return request;
}

}  // namespace

const int vendor::execution_failed = HIPBLAS_STATUS_EXECUTION_FAILED;

const char* const vendor::device_kind = "hip";

Context vendor::current_context() {
  Context context{0, resets};
  if (hip().hipGetDevice(&context.ordinal) != 0) decline("the thread has no GPU");
  return context;
}

Request vendor::describe(void* handle, const BlasCall& call) {
  return on_handle(
      handle,
      arguments_of(call, {transpose_of(call.trans_a, HIPBLAS_OP_N), transpose_of(call.trans_b, HIPBLAS_OP_N),
                          compute_under(math_mode(handle), call), has_scalars_on_device(handle)}));
}

Level3Request vendor::describe(void* handle, const BlasRoutine& call) {
  compute_under(math_mode(handle), {.a = {.type = call.type}});  // which may decline
  constexpr Numbering numbering{HIPBLAS_SIDE_LEFT, HIPBLAS_FILL_MODE_LOWER, HIPBLAS_FILL_MODE_UPPER,
                                HIPBLAS_DIAG_NON_UNIT, HIPBLAS_OP_N};
  return on_handle(handle, arguments_of(call, numbering, has_scalars_on_device(handle)));
}

// `last` is ROCm 6's suffix for the forms that take HIP's own types.
#define TSM_EACH_FORM(routines, stem, last, type)                                 \
  routines(stem, last, single, type) routines(stem, Batched##last, batched, type) \
      routines(stem, StridedBatched##last, strided, type)
#define TSM_COMPLEX_ROUTINES(stem, last, type) \
  TSM_EACH_FORM(TSM_EXPORT_ROUTINES, stem, last, type) TSM_EACH_FORM(TSM_EXPORT_HERMITIAN, stem, last, type)
TSM_EACH_FORM(TSM_EXPORT_ROUTINES, hipblasS, , CUDA_R_32F)
TSM_EACH_FORM(TSM_EXPORT_ROUTINES, hipblasD, , CUDA_R_64F)
TSM_COMPLEX_ROUTINES(hipblasC, , CUDA_C_32F)
TSM_COMPLEX_ROUTINES(hipblasZ, , CUDA_C_64F)
TSM_COMPLEX_ROUTINES(hipblasC, _v2, CUDA_C_32F)
TSM_COMPLEX_ROUTINES(hipblasZ, _v2, CUDA_C_64F)

TSM_EXPORT_TYPED(hipblasHgemm, , , CUDA_R_16F)
TSM_EXPORT_TYPED(hipblasSgemm, , , CUDA_R_32F)
TSM_EXPORT_TYPED(hipblasDgemm, , , CUDA_R_64F)
TSM_EXPORT_TYPED(hipblasCgemm, , , CUDA_C_32F)
TSM_EXPORT_TYPED(hipblasZgemm, , , CUDA_C_64F)
TSM_EXPORT_EX(hipblasGemm, )

// ROCm 6's names for the forms that take HIP's own types.
TSM_EXPORT_TYPED(hipblasCgemm, _v2, _v2, CUDA_C_32F)
TSM_EXPORT_TYPED(hipblasZgemm, _v2, _v2, CUDA_C_64F)
TSM_EXPORT_EX(hipblasGemm, _v2)

// Unlike cuBLAS's, it outlasts a change of stream, and an empty one leaves the matter to the library.
extern "C" TSM_API int hipblasSetWorkspace(void* handle, void* workspace, std::size_t bytes) {
  TSM_NOTE_CALLER;
  const int status = pass_on(TSM_ORIGINAL(sonames, decltype(hipblasSetWorkspace), hipblasSetWorkspace),
                             handle, workspace, bytes);
  HandleWorkspaces::all().forget(handle);
  if (status == 0 && workspace != nullptr && bytes > 0) HandleWorkspaces::all().set(handle, workspace, bytes);
  return status;
}

extern "C" TSM_API int hipblasDestroy(void* handle) {
  TSM_NOTE_CALLER;
  HandleWorkspaces::all().forget(handle);
  return pass_on(TSM_ORIGINAL(sonames, decltype(hipblasDestroy), hipblasDestroy), handle);
}

extern "C" TSM_API int hipDeviceReset() {
  TSM_NOTE_CALLER;
  ++resets;
  return pass_on(TSM_ORIGINAL(runtime_sonames, decltype(hipDeviceReset), hipDeviceReset));
}

}  // namespace tilesmith::shim
