#include "runtime/devices/cuda/cuda_device.hpp"

#include <bit>

#include "runtime/devices/cuda/driver.hpp"
#include "runtime/model/error.hpp"

namespace tilesmith {
namespace {

static_assert(OutsideCapture::relaxed_mode == CU_STREAM_CAPTURE_MODE_RELAXED);

class CudaKernel final : public LoadedKernel {
 public:
  CudaKernel(const CudaDevice& device, const Kernel& kernel, const std::string& code, const Target& target)
      : device_(device),
        may_overlap_(target.has_dependent_launch),
        threads_(kernel.threads),
        shared_bytes_(kernel.shared_bytes),
        cluster_size_(kernel.cluster_size()) {
    const CudaDevice::Scope scope(device_);
    const OutsideCapture outside_capture(device_.graphs());
    CUmodule module = nullptr;
    check_cuda(cuda().cuModuleLoadData(&module, code.data()), ("load " + kernel.name).c_str());
    module_.reset(module);
    check_cuda(cuda().cuModuleGetFunction(&function_, module, kernel.name.c_str()),
               ("find " + kernel.name).c_str());
    check_cuda(
        cuda().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes_),
        "reserve shared memory");
    resident_clusters_ = std::max(1, query_resident_clusters());
  }

  ~CudaKernel() override {
    const CudaDevice::Scope scope(device_);
    module_.reset();
  }
  CudaKernel(const CudaKernel&) = delete;
  CudaKernel& operator=(const CudaKernel&) = delete;

  int resident_clusters() const override { return resident_clusters_; }

  void launch(const Launch& launch, Stream stream) const override {
    const CudaDevice::Scope scope(device_);
    std::array<CUlaunchAttribute, 2> attributes{};
    const CUlaunchConfig config = configure(launch.blocks, launch.is_dependent, stream, attributes);
    check_cuda(
        cuda().cuLaunchKernelEx(&config, function_, const_cast<void**>(launch.arguments.data()), nullptr),
        "launch a kernel");
  }

 private:
  struct Unload {
    void operator()(CUmodule module) const { cuda().cuModuleUnload(module); }
  };

  CUlaunchConfig configure(unsigned blocks, bool is_dependent, Stream stream,
                           std::array<CUlaunchAttribute, 2>& attributes) const {
    unsigned count = 0;
    if (may_overlap_) {
      attributes.at(count).id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
      attributes.at(count++).value.programmaticStreamSerializationAllowed = is_dependent ? 1 : 0;
    }
    if (cluster_size_ > 1) {
      attributes.at(count).id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      attributes.at(count++).value.clusterDim = {static_cast<unsigned>(cluster_size_), 1, 1};
    }
    CUlaunchConfig config{};
    config.gridDimX = blocks;
    config.blockDimX = threads_;
    config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
    config.sharedMemBytes = shared_bytes_;
    config.hStream = static_cast<CUstream>(stream);
    config.attrs = attributes.data();
    config.numAttrs = count;
    return config;
  }

  int query_resident_clusters() const {
    int count = 0;
    if (cluster_size_ == 1) {
      check_cuda(
          cuda().cuOccupancyMaxActiveBlocksPerMultiprocessor(&count, function_, threads_, shared_bytes_),
          "query occupancy");
      return count * device_.info().multiprocessors;
    }
    std::array<CUlaunchAttribute, 2> attributes{};
    const CUlaunchConfig config = configure(cluster_size_, true, nullptr, attributes);
    check_cuda(cuda().cuOccupancyMaxActiveClusters(&count, function_, &config), "query occupancy");
    return count;
  }

