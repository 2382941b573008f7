#include "generator/families/helpers.hpp"

#include <fmt/core.h>

#include "generator/families/epilogue_values.hpp"
#include "generator/families/sweeps.hpp"
#include "runtime/model/helpers.hpp"
#include "tsm/permutation.h"

namespace tilesmith {
namespace {

KernelPlan helper_plan(Helper helper, const ProblemType& type) {
  KernelPlan plan;
  plan.kernel.name = helper_name(helper, type);
  plan.kernel.threads = helper == Helper::clear ? 32 : 256;
  const bool interprets = helper == Helper::interpret || helper == Helper::interpret_indexed;
  const bool scatters = helper == Helper::scatter || helper == Helper::interpret_indexed;
  const bool finishes = helper == Helper::reduce || interprets || scatters;
  if (finishes) plan.kernel.shared_bytes = plan.kernel.threads * tsm::run_length * bytes_of(type.sum());
  if (helper == Helper::sum_rows) plan.kernel.shared_bytes = plan.kernel.threads * bytes_of(DataType::f64);
  if (helper == Helper::compress24) {
    using namespace tsm::sparse24;
    const Layout layout{bytes_of(type.a)};
    plan.kernel.shared_bytes = static_cast<int>(
        (layout.band_values(stored({k_multiple})) + layout.band_metadata({k_multiple})).value);
    if (layout.value_bytes <= 2) plan.kernel.shared_bytes += band_rows * k_multiple * layout.value_bytes;
  }
  if (helper == Helper::pack || helper == Helper::inspect_packed) plan.kernel.threads = tsm::bitmap::strands;
  if (helper == Helper::pack) {
    using namespace tsm::bitmap;
    plan.kernel.shared_bytes = packet_side * (packet_side + 8) * 2 + 2 * strands * 4;
  }
  if (helper == Helper::sort_choices)
    plan.kernel.shared_bytes = 4 * (2 * tsm::most_experts + 2 * plan.kernel.threads);
  if (helper == Helper::permute)
    std::tie(plan.kernel.threads, plan.kernel.shared_bytes) =
        std::pair(tsm::Permutation::threads, tsm::Permutation::shared_bytes);
  const bool expands = helper == Helper::decompress24 || helper == Helper::unpack;
  plan.template_file = "helpers/" +
                       (expands    ? "expand"
                        : finishes ? "reduce"
                                   : name_of(helper == Helper::convert ? Helper::realign : helper)) +
                       ".cu.j2";
  plan.values = fmt::format(
      R"({{"name": "{}", "threads": {}, "input": "{}", "sum": "{}", "output": "{}", "bits": "{}", "encoding": "{}", "converts": {}, "operand": "{}", "takes_triangles": {}}})",
      plan.kernel.name, plan.kernel.threads, name_of(type.a), name_of(type.sum()), name_of(type.output),
      type.a == DataType::c64 ? "c64" : fmt::format("u{}", bits_of(type.a)),
      is_integer(type.a) ? "integer"
      : is_fnuz(type.a)  ? "fnuz"
                         : "floating",
      helper == Helper::convert, helper == Helper::unpack ? "BitmapOperand" : "Sparse24Operand",
      helper == Helper::reduce && !is_integer(type.sum()) && bits_of(type.output) >= 16);
  Tiling finishing;
  finishing.type.indexed = scatters;
  const bool is_second_pass = helper == Helper::interpret_whole;
  finishing.epilogue_kernel =
      interprets || is_second_pass ? EpilogueKernel::interpreted : EpilogueKernel::general;
  if (finishes || is_second_pass) add_epilogue_values(plan.values, finishing);
  return plan;
}

}  // namespace

std::vector<KernelPlan> helper_plans(const ProblemType& type, const Tiling& tiling, const Target& target) {
  std::vector<KernelPlan> plans;
  for (const Helper helper : {Helper::reduce, Helper::clear, Helper::sum_rows})
    plans.push_back(helper_plan(helper, type));
  for (const Helper helper : {Helper::interpret, Helper::interpret_whole}) {
    if (!is_complex(type.output)) plans.push_back(helper_plan(helper, type));
  }
  if (type.indexed) plans.push_back(helper_plan(Helper::scatter, type));
  if (type.indexed && !tiling.is_general()) plans.push_back(helper_plan(Helper::interpret_indexed, type));
  if (is_narrow_float(type.a)) plans.push_back(helper_plan(Helper::convert, type));
  if (is_low_precision(type.a) || tiling.needs_alignment() || type.routed)
    plans.push_back(helper_plan(Helper::realign, type));
  // Every library of the type has its simt kernel, and so serves level 3 and contractions.
  if (tiling.family == Family::simt && tiling.type.admits(Pattern::rising_a)) {
    plans.push_back(helper_plan(Helper::mirror, type));
    std::ranges::move(sweep_plans(type.a, target), std::back_inserter(plans));
  }
  if (tiling.family == Family::simt && type.formats.are_dense())
    plans.push_back(helper_plan(Helper::permute, {}));
  if (type.routed) {
    for (const Helper helper : {Helper::gather_rows, Helper::sort_choices, Helper::mix_experts})
      plans.push_back(helper_plan(helper, {}));
  }
  for (const Side side : both_sides) {
    for (const Helper helper : converters_of(type.formats.of(side)))
      plans.push_back(helper_plan(helper, {type.element(side)}));
  }
  if (type.quantises_d) {
    for (const Helper helper : converters_of(OperandFormat::quantised))
      plans.push_back(helper_plan(helper, {}));
  }
  return plans;
}

}  // namespace tilesmith
