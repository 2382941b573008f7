#include "runtime/devices/pointers.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <bit>

namespace tilesmith {
namespace {

// A function of a driver that the process may load at any time. It is sought again only after a load.
class LoadedFunction {
 public:
  constexpr LoadedFunction(const char* library, const char* name) : library_(library), name_(name) {}

  void* find(unsigned long long loads) {
    if (function_ != nullptr || sought_after_ == loads) return function_;
    if (void* const library = dlopen(library_, RTLD_LAZY | RTLD_NOLOAD)) function_ = dlsym(library, name_);
    sought_after_ = loads;
    return function_;
  }

 private:
  const char* library_;
  const char* name_;
  std::atomic<void*> function_ = nullptr;
  std::atomic<unsigned long long> sought_after_ = 0;
};

unsigned long long count_loads() {
  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* count) {
        *static_cast<unsigned long long*>(count) = object->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

// Before cuInit it fails, and then there is no device memory either.
std::string cuda_device_holding(void* query, const void* memory) {
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0;
  int ordinal = 0;
  std::array<void*, 2> values{&type, &ordinal};
  const CUresult result = reinterpret_cast<decltype(&cuPointerGetAttributes)>(query)(
      attributes.size(), attributes.data(), values.data(), std::bit_cast<CUdeviceptr>(memory));
  return result == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE ? "cuda:" + std::to_string(ordinal) : "";
}

// The start of ROCm 6's and 7's hipPointerAttribute_t, and room for the rest.
struct HipAttributes {
  static constexpr int device_memory = 2;
  static constexpr int managed_memory = 3;

  int type;
  int ordinal;
  std::array<void*, 16> rest;
};

std::string hip_device_holding(void* query, const void* memory) {
  HipAttributes found{};
  const bool is_known = reinterpret_cast<int (*)(HipAttributes*, const void*)>(query)(&found, memory) == 0;
  const bool is_on_device =
      found.type == HipAttributes::device_memory || found.type == HipAttributes::managed_memory;
  return is_known && is_on_device ? "hip:" + std::to_string(found.ordinal) : "";
}

}  // namespace

std::string device_holding(const void* memory) {
  static constinit LoadedFunction of_cuda("libcuda.so.1", "cuPointerGetAttributes");
  static constinit std::array<LoadedFunction, 2> of_hip{
      {{"libamdhip64.so.7", "hipPointerGetAttributes"}, {"libamdhip64.so.6", "hipPointerGetAttributes"}}};
  const unsigned long long loads = count_loads();
  std::string device;
  if (void* const query = of_cuda.find(loads)) device = cuda_device_holding(query, memory);
  for (LoadedFunction& function : of_hip) {
    if (void* const query = device.empty() ? function.find(loads) : nullptr)
      device = hip_device_holding(query, memory);
  }
  return device;
}

}  // namespace tilesmith