  const CudaDevice& device_;
  bool may_overlap_;  // with the kernel before it
  int threads_;
  int shared_bytes_;
  int cluster_size_;
  int resident_clusters_ = 1;
  std::unique_ptr<CUmod_st, Unload> module_;
  CUfunction function_ = nullptr;
};

std::string gpu_name(int ordinal) {
  std::array<char, 256> name{};
  check_cuda(cuda().cuDeviceGetName(name.data(), name.size(), ordinal), "query the GPU");
  return name.data();
}

// TMA rounds tf32, and copies the bits of any other type.
CUtensorMapDataType map_type_for(DataType type) {
  if (type == DataType::tf32) return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  if (bytes_of(type) == 8) return CU_TENSOR_MAP_DATA_TYPE_UINT64;
  if (bytes_of(type) == 4) return CU_TENSOR_MAP_DATA_TYPE_UINT32;
  return bytes_of(type) == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16;
}

CUtensorMapSwizzle swizzle_for(int line_bytes) {
  switch (line_bytes) {
    case 128: return CU_TENSOR_MAP_SWIZZLE_128B;
    case 64: return CU_TENSOR_MAP_SWIZZLE_64B;
    case 32: return CU_TENSOR_MAP_SWIZZLE_32B;
    default: return CU_TENSOR_MAP_SWIZZLE_NONE;
  }
}

}  // namespace

CudaDevice::Scope::Scope(const CudaDevice& device) {
  CUcontext current = nullptr;
  cuda().cuCtxGetCurrent(&current);
  pushed_ = current != device.context_ && cuda().cuCtxPushCurrent(device.context_) == CUDA_SUCCESS;
}

CudaDevice::Scope::~Scope() {
  CUcontext popped = nullptr;
  if (pushed_) cuda().cuCtxPopCurrent(&popped);
}

std::vector<std::string> CudaDevice::siblings() const {
  int count = 0;
  check_cuda(cuda().cuDeviceGetCount(&count), "count the GPUs");
  std::vector<std::string> names(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) names[ordinal] = gpu_name(ordinal);
  return names;
}

const GraphFunctions& CudaDevice::graphs() const {
  static const GraphFunctions functions = [] {
    GraphFunctions all{};
    const auto bind = []<class Slot>(Slot& slot, auto function) {
      slot = reinterpret_cast<Slot>(reinterpret_cast<void*>(function));
    };
    bind(all.create_stream, cuda().cuStreamCreate);
    bind(all.destroy_stream, cuda().cuStreamDestroy);
    bind(all.wait_for_stream, cuda().cuStreamSynchronize);
    bind(all.begin_capture, cuda().cuStreamBeginCapture);
    bind(all.end_capture, cuda().cuStreamEndCapture);
    bind(all.destroy_graph, cuda().cuGraphDestroy);
    bind(all.instantiate, cuda().cuGraphInstantiateWithFlags);
    bind(all.launch, cuda().cuGraphLaunch);
    bind(all.destroy_replay, cuda().cuGraphExecDestroy);
    bind(all.create_event, cuda().cuEventCreate);
    bind(all.destroy_event, cuda().cuEventDestroy);
    bind(all.record, cuda().cuEventRecord);
    bind(all.elapsed_milliseconds, cuda().cuEventElapsedTime);
    bind(all.query_event, cuda().cuEventQuery);
    bind(all.wait_for_event, cuda().cuStreamWaitEvent);
    bind(all.capture_status, cuda().cuStreamIsCapturing);
    bind(all.exchange_capture_mode, cuda().cuThreadExchangeStreamCaptureMode);
    bind(all.allocate_in_stream, cuda().cuMemAllocAsync);
    bind(all.release_in_stream, cuda().cuMemFreeAsync);
    bind(all.allocate_locked, cuda().cuMemHostAlloc);
    bind(all.release_locked, cuda().cuMemFreeHost);
    bind(all.check, check_cuda);
    return all;
  }();
  return functions;
}

