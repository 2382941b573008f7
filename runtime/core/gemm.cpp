#include "runtime/core/gemm.hpp"

#include <limits>

#include "runtime/core/work_plan.hpp"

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

OperandArgument operand_argument(Device& device, const GemmCall& call, const Tiling& tiling, Sparsity side) {
  const bool is_a = side == Sparsity::a;
  const Matrix& matrix = is_a ? call.a : call.b;
  if (call.type.sparse == side) return {.sparse = call.sparse_format().at(matrix.address)};
  if (tiling.family == Family::simt) {
    return {.dense = matrix.as_operand(is_a ? call.type.a_k_major() : call.type.b_k_major())};
  }
  return {.tiled = {device.encode(matrix.as_tensor(is_a ? tiling.a_box : tiling.b_box)),
                    matrix.is_shared_by_batches() ? 0 : 1}};
}

tsm::BulkOutput bulk_output(Device& device, const GemmCall& call, const Tiling& tiling, int splits) {
  if (tiling.d_box.inner == 0 || splits > 1 || !call.only_scales_product() || !call.d.suits_tma()) return {};
  // TMA clips a store only to whole 16 bytes, so a ragged last row of tiles is stored by runs.
  const bool clips_exactly = call.shape.m * bytes_of(call.type.output) % 16 == 0;
  return {device.encode(call.d.as_tensor(tiling.d_box)),
          clips_exactly ? std::numeric_limits<i64>::max() : call.shape.m};
}

void reduce(Library& library, const GemmCall& call, const tsm::PartialSums& partials,
            std::span<const Region> regions, Stream stream) {
  tsm::Epilogue epilogue = call.epilogue;
  if (!call.has_product()) {
    // The product's term is left out, and not multiplied by factors that may be infinite or NaN.
    epilogue.alpha = 0.0F;
    epilogue.alpha_vector = {};
  }
  const auto [m, n, k, batch] = call.shape;
  const std::array<const void*, 3> arguments{&epilogue, &partials, &call.shape.batch};
  library.launch_over(library.reducer(call.type.output), ceil_div<i64>(m, tsm::run_length) * n * batch,
                      arguments, regions, stream);
}

}  // namespace

void gemm(Library& library, const GemmCall& call, Stream stream, std::optional<Solution> forced) {
  call.require_pointers();
  if (call.changes_nothing()) return;
  std::array<Region, 7> regions = call.regions();
  if (!call.has_product()) return reduce(library, call, {}, regions, stream);

  const Solution solution = choose(library, call, forced);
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
    // Loaded now, so that a failure comes before anything is enqueued.
    library.loaded(library.reducer(call.type.output));
  }

  Device& device = library.device();
  const OperandArgument a = operand_argument(device, call, tiling, Sparsity::a);
  const OperandArgument b = operand_argument(device, call, tiling, Sparsity::b);
  const tsm::BulkOutput bulk = bulk_output(device, call, tiling, solution.splits);
  const std::array<const void*, 6> arguments{
      tiling.swapped ? &b : &a, tiling.swapped ? &a : &b, &schedule, &call.epilogue, &partials, &bulk};

  const LoadedKernel& kernel = library.loaded(solution.kernel);
  const int blocks = std::min(schedule.units, kernel.resident_clusters()) * tiling.cluster.area();
  kernel.launch({blocks, arguments, regions}, stream);
  if (solution.splits > 1) reduce(library, call, partials, regions, stream);
}

u64 gemm_workspace_size(const Library& library, GemmCall call, std::optional<Solution> forced) {
  if (call.d.is_empty() || !call.has_product()) return 0;
  call.workspace_bytes = largest_workspace;
  const Solution solution = choose(library, call, forced);
  const WorkPlan plan(*library.table().kernels[solution.kernel].tiling, call.shape);
  return solution.splits > 1 ? plan.workspace_bytes(solution.splits) + workspace_alignment : 0;
}

const std::string& gemm_kernel_name(const Library& library, const GemmCall& call) {
  static const std::string none;
  if (call.d.is_empty()) return none;
  const int kernel =
      call.has_product() ? library.selector().select(call).kernel : library.reducer(call.type.output);
  return library.table().kernels[kernel].name;
}

}  // namespace tilesmith
