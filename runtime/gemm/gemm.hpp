#pragma once

#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {

// A call with its kernel chosen. Construction throws if the library cannot serve it, and writes nothing.
class PlannedGemm {
 public:
  // `forced` stands in for the selector's choice, for sweeps and tuning. The call must outlive this.
  PlannedGemm(Library& library, const GemmCall& given, std::optional<Solution> forced = std::nullopt);

  const Choice& choice() const { return choice_; }
  const GemmCall& call() const { return call_; }  // as its kernel reads it

  // The kernel that does the call's work; empty if there is none to do.
  const std::string& kernel_name() const;
  u64 workspace_size() const;

  // So that nothing fails once something is written, these come first. One checks compressed operands and
  // loads the kernels of amax and the bias gradient; the other loads those of enqueue().
  void prepare(Stream stream) const;
  void load_product() const;

  // Then this, for every call that shares the amax; then the other.
  void clear_amax(Stream stream) const;
  void enqueue(Stream stream) const;
  void finish(Stream stream) const;  // last: what reads D once more

 private:
  bool quantises_afterwards() const;
  void sum_bias_gradient(Stream stream) const;
  bool needs_copies() const { return library_.selector().tiling_of(choice_.solution).needs_copies(call_); }
  void load(Helper helper) const { library_.loaded(library_.helper(helper, call_.type)); }
  void multiply(const GemmCall& part, const Choice& choice, Stream stream) const;

  Library& library_;
  std::unique_ptr<const GemmCall> as_read_;  // the call, if it decodes an operand or is given indices
  const GemmCall& call_;
  Shape part_;  // of D, that one launch computes
  Choice choice_;
};

void gemm(Library& library, const GemmCall& call, Stream stream,
          std::optional<Solution> forced = std::nullopt);

// The workspace that the call would like, whatever it has now.
u64 gemm_workspace_size(Library& library, GemmCall call, std::optional<Solution> forced = std::nullopt);

}  // namespace tilesmith
