#include "device.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <thread>

extern "C" tsm_status blas_kernels_open(const char* device,
                                        tsm_library** library);  // of tilesmith_add_library

namespace tileblas {
namespace {

constexpr int most_lanes = 8;  // with more, the bus is the limit

void require(tsm_status status) {
  if (status != TSM_SUCCESS) fail(tsm_last_error());
}

// The bytes of a chunk, counted on the device.
Range range_of(const Transfer& transfer, Size chunk) {
  const Size first = chunk * Lane::chunk_bytes;
  return {first, std::min(Lane::chunk_bytes, transfer.bytes() - first)};
}

// Visits each stretch of a column that lies in the chunk: its place on the host, its offset in the chunk, and
// its bytes.
template <class Visit>
void each_stretch(const Transfer& transfer, Size chunk, const Visit& visit) {
  const auto [start, bytes] = range_of(transfer, chunk);
  const Size size = transfer.element_bytes;
  const Size pitch = transfer.device.ld * size;
  for (Size column = start / pitch; column < transfer.extents.columns && column * pitch < start + bytes;
       ++column) {
    const Size top = transfer.extents.part == Part::lower ? column : 0;
    const Size bottom = transfer.extents.part == Part::upper ? column + 1 : transfer.extents.rows;
    const Size first = std::max(column * pitch + top * size, start);
    const Size end = std::min(column * pitch + bottom * size, start + bytes);
    if (first < end)
      visit(transfer.host.data + column * transfer.host.ld * size + (first - column * pitch), first - start,
            end - first);
  }
}

Size budget_for(tsm_library* library) {
  const char* const setting = secure_getenv("TILEBLAS_MEMORY_MIB");
  std::size_t all = 0;
  require(tsm_memory_size(library, &all));
  if (setting == nullptr) return static_cast<Size>(all / 2);
  char* end = nullptr;
  const Size mib = std::strtol(setting, &end, 10);
  if (*end != '\0' || mib < 2 || mib > 1 << 24) fail("TILEBLAS_MEMORY_MIB is no number from 2 to 16777216");
  return mib << 20;
}

// The fields that the arguments of GEMM and of the other routines share.
template <class Arguments>
Arguments filled(Arguments args, const Call& call, Memory workspace) {
  std::tie(args.trans_a, args.trans_b, args.m, args.n, args.k) =
      std::tie(call.trans_a, call.trans_b, call.m, call.n, call.k);
  std::tie(args.alpha, args.alpha_imag) = std::pair(call.alpha.real(), call.alpha.imag());
  std::tie(args.beta, args.beta_imag) = std::pair(call.beta.real(), call.beta.imag());
  const Matrix& b = call.is_triangular() ? call.c : call.b;
  std::tie(args.a, args.lda, args.b, args.ldb, args.c, args.ldc) =
      std::tie(call.a.data, call.a.ld, b.data, b.ld, call.c.data, call.c.ld);
  std::tie(args.workspace, args.workspace_size) = std::tie(workspace.start, workspace.bytes);
  // Without a product, they may be any pointers.
  if (!call.has_product()) args.a = args.b = nullptr;
  return args;
}

}  // namespace

// Columns start on 16 bytes, as the fastest kernels need.
Transfer::Transfer(const Matrix& on_host, const Extents& own, Size own_element_bytes)
    : host(on_host),
      device{nullptr, (own.rows + 3) / 4 * 4, true},
      extents(own),
      element_bytes(own_element_bytes) {}

Size Transfer::bytes() const { return (device.ld * extents.columns * element_bytes + 255) / 256 * 256; }

Size Transfer::chunks() const { return (bytes() + Lane::chunk_bytes - 1) / Lane::chunk_bytes; }

std::optional<Lane> Lane::open(tsm_library* library) {
  void* memory = nullptr;
  void* stream = nullptr;
  if (tsm_malloc_host(library, chunk_bytes, &memory) != TSM_SUCCESS) return std::nullopt;
  if (tsm_stream_create(library, &stream) == TSM_SUCCESS) return Lane(library, stream, memory);
  tsm_free_host(library, memory);
  return std::nullopt;
}

void Lane::upload(const Transfer& transfer, Size chunk) const {
  const auto [first, bytes] = range_of(transfer, chunk);
  each_stretch(transfer, chunk, [&](const char* host, Size offset, Size count) {
    std::memcpy(locked_ + offset, host, count);
  });
  require(tsm_copy(library_, transfer.device.data + first, locked_, bytes, stream));
}

void Lane::download(const Transfer& transfer, Size chunk) const {
  const auto [first, bytes] = range_of(transfer, chunk);
  require(tsm_copy(library_, locked_, transfer.device.data + first, bytes, stream));
  each_stretch(transfer, chunk,
               [&](char* host, Size offset, Size count) { std::memcpy(host, locked_ + offset, count); });
}

void Lane::stage(const Transfer& transfer) {
  each_stretch(transfer, 0, [&](const char* host, Size offset, Size count) {
    std::memcpy(transfer.device.data + offset, host, count);
  });
}

void Lane::unstage(const Transfer& transfer) {
  each_stretch(transfer, 0, [&](char* host, Size offset, Size count) {
    std::memcpy(host, transfer.device.data + offset, count);
  });
}

Device* Device::open(const char* name) {
  static auto* const all = new std::map<std::string, Device*>;
  tsm_library* library = nullptr;
  if (blas_kernels_open(name, &library) != TSM_SUCCESS) return nullptr;
  std::unique_ptr<Device> device(new Device(library));
  Device*& known = (*all)[device->name()];
  if (known == nullptr && device->prepare()) return known = device.release();
  tsm_close(library);
  return known;
}

Device::Device(tsm_library* library) : library_(library), limit_(budget_for(library)), budget_(limit_) {}

bool Device::prepare() {
  // So that no later call waits for a kernel to load. The emulator would have to compile them all.
  if (std::strcmp(name(), "emulator") != 0 && tsm_preload(library_) != TSM_SUCCESS) return false;
  while (lane_count() < std::clamp(usable_cores(), 2, most_lanes)) {
    const std::optional<Lane> lane = Lane::open(library_);
    if (!lane) break;
    lanes_.push_back(*lane);
  }
  return !lanes_.empty();
}

void Device::restore_budget(std::chrono::seconds after) {
  if (budget_ != limit_ && std::chrono::steady_clock::now() - last_shortage_ >= after) budget_ = limit_;
}

const char* Device::name() const {
  const char* name = nullptr;
  require(tsm_device_name(library_, &name));
  return name;
}

char* Device::reserve(Size bytes) {
  if (bytes <= kept_.bytes) return kept_.start;
  require(tsm_free(library_, std::exchange(kept_, {}).start));
  void* memory = nullptr;
  const Size roomy = std::max(bytes, std::min(budget_, bytes + bytes / 2));
  if (tsm_malloc(library_, roomy, &memory) == TSM_SUCCESS) {
    kept_ = {static_cast<char*>(memory), roomy};
  } else {
    budget_ = std::min(budget_, roomy) / 2;
    last_shortage_ = std::chrono::steady_clock::now();
  }
  return kept_.start;
}

void Device::enqueue(const Call& call, Memory workspace, void* stream) const {
  if (call.routine == gemm) {
    auto args = filled<tsm_gemm_args>(TSM_GEMM_ARGS_INIT, call, workspace);
    args.a_type = args.b_type = args.d_type = call.type;
    std::tie(args.d, args.ldd) = std::tie(call.c.data, call.c.ld);
    return require(tsm_gemm(library_, &args, stream));
  }
  auto args = filled<tsm_level3_args>(TSM_LEVEL3_ARGS_INIT, call, workspace);
  std::tie(args.routine, args.type, args.side, args.triangle, args.unit_diagonal) =
      std::tie(call.routine, call.type, call.side, call.triangle, call.unit);
  require(tsm_level3(library_, &args, stream));
}

void Device::wait(void* stream) const { require(tsm_stream_wait(library_, stream)); }

void Device::on_lanes(Size tasks, int lanes, const std::function<void(Size, int)>& run) const {
  std::atomic<Size> next = 0;
  const auto work = [&](int lane) {
    for (Size task = next++; task < tasks; task = next++) run(task, lane);
  };
  std::vector<std::jthread> threads;
  try {
    for (int lane = 1; lane < std::min<Size>({tasks, lanes, lane_count()}); ++lane)
      threads.emplace_back(work, lane);
  } catch (
      const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads that there are take all tasks
  }
  work(0);
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0
             ? CPU_COUNT(&cores)
             : static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace tileblas
