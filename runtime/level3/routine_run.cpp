#include "runtime/level3/routine_run.hpp"

#include "runtime/gemm/gemm.hpp"
#include "tsm/level3_arguments.h"

namespace tilesmith {
namespace {

tsm::DiagonalBlocks blocks_of(const MatrixView& matrix, bool is_lower) {
  return {matrix.as_operand(), matrix.rows(), matrix.stored.batch, is_lower};
}

}  // namespace

u64 routine_workspace_size(const LibraryFor& library_for, RoutineCall call) {
  call.workspace = workspace_alignment;  // anywhere
  call.workspace_bytes = largest_workspace;
  u64 most = 0;
  walk_steps(call, [&](const Step& step, u64 held) {
    u64 own = 0;
    if (const auto* const product = std::get_if<ProductStep>(&step)) {
      const GemmCall part = call.product(*product, held);
      own = std::max(PlannedGemm(library_for(part), part).workspace_size(), product->least_bytes);
    }
    most = std::max(most, held + own);
  });
  return most > 0 ? std::min(most + workspace_alignment, largest_workspace) + workspace_alignment : 0;
}

PlannedRoutine::PlannedRoutine(LibraryFor library_for, const RoutineCall& call)
    : library_for_(std::move(library_for)), call_(call) {
  call.require_pointers();
  walk_steps(call, [&](const Step& step, u64 held) {
    if (const auto* const product = std::get_if<ProductStep>(&step)) {
      const GemmCall part = call.product(*product, held);
      return PlannedGemm(library_for_(part), part).load_product();
    }
    if (diagonal_library_ == nullptr) diagonal_library_ = &library_for_(call.typical_product());
    diagonal_library_->loaded(diagonal_kernel(step));
  });
}

void PlannedRoutine::enqueue(Stream stream, const Note& note) const {
  walk_steps(call_, [&](const Step& step, u64 held) {
    if (const auto* const product = std::get_if<ProductStep>(&step)) {
      const GemmCall part = call_.product(*product, held);
      PlannedGemm(library_for_(part), part).enqueue(stream);
      if (note) note(part);
      return;
    }
    Enqueue enqueue(*diagonal_library_, call_.most_blocks, true, stream);
    if (const auto* const sweep = std::get_if<SweepStep>(&step))
      return launch(enqueue, diagonal_kernel(step), *sweep);
    launch(enqueue, diagonal_kernel(step), std::get<MirrorStep>(step));
  });
}

int PlannedRoutine::diagonal_kernel(const Step& step) const {
  const auto* const sweep = std::get_if<SweepStep>(&step);
  return diagonal_library_->helper(sweep != nullptr ? sweep->geometry.helper : Helper::mirror,
                                   {call_.c.type});
}

void PlannedRoutine::launch(Enqueue& enqueue, int kernel, const SweepStep& step) const {
  enqueue.allow("A", step.triangle.stored, false);
  enqueue.allow("B", step.from.stored, false);
  enqueue.allow("C", step.to.stored, true);
  if (step.copy) enqueue.allow("the copy of B", step.copy->stored, true);
  enqueue.allow({"alpha", call_.alpha.on_device.address, static_cast<u64>(bytes_of(call_.c.type)), false});
  const auto sides = [](const MatrixView& view) { return view.transposed().as_operand(); };
  const i64 blocks = ceil_div<i64>(step.triangle.rows(), step.geometry.rows);
  const i64 units = step.panels() * blocks * step.to.stored.batch;
  const int clusters = enqueue.cluster_count(kernel, units);
  enqueue.clusters(
      kernel, clusters,
      tsm::Sweep{blocks_of(step.triangle, step.is_lower), sides(step.from), sides(step.to),
                 step.copy ? sides(*step.copy) : tsm::DenseOperand{}, step.to.columns(), step.panel_sides(),
                 tsm::Divisor(step.panels()), tsm::Divisor(blocks), tsm::EvenSplit(units, clusters),
                 call_.alpha, step.is_scaled, call_.is_unit, step.triangle.stored.is_constant});
}

void PlannedRoutine::launch(Enqueue& enqueue, int kernel, const MirrorStep& step) const {
  using tsm::Mirroring;
  const Matrix& to = step.to;
  enqueue.allow("A", step.matrix.stored, false);
  enqueue.allow(
      {"the copy of A", to.address, static_cast<u64>(to.stride * to.batch * bytes_of(to.type)), true});
  const i64 runs = round_up<i64>(step.block_rows, Mirroring::patch_rows) / tsm::run_length *
                   round_up<i64>(step.block_rows, Mirroring::patch_columns) * to.batch;
  const Mirroring job{blocks_of(step.matrix, step.is_lower), step.block_rows, to.as_output(),
                      is_hermitian(call_.routine)};
  enqueue.over(kernel, runs, job, static_cast<tsm::u32>(runs));
}

}  // namespace tilesmith
