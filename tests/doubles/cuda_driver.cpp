// A stand-in for libcuda.so.1 with two GPUs, so that tune and bench run end to end without one. Kernels run
// on the emulator, from the sources of whichever library under $TMPDIR has their name. Its times are made up
// from those names, and prove nothing of speed.
#include <cuda.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "runtime/library/stack.hpp"
#include "runtime/model/error.hpp"
#include "support/files.hpp"
#include "templates/harness/oracle.h"
#include "templates/harness/spacer.h"
#include "tsm/csr/arguments.h"

namespace {

using namespace tilesmith;
using Arguments = std::span<const void* const>;

Device& emulator() {
  static const std::shared_ptr<Device> device = open_device("emulator");
  return *device;
}

int setting(const char* name, int usual) {
  const char* const given = std::getenv(name);
  return given != nullptr ? std::stoi(given) : usual;
}

struct Function {
  std::vector<std::size_t> argument_bytes;
  std::function<void(int blocks, Arguments arguments)> run;
  float microseconds = 1;
  bool is_spacer = false;
  int resets = 0;  // before it was loaded
};

template <class Step>
Function oracle_function() {
  return {{sizeof(Step), 8, 8}, [](int /*blocks*/, Arguments arguments) {
            const i64 count = *static_cast<const i64*>(arguments[1]);
            for (i64 i = 0; i < count; ++i)
              **static_cast<u64* const*>(arguments[2]) += (*static_cast<const Step*>(arguments[0]))(i);
          }};
}

Function spacer_function() {
  return {{sizeof(float*)},
          [](int blocks, Arguments arguments) {
            const int count = blocks * tsm::spacer::threads * tsm::spacer::floats_per_thread;
            for (float& value : std::span(*static_cast<float* const*>(arguments[0]), count)) value += 1;
          },
          static_cast<float>(setting("DOUBLE_SPACER_US", 1)),
          true};
}

// Of a library's kernels, only what a product launches is ever captured.
std::vector<std::size_t> argument_bytes_of(const Kernel& kernel) {
  if (kernel.tiling) {
    const EpilogueKernel kind = kernel.tiling->epilogue_kernel;
    return {kind == EpilogueKernel::general    ? sizeof(tsm::Products<1>)
            : kind == EpilogueKernel::compiled ? sizeof(tsm::Products<1, tsm::FusedProduct>)
                                               : sizeof(tsm::Products<1, tsm::InterpretedProduct>)};
  }
  if (kernel.name.starts_with("csr_")) return {sizeof(tsm::csr::Spmm)};
  if (kernel.name.starts_with("reduce")) return {sizeof(tsm::Product), 8, 4, 1, 8};
  if (kernel.name.starts_with("interpret_wide")) return {sizeof(tsm::InterpretedProduct), 8};
  if (kernel.name.starts_with("interpret")) return {sizeof(tsm::InterpretedProduct), 8, 4, 1, 8};
  return {sizeof(tsm::Realignment), sizeof(tsm::Realignment)};
}

std::optional<Function> emulated_function(const Store& folder, const std::string& name) {
  const Table table = read_table(folder);
  const std::optional<int> index = table.find_kernel(name);
  if (!index) return std::nullopt;
  const Kernel& kernel = table.kernels[*index];
  const std::shared_ptr<LoadedKernel> code = emulator().load(kernel, parts_of(folder, table));
  return Function{argument_bytes_of(kernel),
                  [code](int blocks, Arguments arguments) {
                    const Region everything{"memory", 4096, u64{1} << 60, true, true};
                    code->launch({blocks, arguments, {&everything, 1}}, nullptr);
                  },
                  kernel.tiling ? 10 + static_cast<float>(std::hash<std::string>()(name) % 1000) / 200 : 1};
}

std::optional<Function> find_function(const std::string& name) {
#define TSM_FIND(Step) \
  if (name == "oracle_" #Step) return oracle_function<tsm::oracle::Step>();
  TSM_ORACLE_STEPS(TSM_FIND)
  if (name == "timing_spacer") return spacer_function();
  for (const fs::directory_entry& folder : fs::directory_iterator(fs::temp_directory_path())) {
    try {
      if (auto function = emulated_function(folder.path(), name)) return function;
    } catch (const Error&) {  // no library, or one that is just being removed
    }
  }
  // What was generated on demand: bundles, each before the cache's checksum.
  std::error_code no_cache;
  for (const fs::path& entry : fs::directory_iterator(fs::temp_directory_path() / "cache", no_cache)) {
    if (entry.extension() != ".catalogue" && entry.extension() != ".supplement") continue;
    std::string bundle = read_file(entry);
    bundle.resize(bundle.size() - digest("").size());
    if (auto function = emulated_function(Store::in_memory(bundle), name)) return function;
  }
  return std::nullopt;
}

struct alignas(64) Block {
  std::array<char, 64> bytes;
};

// It keeps only its first launches: enough for one whole call.
struct Graph {
  static constexpr std::size_t most_kept = 3;
  std::vector<std::function<void()>> launches;
  float microseconds = 0;
};

// Each GPU that is timed has a thread of its own.
thread_local std::optional<Graph> capturing;
thread_local std::optional<Graph> pending;  // replays run only when something looks at their results
thread_local double clock_microseconds = 0;
int resets = 0;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
thread_local std::vector<CUcontext> contexts{nullptr};

template <class Action>
CUresult after_pending(const Action& action) {
  try {
    for (const auto& launch : std::exchange(pending, {}).value_or(Graph{}).launches) launch();
    action();
    return CUDA_SUCCESS;
  } catch (const Error&) {
    return CUDA_ERROR_LAUNCH_FAILED;
  }
}

template <class Value, class Given>
CUresult give(Value* to, const Given& value) {
  *to = value;
  return CUDA_SUCCESS;
}

template <class Handle, class Object>
CUresult make(Handle* handle, Object object) {
  return give(handle, reinterpret_cast<Handle>(new Object(std::move(object))));
}

template <class Object, class Handle>
CUresult destroy(Handle handle) {
  delete reinterpret_cast<Object*>(handle);
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name)
extern "C" {

// For tests to read and set.
CUstream stream_of_last_launch = nullptr;
int allocations = 0;
int unsafe_calls = 0;  // that would invalidate another thread's capture
int event_status = CUDA_SUCCESS;

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, setting("DOUBLE_VERSION", 13000)); }
CUresult cuGetErrorString(CUresult, const char** text) { return give(text, "the double failed"); }
CUresult cuDeviceGetCount(int* count) { return give(count, 2); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return ordinal < 2 ? give(device, ordinal) : CUDA_ERROR_INVALID_DEVICE;
}
CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  std::strncpy(name, "a double of a GPU", length);
  return CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, size_t{1} << 32); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  if (which == CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)
    return give(value, setting("DOUBLE_F64_RATIO", 2));
  return give(value, which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT       ? 4
                     : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9
                                                                             : 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return give(context, static_cast<CUcontext>(pointer_to(1 + device)));
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxReset(CUdevice) { return give(&resets, resets + 1); }
CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return give(id, address_of(context) + 2 * resets);
}
CUresult cuCtxGetCurrent(CUcontext* context) { return give(context, contexts.back()); }
CUresult cuCtxGetDevice(CUdevice* device) {
  return contexts.back() != nullptr ? give(device, static_cast<int>(address_of(contexts.back())) - 1)
                                    : CUDA_ERROR_INVALID_CONTEXT;
}
CUresult cuCtxPushCurrent(CUcontext context) { return give(&contexts.emplace_back(), context); }
CUresult cuCtxPopCurrent(CUcontext*) {
  contexts.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* memory, size_t bytes) {
  ++allocations;
  unsafe_calls += capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED;
  return give(memory, address_of(emulator().allocate(bytes)));
}
CUresult cuMemFree(CUdeviceptr memory) {
  return after_pending([&] { emulator().release(pointer_to(memory)); });
}
CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) { return give(memory, std::malloc(bytes)); }
CUresult cuMemFreeHost(void* memory) {
  std::free(memory);
  return CUDA_SUCCESS;
}
CUresult cuMemAllocAsync(CUdeviceptr* memory, size_t bytes, CUstream) { return cuMemAlloc(memory, bytes); }
CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream) { return cuMemFree(memory); }
CUresult cuMemsetD8(CUdeviceptr memory, unsigned char value, size_t bytes) {
  return after_pending([&] { std::memset(pointer_to(memory), value, bytes); });
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  return after_pending([&] { std::memcpy(pointer_to(to), pointer_to(from), bytes); });
}

