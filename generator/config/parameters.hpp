#pragma once

#include "runtime/model/work_plan.hpp"

namespace tilesmith {

constexpr int most_local_splits = 64;

// The others come in steps of 8.
constexpr bool is_thin_tile(Extent tile) { return tile.m == tsm::run_length && tile.n <= 8; }

// What only AMD's `mma` kernels have. amd_keys() says what each field means.
struct AmdParameters {
  std::optional<int> moved_operands;
  std::optional<int> instruction_side;
  std::optional<int> instruction_k;
  std::optional<int> read_width;
  std::optional<int> direct_operands;
  std::optional<int> load_width_a;
  std::optional<int> load_width_b;
  std::optional<Extent> waves;
  std::optional<int> vector_width_a;
  std::optional<int> vector_width_b;
  std::optional<int> loads_ahead;
  std::optional<int> reads_ahead;
  std::optional<int> chiplets;
  std::optional<int> has_one_stage;

  auto operator<=>(const AmdParameters&) const = default;
};

// How a product is computed. parameter_keys() says what each field means; an empty one is left to tilesmith.
struct Parameters {
  std::optional<Family> family;
  std::optional<Extent> tile;
  std::optional<int> depth;
  std::optional<int> stages;
  std::optional<Extent> cluster;
  std::optional<bool> swapped;
  std::optional<int> splits;
  std::optional<int> raster_width;
  std::optional<bool> ping_pong;
  std::optional<int> cluster_splits;
  std::optional<bool> stream_k;
  std::optional<bool> dependent_launch;
  std::optional<bool> cache_hints;
  std::optional<int> local_splits;
  std::optional<int> prefetch_mib;
  AmdParameters amd;
  std::optional<EpilogueKernel> epilogue_kernel;

  bool is_general() const {
    return epilogue_kernel.value_or(EpilogueKernel::general) == EpilogueKernel::general;
  }

  Solution solution(int kernel) const {
    return {kernel,
            splits.value_or(0),
            raster_width.value_or(1),
            stream_k.value_or(false),
            dependent_launch.value_or(true),
            cache_hints.value_or(true),
            prefetch_mib.value_or(-1)};
  }

  auto operator<=>(const Parameters&) const = default;
};

inline Epilogue compiled_epilogue(const ProblemType& type, const Parameters& chosen) {
  return chosen.epilogue_kernel == EpilogueKernel::compiled ? type.epilogue : Epilogue();
}

// A whole set of them, and what the runtime makes of them for one problem on one device.
struct ParametersInEffect : Parameters {
  Division division;
  bool shares_launch;  // with the rest of the problem's group
};

}  // namespace tilesmith
