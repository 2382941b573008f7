#include "generator/families/sweeps.hpp"

#include <nlohmann/json.hpp>

#include "runtime/model/level3/sweeps.hpp"

namespace tilesmith {
namespace {

// As tsm/operands/staged_triangle.h lays it out.
KernelPlan sweep_plan(const SweepGeometry& geometry, DataType type, const Target& target) {
  const int size = bytes_of(type);
  const int pivot_bytes = geometry.rows * 2 * size;
  int lanes = geometry.lanes;
  while (pivot_bytes + lanes * (geometry.rows + 1) * size > target.shared_bytes) lanes /= 2;
  const int whole_bytes = pivot_bytes + geometry.rows * (geometry.rows + lanes + 2) / 2 * size;
  const int lane_sides = std::clamp(geometry.lane_bytes / size, 1, 2);

  KernelPlan plan;
  plan.kernel.name = helper_name(geometry.helper, {type});
  plan.kernel.threads = geometry.sides / lane_sides * lanes;
  plan.kernel.shared_bytes = std::min(whole_bytes, target.shared_bytes);
  plan.template_file = "helpers/sweep.cu.j2";
  plan.values = nlohmann::json{{"name", plan.kernel.name},
                               {"type", name_of(type)},
                               {"solves", geometry.solves},
                               {"rows", geometry.rows},
                               {"lanes", lanes},
                               {"sides", lane_sides},
                               {"threads", plan.kernel.threads},
                               {"shared_bytes", plan.kernel.shared_bytes}}
                    .dump();
  return plan;
}

}  // namespace

std::vector<KernelPlan> sweep_plans(DataType type, const Target& target) {
  std::vector<KernelPlan> plans;
  plans.reserve(all_sweeps.size());
  for (const SweepGeometry& geometry : all_sweeps) plans.push_back(sweep_plan(geometry, type, target));
  return plans;
}

}  // namespace tilesmith
