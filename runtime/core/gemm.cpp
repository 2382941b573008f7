#include "runtime/core/gemm.hpp"

#include <limits>

#include "runtime/core/realignment.hpp"

namespace tilesmith {
namespace {

Solution choose(const Library& library, const GemmCall& call, std::optional<Solution> forced) {
  return forced ? library.selector().complete(*forced, call) : library.selector().select(call);
}

// A kernel parameter for A or B, in whichever form the kernel takes it.
union OperandArgument {
  tsm::DenseOperand dense;
  tsm::Sparse24Operand sparse;
  tsm::TiledOperand tiled;
};

// A large matrix that passes through once should not push out of L2 what will be used again.
tsm::CacheHint hint_for(const Matrix& matrix, bool passes_once) {
  constexpr i64 large_bytes = 24 << 20;
  const bool is_reused = !passes_once || (matrix.batch > 1 && matrix.stride == 0);
  return is_reused || matrix.span() * bytes_of(matrix.type) <= large_bytes ? tsm::CacheHint::normal
                                                                           : tsm::CacheHint::evict_first;
}

OperandArgument operand_argument(Device& device, const GemmCall& call, const Tiling& tiling, Sparsity side,
                                 bool passes_once) {
  const bool is_a = side == Sparsity::a;
  const Matrix& matrix = is_a ? call.a : call.b;
  if (call.type.sparse == side) return {.sparse = call.sparse_format().at(matrix.address)};
  if (tiling.family == Family::simt) {
    return {.dense = matrix.as_operand(is_a ? call.type.a_k_major() : call.type.b_k_major())};
  }
  return {.tiled = {device.encode(matrix.as_tensor(is_a ? tiling.a_box : tiling.b_box)),
                    matrix.is_shared_by_batches() ? 0 : 1, hint_for(matrix, passes_once)}};
}

tsm::BulkOutput bulk_output(Device& device, const GemmCall& call, const Tiling& tiling, int splits) {
  if (tiling.d_box.inner == 0 || splits > 1 || !call.only_scales_product() || !call.d.suits_tma()) return {};
  // TMA clips a store only to whole 16 bytes, so a ragged last row of tiles is stored by runs.
  const bool clips_exactly = call.shape.m * bytes_of(call.type.output) % 16 == 0;
  return {device.encode(call.d.as_tensor(tiling.d_box)),
          clips_exactly ? std::numeric_limits<i64>::max() : call.shape.m, hint_for(call.d, true)};
}

void reduce(Library& library, const GemmCall& call, const tsm::PartialSums& partials,
            std::span<const Region> regions, Stream stream) {
  tsm::Epilogue epilogue = call.epilogue;
  if (!call.has_product()) {
    // The product's term is left out, and not multiplied by factors that may be infinite or NaN.
    epilogue.alpha = 0.0F;
    epilogue.alpha_vector = {};
  }
  const int kernel = library.reducer(call.type.output);
  const int threads = library.table().kernels[kernel].threads;
  const i64 runs = ceil_div<i64>(call.shape.m, tsm::run_length) * call.shape.n * call.shape.batch;
  // Enough threads to hide the latency of loads. The count is fixed, so that no bit depends on the GPU.
  constexpr i64 busy_threads = 1 << 16;
  int ways = 1;
  while (ways < std::min(16, threads) && ways * 4 < partials.splits && ways * runs < busy_threads) ways *= 2;
  const std::array<const void*, 4> arguments{&epilogue, &partials, &call.shape.batch, &ways};
  library.launch_over(kernel, runs * ways, arguments, regions, stream);
}

// The operands suit the kernel as they are.
void multiply(Library& library, const GemmCall& call, const Solution& solution, Stream stream) {
  std::array<Region, 7> regions = call.regions();
  const Tiling& tiling = *library.table().kernels[solution.kernel].tiling;
  const WorkPlan plan(tiling, call.shape);
  const tsm::Schedule schedule{call.shape.k,
                               static_cast<int>(plan.tiles * solution.splits),
                               static_cast<int>(plan.tiles_m),
                               static_cast<int>(plan.tiles_n),
                               static_cast<int>(std::min<i64>(solution.band, plan.tiles_n)),
                               static_cast<int>(plan.slices),
                               solution.splits};
  tsm::PartialSums partials{};
  if (solution.splits > 1) {
    const tsm::Elements matrix{plan.partial_ld * call.shape.n};
    partials = {{{call.workspace}, {plan.partial_ld}, matrix}, matrix * call.shape.batch, solution.splits};
    regions.back().address = call.workspace;
    regions.back().bytes = plan.workspace_bytes(solution.splits);
  }

  Device& device = library.device();
  const LoadedKernel& kernel = library.loaded(solution.kernel);
  // An operand passes once if all the tiles that need a part of it run side by side.
  const OperandArgument a =
      operand_argument(device, call, tiling, Sparsity::a, schedule.band == schedule.tiles_n);
  const OperandArgument b = operand_argument(device, call, tiling, Sparsity::b,
                                             plan.tiles_m * schedule.band <= kernel.resident_clusters());
  const tsm::BulkOutput bulk = bulk_output(device, call, tiling, solution.splits);
  const std::array<const void*, 6> arguments{
      tiling.swapped ? &b : &a, tiling.swapped ? &a : &b, &schedule, &call.epilogue, &partials, &bulk};

  const int blocks = std::min(schedule.units, kernel.resident_clusters()) * tiling.cluster.area();
  kernel.launch({blocks, arguments, regions}, stream);
  if (solution.splits > 1) reduce(library, call, partials, regions, stream);
}

bool reads_by_tma(const Library& library, const Solution& solution) {
  return library.table().kernels[solution.kernel].tiling->family == Family::wgmma;
}

}  // namespace

void gemm(Library& library, const GemmCall& call, Stream stream, std::optional<Solution> forced) {
  call.require_pointers();
  if (call.changes_nothing()) return;
  if (!call.has_product()) return reduce(library, call, {}, call.regions(), stream);
  const Solution solution = choose(library, call, forced);
  multiply(library, reads_by_tma(library, solution) ? realign(library, call, stream) : call, solution,
           stream);
}

u64 gemm_workspace_size(const Library& library, GemmCall call, std::optional<Solution> forced) {
  if (call.d.is_empty() || !call.has_product()) return 0;
  call.workspace_bytes = largest_workspace;
  const Solution solution = choose(library, call, forced);
  const WorkPlan plan(*library.table().kernels[solution.kernel].tiling, call.shape);
  const u64 bytes =
      plan.workspace_bytes(solution.splits) + (reads_by_tma(library, solution) ? realignment_bytes(call) : 0);
  return bytes > 0 ? bytes + workspace_alignment : 0;
}

const std::string& gemm_kernel_name(const Library& library, const GemmCall& call) {
  static const std::string none;
  if (call.d.is_empty()) return none;
  const int kernel =
      call.has_product() ? library.selector().select(call).kernel : library.reducer(call.type.output);
  return library.table().kernels[kernel].name;
}

}  // namespace tilesmith
