#pragma once

#include <tilesmith/level3.h>

#include "runtime/gemm/gemm_call.hpp"
#include "runtime/model/level3/steps.hpp"

namespace tilesmith {

// tsm_level3_args, checked. Construction throws as GemmCall's does.
struct RoutineCall : RoutineRequest {
  explicit RoutineCall(const tsm_level3_args* given);

  // Queries may leave matrices null, or let them overlap; a launch may not.
  void require_pointers() const;

  // With the workspace behind the `held` bytes.
  GemmCall product(const ProductStep& step, u64 held) const;

  // An empty product of its types, whose library has the kernels for a diagonal.
  GemmCall typical_product() const;

  tsm::Factor alpha;
  tsm::Factor beta;
  int most_blocks = std::numeric_limits<int>::max();

 private:
  void read_matrices(const tsm_level3_args& args);
  void read_factors(const tsm_level3_args& args);
  tsm::Factor value_of(Coefficient coefficient) const;
};

}  // namespace tilesmith