CUresult cuModuleLoadData(CUmodule* module, const void*) { return make(module, Function{}); }
CUresult cuModuleUnload(CUmodule module) { return destroy<Function>(module); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const std::optional<Function> found = find_function(name);
  if (!found) return CUDA_ERROR_NOT_FOUND;
  (*reinterpret_cast<Function*>(module) = *found).resets = resets;
  return give(function, reinterpret_cast<CUfunction>(module));
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuOccupancyMaxActiveClusters(int* count, CUfunction, const CUlaunchConfig*) {
  return give(count, 2);
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* count, CUfunction, int, size_t) {
  return give(count, 1);
}

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t, void* address,
                                const cuuint64_t* extents, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill) {
  const DataType element = type == CU_TENSOR_MAP_DATA_TYPE_UINT8    ? DataType::i8
                           : type == CU_TENSOR_MAP_DATA_TYPE_UINT16 ? DataType::f16
                           : type == CU_TENSOR_MAP_DATA_TYPE_UINT32 ? DataType::f32
                                                                    : DataType::tf32;
  return give(
      map, std::bit_cast<CUtensorMap>(emulator().encode({address_of(address),
                                                         {extents[0], extents[1], extents[2]},
                                                         {strides[0], strides[1]},
                                                         {static_cast<int>(box[0]), static_cast<int>(box[1])},
                                                         element,
                                                         static_cast<int>(box[2])})));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction handle, void** arguments, void**) {
  stream_of_last_launch = config->hStream;
  if (contexts.back() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  const Function& function = *reinterpret_cast<Function*>(handle);
  if (function.resets != resets) return CUDA_ERROR_INVALID_HANDLE;
  if (function.is_spacer && config->numAttrs != 0) return CUDA_ERROR_INVALID_VALUE;  // it must be ordinary
  const auto blocks = static_cast<int>(config->gridDimX);
  if (!capturing)
    return after_pending([&] { function.run(blocks, {arguments, function.argument_bytes.size()}); });

  capturing->microseconds += function.microseconds;
  if (capturing->launches.size() == Graph::most_kept) return CUDA_SUCCESS;
  std::vector<std::vector<Block>> copies;
  for (const std::size_t bytes : function.argument_bytes) {
    const void* const original = arguments[copies.size()];
    std::memcpy(copies.emplace_back(ceil_div(bytes, sizeof(Block))).data(), original, bytes);
  }
  capturing->launches.emplace_back([run = function.run, blocks, copies] {
    std::vector<const void*> pointers(copies.size());
    std::ranges::transform(copies, pointers.begin(),
                           [](const std::vector<Block>& copy) { return copy.data(); });
    run(blocks, pointers);
  });
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return give(mode, std::exchange(capture_mode, *mode));
}
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus* status) {
  return give(status, capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { return CUDA_SUCCESS; }
CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return contexts.back() != nullptr ? make(stream, 0) : CUDA_ERROR_INVALID_CONTEXT;
}
CUresult cuStreamDestroy(CUstream stream) { return destroy<int>(stream); }
CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamBeginCapture(CUstream, CUstreamCaptureMode) { return give(&capturing, Graph{}); }
CUresult cuStreamEndCapture(CUstream, CUgraph* graph) {
  return make(graph, std::exchange(capturing, {}).value());
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* replay, CUgraph graph, unsigned long long) {
  return make(replay, *reinterpret_cast<Graph*>(graph));
}
CUresult cuGraphDestroy(CUgraph graph) { return destroy<Graph>(graph); }
CUresult cuGraphExecDestroy(CUgraphExec replay) { return destroy<Graph>(replay); }
CUresult cuGraphLaunch(CUgraphExec replay, CUstream) {
  clock_microseconds += pending.emplace(*reinterpret_cast<Graph*>(replay)).microseconds;
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) { return make(event, 0.0); }
CUresult cuEventDestroy(CUevent event) { return destroy<double>(event); }
CUresult cuEventQuery(CUevent) {
  unsafe_calls += capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED;
  return static_cast<CUresult>(event_status);
}
CUresult cuEventRecord(CUevent event, CUstream) {
  return give(reinterpret_cast<double*>(event), clock_microseconds);
}
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  return give(
      milliseconds,
      static_cast<float>((*reinterpret_cast<double*>(stop) - *reinterpret_cast<double*>(start)) / 1000));
}
}
// NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name)
