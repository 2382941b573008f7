#include "runtime/devices/hip/hip_device.hpp"

#include <algorithm>

#include "runtime/devices/hip/runtime.hpp"
#include "runtime/model/error.hpp"

namespace tilesmith {
namespace {

// Makes a GPU current for its lifetime, and leaves the caller's as it was.
class Current {
 public:
  explicit Current(int ordinal) : ordinal_(ordinal), before_(ordinal) {
    hip().hipGetDevice(&before_);
    if (before_ != ordinal_) hip().hipSetDevice(ordinal_);
  }
  ~Current() {
    if (before_ != ordinal_) hip().hipSetDevice(before_);
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;

 private:
  int ordinal_;
  int before_;
};

class HipKernel final : public LoadedKernel {
 public:
  HipKernel(int ordinal, int multiprocessors, const Kernel& kernel, std::string code)
      : ordinal_(ordinal),
        threads_(kernel.threads),
        shared_bytes_(kernel.shared_bytes),
        code_(std::move(code)) {
    const Current current(ordinal_);
    void* module = nullptr;
    check_hip(hip().hipModuleLoadData(&module, code_.data()), ("load " + kernel.name).c_str());
    module_.reset(module);
    check_hip(hip().hipModuleGetFunction(&function_, module, kernel.name.c_str()),
              ("find " + kernel.name).c_str());
    int resident_blocks = 1;
    check_hip(hip().hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&resident_blocks, function_, threads_,
                                                                       shared_bytes_),
              "query occupancy");
    // The blocks of a cluster each take another multiprocessor.
    resident_clusters_ = std::max(1, resident_blocks) * std::max(1, multiprocessors / kernel.cluster_size());
  }

  int resident_clusters() const override { return resident_clusters_; }

  void launch(const Launch& launch, Stream stream) const override {
    const Current current(ordinal_);
    check_hip(hip().hipModuleLaunchKernel(function_, launch.blocks, 1, 1, threads_, 1, 1, shared_bytes_,
                                          stream, const_cast<void**>(launch.arguments.data()), nullptr),
              "launch a kernel");
  }

