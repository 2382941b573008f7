#include "generator/families/indexed.hpp"

namespace tilesmith {

Family indexed_family(const ProblemType& type, const Target& target) {
  if (target.runs_warp_specialised()) return is_low_precision(type.a) ? Family::wgmma : Family::dmma;
  return family_of({Family::mma}, target).takes(type, target) ? Family::mma : Family::simt;
}

bool has_indexed_kernels(const Problem& problem, const Target& target) {
  return indexed_family(problem.type(), target) != Family::simt &&
         (problem.epilogue.empty() || has_indexed_expressions(target));
}

ContractionProblem on_target(const ContractionProblem& problem, const Target& target) {
  if (target.runs_warp_specialised()) return problem;
  const bool is_wanted = problem.indexed == true || suit_mma(problem.steps());
  return is_wanted && has_indexed_kernels(problem.products().front(), target) ? problem
                                                                              : problem.on_plain_routes();
}

Parameters as_indexed_by_threads(const ProblemType& type, Parameters wanted) {
  wanted.tile = {nearest_legal(wanted.tile->m, {64, 128}), nearest_legal(wanted.tile->n, {16, 32, 64, 128})};
  // Each line of a stage costs a register.
  if (wanted.tile->area() == 128 * 128 && is_low_precision(type.a))
    wanted.depth = std::min(wanted.depth.value(), 64 / bytes_of(type.a));
  wanted.local_splits.reset();
  wanted.amd = {};
  return wanted;
}

Parameters as_indexed(const ProblemType& type, Parameters wanted) {
  const int rows = wanted.tile->m;
  const int least = is_low_precision(type.a) ? 128 : 64;
  wanted.tile->m =
      wanted.ping_pong == true ? nearest_legal(rows, {least, 128}) : nearest_legal(rows, {least, 2 * least});
  if (wanted.tile->m == least) wanted.ping_pong = true;
  // Complex sums leave no registers for a second tile.
  if (is_complex(type.a)) std::tie(wanted.tile->m, wanted.ping_pong) = std::pair(2 * least, false);
  if (type.is_promoted() || is_integer(type.a)) wanted.tile->n = std::min(wanted.tile->n, 64);
  wanted.cluster = {1, 1};
  wanted.cluster_splits.reset();
  wanted.swapped = false;
  return wanted;
}

EpilogueKernel indexed_epilogue_kernel(const ProblemType& type, const Parameters& wanted) {
  return wanted.epilogue_kernel == EpilogueKernel::interpreted && type.epilogue.gating() == Gating::none
             ? EpilogueKernel::interpreted
             : EpilogueKernel::compiled;
}

int ScatterStaging::chunk() const {
  constexpr int roomy_bytes = 16 << 10;
  int columns = std::clamp(std::min(roomy_bytes / (team.m * bytes_of(sum)), tsm::wave_size) / parts, 8, 32);
  while (team.n / parts % columns != 0) columns -= 8;
  return columns;
}

}  // namespace tilesmith
