#include "generator/families/sweeps.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "generator/families/parts.hpp"
#include "runtime/model/level3/sweeps.hpp"

namespace tilesmith {
namespace {

// How threads hold the right-hand sides.
struct SweepLoop {
  Part part;
  std::string layout;
  int slab_rows;
  int padding;
  int threads;
};

// As tsm/operands/staged_triangle.h lays them out.
int pivot_bytes(const SweepGeometry& geometry, DataType type) { return geometry.rows * 2 * bytes_of(type); }

SweepLoop loop_for(const SweepGeometry& geometry, DataType type, const Target& target) {
  // Hopper's f64 tensor cores are the ones that every card of a target has.
  if (geometry.kind == SweepKind::wide && target.has_wgmma) {
    return {{"HeldFragments", "tsm/mainloops/substitution_dmma.h"},
            fmt::format("FragmentLayout<{}>", name_of(type)),
            8,
            4,
            geometry.sides * (is_complex(type) ? 4 : 2)};
  }
  int lanes = geometry.kind == SweepKind::narrow ? 32 : 8;
  while (pivot_bytes(geometry, type) + lanes * (geometry.rows + 1) * bytes_of(type) > target.shared_bytes)
    lanes /= 2;
  const int sides = geometry.kind != SweepKind::wide ? 1 : type == DataType::f32 ? 4 : 2;
  return {{"HeldSides", "tsm/mainloops/substitution.h"},
          fmt::format("LaneLayout<{}, {}>", lanes, sides),
          lanes,
          1,
          geometry.sides / sides * lanes};
}

KernelPlan sweep_plan(const SweepGeometry& geometry, DataType type, const Target& target) {
  const SweepLoop loop = loop_for(geometry, type, target);
  const int whole_bytes =
      pivot_bytes(geometry, type) +
      geometry.rows * (geometry.rows + loop.slab_rows + 2 * loop.padding) / 2 * bytes_of(type);
  const Kernel kernel{helper_name(geometry.helper, {type}), loop.threads,
                      std::min(whole_bytes, target.shared_bytes)};
  const nlohmann::json values{{"name", kernel.name},       {"type", name_of(type)},
                              {"solves", geometry.solves}, {"rows", geometry.rows},
                              {"main_loop", loop.part},    {"layout", loop.layout},
                              {"threads", kernel.threads}, {"shared_bytes", kernel.shared_bytes}};
  return {kernel, "helpers/sweep.cu.j2", values.dump()};
}

}  // namespace

std::vector<KernelPlan> sweep_plans(DataType type, const Target& target) {
  std::vector<KernelPlan> plans;
  plans.reserve(all_sweeps.size());
  for (const SweepGeometry& geometry : all_sweeps) plans.push_back(sweep_plan(geometry, type, target));
  return plans;
}

}  // namespace tilesmith
