// Runs a routine's steps.
#pragma once

#include "runtime/gemm/grouped_gemm.hpp"
#include "runtime/level3/routine_call.hpp"

namespace tilesmith {

// The workspace that the call would like, whatever it has now.
u64 routine_workspace_size(const LibraryFor& library_for, RoutineCall call);

// A call whose kernels are all chosen and loaded. Construction throws if it cannot be served, and writes
// nothing.
class PlannedRoutine {
 public:
  PlannedRoutine(LibraryFor library_for, const RoutineCall& call);

  // `note` sees each product once it is enqueued.
  using Note = std::function<void(const GemmCall&)>;
  void enqueue(Stream stream, const Note& note = {}) const;

 private:
  int diagonal_kernel(const Step& step) const;
  void launch(Enqueue& enqueue, int kernel, const SweepStep& step) const;
  void launch(Enqueue& enqueue, int kernel, const MirrorStep& step) const;

  LibraryFor library_for_;
  RoutineCall call_;
  Library* diagonal_library_ = nullptr;  // null unless a step needs its kernels
};

}  // namespace tilesmith
