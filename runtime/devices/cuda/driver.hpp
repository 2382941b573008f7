// The CUDA driver, opened at run time so that nothing links against it.
#pragma once

#include <cuda.h>

namespace tilesmith {

// cuda.h renames some of these to their current versions, here and at every use alike.
#define TSM_CUDA_FUNCTIONS(X)                    \
  X(cuInit)                                      \
  X(cuDriverGetVersion)                          \
  X(cuGetErrorString)                            \
  X(cuDeviceGet)                                 \
  X(cuDeviceGetCount)                            \
  X(cuDeviceTotalMem)                            \
  X(cuDeviceGetName)                             \
  X(cuDeviceGetAttribute)                        \
  X(cuDevicePrimaryCtxRetain)                    \
  X(cuDevicePrimaryCtxRelease)                   \
  X(cuCtxGetCurrent)                             \
  X(cuCtxGetId)                                  \
  X(cuCtxGetDevice)                              \
  X(cuCtxPushCurrent)                            \
  X(cuCtxPopCurrent)                             \
  X(cuMemAlloc)                                  \
  X(cuMemFree)                                   \
  X(cuMemAllocAsync)                             \
  X(cuMemFreeAsync)                              \
  X(cuMemHostAlloc)                              \
  X(cuMemFreeHost)                               \
  X(cuMemsetD8)                                  \
  X(cuMemcpyAsync)                               \
  X(cuModuleLoadData)                            \
  X(cuModuleUnload)                              \
  X(cuModuleGetFunction)                         \
  X(cuFuncSetAttribute)                          \
  X(cuOccupancyMaxActiveClusters)                \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X(cuTensorMapEncodeTiled)                      \
  X(cuLaunchKernelEx)                            \
  X(cuThreadExchangeStreamCaptureMode)           \
  X(cuStreamCreate)                              \
  X(cuStreamDestroy)                             \
  X(cuStreamSynchronize)                         \
  X(cuStreamWaitEvent)                           \
  X(cuStreamIsCapturing)                         \
  X(cuStreamBeginCapture)                        \
  X(cuStreamEndCapture)                          \
  X(cuGraphInstantiateWithFlags)                 \
  X(cuGraphLaunch)                               \
  X(cuGraphDestroy)                              \
  X(cuGraphExecDestroy)                          \
  X(cuEventCreate)                               \
  X(cuEventDestroy)                              \
  X(cuEventQuery)                                \
  X(cuEventRecord)                               \
  X(cuEventElapsedTime)

struct CudaDriver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name
#define TSM_DECLARE(function) decltype(&::function) function = nullptr;
  TSM_CUDA_FUNCTIONS(TSM_DECLARE)
#undef TSM_DECLARE
};

// Throws TSM_NO_DEVICE if there is no driver, it is too old, or it finds no GPU.
const CudaDriver& cuda();

void check_cuda(CUresult result, const char* action);

}  // namespace tilesmith