 private:
  int ordinal_;
  int threads_;
  int shared_bytes_;
  std::string code_;  // some releases of HIP go on reading it
  int resident_clusters_ = 1;
  std::unique_ptr<void, int (*)(void*)> module_{nullptr, hip().hipModuleUnload};
  void* function_ = nullptr;
};

std::string gpu_name(int ordinal) {
  std::array<char, 256> name{};
  check_hip(hip().hipDeviceGetName(name.data(), name.size(), ordinal), "query the GPU");
  return name.data();
}

// The properties' layout changes between releases, but in each they hold a text such as "gfx942:xnack-" after
// the name.
std::string architecture_of(int ordinal) {
  constexpr std::size_t name_bytes = 256;
  std::string properties(HipRuntime::most_property_bytes, '\0');
  check_hip(hip().hipGetDeviceProperties(properties.data(), ordinal), "query the GPU");
  const std::size_t start = properties.find("gfx", name_bytes);
  if (start == std::string::npos)
    throw Error(TSM_NO_DEVICE, "HIP does not name the architecture of hip:" + std::to_string(ordinal));
  return properties.substr(start, properties.find_first_not_of("0123456789abcdef", start + 3) - start);
}

}  // namespace

HipDevice::HipDevice(std::optional<int> ordinal) : ordinal_(ordinal.value_or(0)) {
  if (!ordinal) check_hip(hip().hipGetDevice(&ordinal_), "find the current GPU");
  const std::vector<std::string> names = HipDevice::siblings();
  if (ordinal_ >= std::ssize(names))
    throw Error(TSM_NO_DEVICE, "there is no GPU hip:" + std::to_string(ordinal_));
  info_ = {"hip:" + std::to_string(ordinal_), names[ordinal_], architecture_of(ordinal_)};
  check_hip(hip().hipDeviceGetAttribute(&info_.multiprocessors, HipRuntime::multiprocessor_count, ordinal_),
            "query the GPU");
  hip().hipDriverGetVersion(&info_.driver_version);
  check_hip(hip().hipDeviceTotalMem(&info_.memory_bytes, ordinal_), "query the GPU");
}

std::vector<std::string> HipDevice::siblings() const {
  int count = 0;
  check_hip(hip().hipGetDeviceCount(&count), "count the GPUs");
  std::vector<std::string> names(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) names[ordinal] = gpu_name(ordinal);
  return names;
}

std::shared_ptr<void> HipDevice::make_current() const { return std::make_shared<Current>(ordinal_); }

const GraphFunctions& HipDevice::graphs() const {
  const HipRuntime& all = hip();
  static const GraphFunctions functions{all.hipStreamCreateWithFlags,
                                        all.hipStreamDestroy,
                                        all.hipStreamSynchronize,
                                        all.hipStreamBeginCapture,
                                        all.hipStreamEndCapture,
                                        all.hipGraphDestroy,
                                        all.hipGraphInstantiateWithFlags,
                                        all.hipGraphLaunch,
                                        all.hipGraphExecDestroy,
                                        all.hipEventCreateWithFlags,
                                        all.hipEventDestroy,
                                        all.hipEventRecord,
                                        all.hipEventElapsedTime,
                                        all.hipEventQuery,
                                        all.hipStreamWaitEvent,
                                        all.hipStreamIsCapturing,
                                        all.hipThreadExchangeStreamCaptureMode,
                                        all.hipMallocAsync,
                                        all.hipFreeAsync,
                                        all.hipHostMalloc,
                                        all.hipHostFree,
                                        check_hip};
  return functions;
}

void* HipDevice::allocate(std::size_t bytes) {
  const Current current(ordinal_);
  const OutsideCapture outside_capture(graphs());
  void* memory = nullptr;
  check_hip(hip().hipMalloc(&memory, std::max<std::size_t>(bytes, 1)),
            ("allocate " + std::to_string(bytes) + " bytes").c_str());
  return memory;
}

void HipDevice::release(void* memory) {
  const Current current(ordinal_);
  const OutsideCapture outside_capture(graphs());
  hip().hipFree(memory);
}

void HipDevice::fill(void* memory, unsigned char value, std::size_t bytes) {
  const Current current(ordinal_);
  check_hip(hip().hipMemset(memory, value, bytes), "fill memory");
}

void HipDevice::copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  const Current current(ordinal_);
  const OutsideCapture outside_capture(graphs());
  check_hip(hip().hipMemcpyAsync(to, from, bytes, HipRuntime::copy_in_any_direction, stream), "copy memory");
  check_hip(hip().hipStreamSynchronize(stream), "finish the GPU's work");
}

std::unique_ptr<LoadedKernel> HipDevice::load(const Kernel& kernel, const Parts& parts) {
  return load_code(kernel, read_code(kernel, parts), parts.target);
}

std::unique_ptr<LoadedKernel> HipDevice::load_code(const Kernel& kernel, const std::string& code,
                                                   const Target& /*target*/) const {
  // Such a runtime takes it for one of the kernel's own arguments, and reads past the end of ours.
  if (hip().version < std::pair(6, 1) && code.find("hidden_dynamic_lds_size") != std::string::npos) {
    throw Error(TSM_BAD_LIBRARY, kernel.name + " has a hidden argument that " + hip().version_text() +
                                     " does not know: generate the library again, or use ROCm 6.1 or later");
  }
  const OutsideCapture outside_capture(graphs());
  return std::make_unique<HipKernel>(ordinal_, info_.multiprocessors, kernel, code);
}

tsm::TensorMap HipDevice::encode(const TensorDescription& /*tensor*/) {
  throw Error(TSM_BAD_LIBRARY, "a kernel for an AMD GPU asks for TMA");
}

}  // namespace tilesmith
