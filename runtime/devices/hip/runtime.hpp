// HIP's runtime, opened at run time. It is declared here so that the build needs no part of ROCm; a test
// compares these declarations with HIP's own headers.
#pragma once

#include <cstddef>
#include <string>
#include <utility>

namespace tilesmith {

// Handles are pointers, and statuses and enumerations are ints.
#define TSM_HIP_FUNCTIONS(X)                                                                            \
  X(hipGetDeviceCount, int*)                                                                            \
  X(hipGetDevice, int*)                                                                                 \
  X(hipSetDevice, int)                                                                                  \
  X(hipDeviceGetName, char*, int, int)                                                                  \
  X(hipDeviceGetAttribute, int*, int, int)                                                              \
  X(hipGetDeviceProperties, void*, int)                                                                 \
  X(hipDeviceTotalMem, std::size_t*, int)                                                               \
  X(hipDriverGetVersion, int*)                                                                          \
  X(hipMalloc, void**, std::size_t)                                                                     \
  X(hipFree, void*)                                                                                     \
  X(hipMemset, void*, int, std::size_t)                                                                 \
  X(hipMemcpyAsync, void*, const void*, std::size_t, int, void*)                                        \
  X(hipModuleLoadData, void**, const void*)                                                             \
  X(hipModuleUnload, void*)                                                                             \
  X(hipModuleGetFunction, void**, void*, const char*)                                                   \
  X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, int*, void*, int, std::size_t)                  \
  X(hipModuleLaunchKernel, void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    void*, void**, void**)                                                                              \
  X(hipStreamCreateWithFlags, void**, unsigned)                                                         \
  X(hipStreamDestroy, void*)                                                                            \
  X(hipStreamSynchronize, void*)                                                                        \
  X(hipStreamBeginCapture, void*, int)                                                                  \
  X(hipStreamEndCapture, void*, void**)                                                                 \
  X(hipGraphDestroy, void*)                                                                             \
  X(hipGraphInstantiateWithFlags, void**, void*, unsigned long long)                                    \
  X(hipGraphLaunch, void*, void*)                                                                       \
  X(hipGraphExecDestroy, void*)                                                                         \
  X(hipEventCreateWithFlags, void**, unsigned)                                                          \
  X(hipEventDestroy, void*)                                                                             \
  X(hipEventRecord, void*, void*)                                                                       \
  X(hipEventElapsedTime, float*, void*, void*)

// Only captures, locked memory and the shim's workspaces need these. Where they are missing, they answer
// not_supported.
#define TSM_OPTIONAL_HIP_FUNCTIONS(X)             \
  X(hipMallocAsync, void**, std::size_t, void*)   \
  X(hipFreeAsync, void*, void*)                   \
  X(hipHostMalloc, void**, std::size_t, unsigned) \
  X(hipHostFree, void*)                           \
  X(hipStreamWaitEvent, void*, void*, unsigned)   \
  X(hipStreamIsCapturing, void*, int*)            \
  X(hipThreadExchangeStreamCaptureMode, int*)     \
  X(hipEventQuery, void*)

struct HipRuntime {
  static constexpr int not_supported = 801;
  static constexpr int out_of_memory = 2;
  static constexpr int copy_in_any_direction = 4;
  static constexpr int multiprocessor_count = 63;
  static constexpr std::size_t most_property_bytes = 8192;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name
#define TSM_DECLARE(function, ...) int (*function)(__VA_ARGS__) = nullptr;
  TSM_HIP_FUNCTIONS(TSM_DECLARE)
  TSM_OPTIONAL_HIP_FUNCTIONS(TSM_DECLARE)
#undef TSM_DECLARE
  const char* (*hipGetErrorString)(int) = nullptr;

  std::pair<int, int> version;  // major and minor
  std::string version_text() const {
    return "ROCm " + std::to_string(version.first) + "." + std::to_string(version.second);
  }
};

// Throws TSM_NO_DEVICE if there is no runtime, it is too old, or it finds no GPU.
const HipRuntime& hip();

void check_hip(int status, const char* action);

}  // namespace tilesmith
