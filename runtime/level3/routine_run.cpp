#include "runtime/level3/routine_run.hpp"

#include "runtime/gemm/gemm.hpp"
#include "tsm/level3_arguments.h"

namespace tilesmith {
namespace {

// Launches the kernels that work on diagonal blocks.
class DiagonalKernels {
 public:
  DiagonalKernels(const LibraryFor& library_for, const RoutineCall& call, Stream stream)
      : library_for_(library_for), call_(call), stream_(stream) {}

  void load(const Step& step) {
    if (library_ == nullptr) library_ = &library_for_(call_.typical_product());
    library_->loaded(kernel_of(step));
  }

  void enqueue(const Step& step) const {
    Enqueue enqueue(*library_, call_.most_blocks, true, stream_);
    if (const auto* const sweep = std::get_if<SweepStep>(&step))
      return launch(enqueue, kernel_of(step), *sweep);
    launch(enqueue, kernel_of(step), std::get<MirrorStep>(step));
  }

 private:
  int kernel_of(const Step& step) const {
    const auto* const sweep = std::get_if<SweepStep>(&step);
    return library_->helper(sweep != nullptr ? sweep->geometry.helper : Helper::mirror, {call_.c.type});
  }

  static tsm::DiagonalBlocks blocks_of(const MatrixView& matrix, bool is_lower) {
    return {matrix.as_operand(), matrix.rows(), matrix.stored.batch, is_lower};
  }

  void launch(Enqueue& enqueue, int kernel, const SweepStep& step) const {
    enqueue.allow("A", step.triangle.stored, false);
    enqueue.allow("B", step.from.stored, false);
    enqueue.allow("C", step.to.stored, true);
    if (step.copy) enqueue.allow("the copy of B", step.copy->stored, true);
    enqueue.allow({"alpha", call_.alpha.on_device.address, static_cast<u64>(bytes_of(call_.c.type)), false});
    const auto sides = [](const MatrixView& view) { return view.transposed().as_operand(); };
    const tsm::Sweep sweep{blocks_of(step.triangle, step.is_lower),
                           sides(step.from),
                           sides(step.to),
                           step.copy ? sides(*step.copy) : tsm::DenseOperand{},
                           step.to.columns(),
                           call_.alpha,
                           step.is_scaled,
                           call_.is_unit,
                           step.triangle.stored.is_constant};
    enqueue.clusters(kernel,
                     ceil_div<i64>(sweep.sides, step.geometry.sides) *
                         ceil_div<i64>(sweep.blocks.rows, step.geometry.rows) * sweep.blocks.batches,
                     sweep);
  }

  void launch(Enqueue& enqueue, int kernel, const MirrorStep& step) const {
    using tsm::Mirroring;
    enqueue.allow("A", step.matrix.stored, false);
    enqueue.allow({"the copy of A", step.to.address,
                   static_cast<u64>(step.to.stride * step.to.batch * bytes_of(step.to.type)), true});
    const i64 runs = round_up<i64>(step.block_rows, Mirroring::patch_rows) / tsm::run_length *
                     round_up<i64>(step.block_rows, Mirroring::patch_columns) * step.to.batch;
    enqueue.over(kernel, runs,
                 Mirroring{blocks_of(step.matrix, step.is_lower), step.block_rows, step.to.as_output(),
                           is_hermitian(call_.routine)},
                 static_cast<tsm::u32>(runs));
  }

  const LibraryFor& library_for_;
  const RoutineCall& call_;
  Stream stream_;
  Library* library_ = nullptr;
};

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

void run_routine(const LibraryFor& library_for, const RoutineCall& call, Stream stream,
                 const std::function<void(const GemmCall&)>& note) {
  call.require_pointers();
  DiagonalKernels diagonal(library_for, call, stream);
  walk_steps(call, [&](const Step& step, u64 held) {
    const auto* const product = std::get_if<ProductStep>(&step);
    if (product == nullptr) return diagonal.load(step);
    const GemmCall part = call.product(*product, held);
    PlannedGemm(library_for(part), part).load_product();
  });
  walk_steps(call, [&](const Step& step, u64 held) {
    const auto* const product = std::get_if<ProductStep>(&step);
    if (product == nullptr) return diagonal.enqueue(step);
    const GemmCall part = call.product(*product, held);
    PlannedGemm(library_for(part), part).enqueue(stream);
    if (note) note(part);
  });
}

}  // namespace tilesmith