CudaDevice::CudaDevice(std::optional<int> ordinal) {
  const bool has_current = !ordinal && cuda().cuCtxGetDevice(&device_) == CUDA_SUCCESS;
  if (!has_current && cuda().cuDeviceGet(&device_, ordinal.value_or(0)) != CUDA_SUCCESS) {
    throw Error(TSM_NO_DEVICE, "there is no GPU cuda:" + std::to_string(ordinal.value_or(0)));
  }
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check_cuda(cuda().cuDeviceGetAttribute(&value, which, device_), "query the GPU");
    return value;
  };
  const int generation = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  info_ = {"cuda:" + std::to_string(device_), gpu_name(device_), nvidia_architecture_name(generation),
           attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
  info_.has_slow_f64 = attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) > 4;
  // The clock is in kHz, and moves two bits a cycle on each line of the bus.
  info_.memory_bytes_per_microsecond = 1e-3 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                                       attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 4;
  info_.l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  cuda().cuDriverGetVersion(&info_.driver_version);
  check_cuda(cuda().cuDeviceTotalMem(&info_.memory_bytes, device_), "query the GPU");
  check_cuda(cuda().cuDevicePrimaryCtxRetain(&context_, device_), "open the GPU");
}

CudaDevice::~CudaDevice() { cuda().cuDevicePrimaryCtxRelease(device_); }

void* CudaDevice::allocate(std::size_t bytes) {
  const Scope scope(*this);
  const OutsideCapture outside_capture(graphs());
  CUdeviceptr memory = 0;
  check_cuda(cuda().cuMemAlloc(&memory, std::max<std::size_t>(bytes, 1)),
             ("allocate " + std::to_string(bytes) + " bytes").c_str());
  return pointer_to(memory);
}

void CudaDevice::release(void* memory) {
  const Scope scope(*this);
  const OutsideCapture outside_capture(graphs());
  cuda().cuMemFree(address_of(memory));
}

void CudaDevice::fill(void* memory, unsigned char value, std::size_t bytes) {
  const Scope scope(*this);
  check_cuda(cuda().cuMemsetD8(address_of(memory), value, bytes), "fill memory");
}

void CudaDevice::send(void* to, const void* from, std::size_t bytes, Stream stream) {
  const Scope scope(*this);
  check_cuda(cuda().cuMemcpyAsync(address_of(to), address_of(from), bytes, static_cast<CUstream>(stream)),
             "copy memory");
}

void CudaDevice::copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  const Scope scope(*this);
  const OutsideCapture outside_capture(graphs());
  send(to, from, bytes, stream);
  check_cuda(cuda().cuStreamSynchronize(static_cast<CUstream>(stream)), "finish the GPU's work");
}

std::unique_ptr<LoadedKernel> CudaDevice::load(const Kernel& kernel, const Parts& parts) {
  const bool is_native = parts.target.is_native_on(Architecture::named(info_.target));
  return load_code(kernel, is_native ? read_code(kernel, parts) : parts.read(kernel.portable_file),
                   parts.target);
}

std::unique_ptr<LoadedKernel> CudaDevice::load_code(const Kernel& kernel, const std::string& code,
                                                    const Target& target) const {
  return std::make_unique<CudaKernel>(*this, kernel, code, target);
}

tsm::TensorMap CudaDevice::encode(const TensorDescription& tensor) {
  const Scope scope(*this);
  const std::array<cuuint32_t, 3> box{static_cast<cuuint32_t>(tensor.box.inner),
                                      static_cast<cuuint32_t>(tensor.box.outer),
                                      static_cast<cuuint32_t>(tensor.box_layers)};
  const std::array<cuuint32_t, 3> steps{1, 1, 1};
  CUtensorMap map;
  check_cuda(cuda().cuTensorMapEncodeTiled(
                 &map, map_type_for(tensor.type), 3, pointer_to(tensor.address), tensor.extents.data(),
                 tensor.stride_bytes.data(), box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                 swizzle_for(bytes_of(tensor.type) * tensor.box.inner), CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                 CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
             "describe a matrix to TMA");
  return std::bit_cast<tsm::TensorMap>(map);
}

}  // namespace tilesmith
