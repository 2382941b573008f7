#pragma once

#include <memory>

#include "runtime/model/epilogues/graph.hpp"

namespace tilesmith {

// How a kernel computes an epilogue.
enum class EpilogueKernel {
  general,     // a slow loop over the fields of tsm_gemm_args; any other expression takes a second pass
  compiled,    // one expression, as straight-line code
  interpreted  // any expression that is not gated
};

constexpr Names<EpilogueKernel, 3> names(EpilogueKernel /*tag*/) {
  return {{{EpilogueKernel::general, "general"},
           {EpilogueKernel::compiled, "compiled"},
           {EpilogueKernel::interpreted, "interpreted"}}};
}

// What an epilogue costs, for each of the product's sums.
struct EpilogueWork {
  float instructions = 0;  // of arithmetic, where a special function counts as the cycles that it takes
  float steps = 0;         // of the interpreter
  float reads = 0;         // of vectors and matrices
  float read_bytes = 0;    // of matrices
  float written_bytes = 0;

  bool operator==(const EpilogueWork&) const = default;
};

// An expression, or none. It is cheap to copy. Two are equal if one kernel computes both, whatever their
// names.
class Epilogue {
 public:
  Epilogue() = default;

  // Throws BadEpilogue. Recent sources are remembered, so that calls do not parse them again.
  explicit Epilogue(const EpilogueSource& source);

  explicit operator bool() const { return lowered_ != nullptr; }
  const EpilogueGraph& graph() const { return lowered_->graph; }
  const tsm::Program& program() const { return lowered_->program; }
  EpilogueWork work() const { return lowered_ ? lowered_->work : EpilogueWork{}; }
  Gating gating() const { return lowered_ ? graph().gating : Gating::none; }
  u64 signature() const { return lowered_ ? lowered_->signature : 0; }
  std::string tag() const;  // in kernels' names

  // Of D, for a product with `m`.
  i64 rows(i64 m) const { return gating() == Gating::none ? m : m / 2; }

  bool operator==(const Epilogue& other) const { return signature() == other.signature(); }
  auto operator<=>(const Epilogue& other) const { return signature() <=> other.signature(); }

 private:
  struct Lowered {
    EpilogueGraph graph;
    tsm::Program program;
    EpilogueWork work;
    u64 signature;
  };

  std::shared_ptr<const Lowered> lowered_;
};

}  // namespace tilesmith
