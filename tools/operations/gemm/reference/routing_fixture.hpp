#pragma once

#include "generator/config/problem.hpp"
#include "tools/operations/gemm/reference/oracle.hpp"

namespace tilesmith {

// Which expert has each column of a routed problem, and which column of B stands there.
class RoutingFixture {
 public:
  RoutingFixture() = default;
  RoutingFixture(Device& device, const Problem& problem, u64 seed);

  void add_to(tsm_gemm_args& args) const;

  // For the reference, by column. Null where the problem has none.
  const int* experts() const { return experts_.data<int>(); }
  const int* sources() const { return sources_.data<int>(); }

 private:
  Buffer ends_;
  Buffer experts_;
  Buffer sources_;
};

}  // namespace tilesmith
