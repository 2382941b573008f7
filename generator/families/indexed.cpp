#include "generator/families/indexed.hpp"

namespace tilesmith {

Family indexed_family(const ProblemType& type, const Target& target) {
  if (!target.runs_warp_specialised()) return Family::simt;
  return is_float16(type.a) ? Family::wgmma : Family::dmma;
}

Parameters as_indexed(const ProblemType& type, Parameters wanted) {
  const int rows = wanted.tile->m;
  const int least = is_float16(type.a) ? 128 : 64;
  wanted.tile->m =
      wanted.ping_pong == true ? nearest_legal(rows, {least, 128}) : nearest_legal(rows, {least, 2 * least});
  if (wanted.tile->m == least) wanted.ping_pong = true;
  // Complex sums leave no registers for a second tile.
  if (is_complex(type.a)) std::tie(wanted.tile->m, wanted.ping_pong) = std::pair(2 * least, false);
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
