// Runs a contraction's steps.
#pragma once

#include "runtime/contraction/contraction_call.hpp"
#include "runtime/gemm/grouped_gemm.hpp"

namespace tilesmith {

// The workspace that the call would like, whatever it has now. `forced` stands in for the selector's choice
// in each product that it can take.
u64 contraction_workspace_size(const LibraryFor& library_for, const ContractionCall& call,
                               std::optional<Solution> forced = std::nullopt);

// A call whose kernels are all chosen and loaded. Construction throws if it cannot be served, and writes
// nothing.
class PlannedContraction {
 public:
  PlannedContraction(LibraryFor library_for, ContractionCall call,
                     std::optional<Solution> forced = std::nullopt);

  const std::vector<contraction::Step>& steps() const { return steps_; }

  // `note` sees each product once it is enqueued.
  using Note = std::function<void(const GemmCall&)>;
  void enqueue(Stream stream, const Note& note = {}) const;

 private:
  LibraryFor library_for_;
  ContractionCall call_;
  std::optional<Solution> forced_;
  std::vector<contraction::Step> steps_;
  std::vector<tsm::Permutation> permutations_;  // of the copies among them
  Library* copying_library_ = nullptr;
};

}  // namespace tilesmith
