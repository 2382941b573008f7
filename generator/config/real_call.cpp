#include "generator/config/real_call.hpp"

#include "runtime/core/cost_model.hpp"
#include "runtime/core/realignment.hpp"

namespace tilesmith {
namespace {

constexpr int multiprocessors = 132;

GemmCall first_launch(const Problem& problem, Family family) {
  const tsm_gemm_args args = problem.arguments();
  GemmCall call(&args);
  call.workspace_bytes = largest_workspace;
  return family != Family::simt ? call.part({0, 0, 0, 0}, part_that_fits(call)) : call;
}

}  // namespace

u64 copy_bytes(const Problem& problem) {
  return problem.has_product() && suits_wgmma(problem.input)
             ? realignment_bytes(first_launch(problem, Family::wgmma))
             : 0;
}

Division real_division(const Problem& problem, const Parameters& chosen) {
  if (!problem.has_product()) return {};
  const Family family = chosen.family.value();
  const GemmCall call = first_launch(problem, family);
  const u64 taken = family != Family::simt && suits_wgmma(problem.input)
                        ? std::min(realignment_bytes(call), largest_workspace)
                        : 0;
  const Tiling tiling{.family = family,
                      .type = call.type,
                      .tile = chosen.tile.value(),
                      .depth = chosen.depth.value(),
                      .cluster = chosen.cluster.value_or(Extent{1, 1}),
                      .cluster_splits = chosen.cluster_splits.value_or(1)};
  return estimate(tiling, call.shape, chosen.solution(0), largest_workspace - taken,
                  std::min(multiprocessors, call.most_blocks))
      .division;
}

bool shares_launch(const Problem& problem, const Parameters& chosen) {
  return problem.type().grouped && chosen.family != Family::simt && copy_bytes(problem) == 0 &&
         !real_division(problem, chosen).needs_reduction();
}

}  // namespace tilesmith
