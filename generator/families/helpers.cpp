#include "generator/families/helpers.hpp"

#include <fmt/core.h>

#include "generator/families/epilogue_values.hpp"
#include "generator/families/sweeps.hpp"
#include "runtime/model/helpers.hpp"
#include "tsm/permutation.h"

namespace tilesmith {
namespace {

// How a helper is built and launched.
struct Form {
  std::string template_name;
  int shared_bytes = 0;
  int threads = 256;
  std::optional<EpilogueKernel> epilogue_kernel;  // if it finishes D
  bool is_indexed = false;
};

int compression_bytes(DataType type) {
  using namespace tsm::sparse24;
  const Layout layout{bytes_of(type)};
  const int compressed =
      static_cast<int>((layout.band_values(stored({k_multiple})) + layout.band_metadata({k_multiple})).value);
  return compressed + (layout.value_bytes <= 2 ? band_rows * k_multiple * layout.value_bytes : 0);
}

Form form_of(Helper helper, const ProblemType& type) {
  using tsm::bitmap::packet_side, tsm::bitmap::strands;
  const int threads = Form{}.threads;
  const std::string own = name_of(helper);
  const auto reduction = [&](EpilogueKernel kernel, bool is_indexed) {
    return Form{"reduce", threads * tsm::run_length * bytes_of(type.sum()), threads, kernel, is_indexed};
  };
  switch (helper) {
    case Helper::reduce: return reduction(EpilogueKernel::general, false);
    case Helper::interpret: return reduction(EpilogueKernel::interpreted, false);
    case Helper::scatter: return reduction(EpilogueKernel::general, true);
    case Helper::interpret_indexed: return reduction(EpilogueKernel::interpreted, true);
    case Helper::interpret_wide: return {own, 0, threads, EpilogueKernel::interpreted};
    case Helper::clear: return {own, 0, 32};
    case Helper::convert: return {"realign"};
    case Helper::sum_rows: return {own, threads * bytes_of(DataType::f64)};
    case Helper::compress24: return {own, compression_bytes(type.a)};
    case Helper::decompress24:
    case Helper::unpack: return {"expand"};
    case Helper::pack: return {own, packet_side * (packet_side + 8) * 2 + 2 * strands * 4, strands};
    case Helper::inspect_packed: return {own, 0, strands};
    case Helper::sort_choices: return {own, 4 * (2 * tsm::most_experts + 2 * threads)};
    case Helper::permute: return {own, tsm::Permutation::shared_bytes, tsm::Permutation::threads};
    default: return {own};
  }
}

KernelPlan helper_plan(Helper helper, const ProblemType& type) {
  const Form form = form_of(helper, type);
  KernelPlan plan{{helper_name(helper, type), form.threads, form.shared_bytes},
                  "helpers/" + form.template_name + ".cu.j2"};
  plan.values = fmt::format(
      R"({{"name": "{}", "threads": {}, "input": "{}", "sum": "{}", "output": "{}", "bits": "{}", "encoding": "{}", "converts": {}, "operand": "{}", "takes_triangles": {}}})",
      plan.kernel.name, plan.kernel.threads, name_of(type.a), name_of(type.sum()), name_of(type.output),
      type.a == DataType::c64 ? "c64" : fmt::format("u{}", bits_of(type.a)),
      is_integer(type.a) ? "integer"
      : is_fnuz(type.a)  ? "fnuz"
                         : "floating",
      helper == Helper::convert, helper == Helper::unpack ? "BitmapOperand" : "Sparse24Operand",
      helper == Helper::reduce && !is_integer(type.sum()) && bits_of(type.output) >= 16);
  if (form.epilogue_kernel) {
    Tiling finishing;
    finishing.type.indexed = form.is_indexed;
    finishing.epilogue_kernel = *form.epilogue_kernel;
    add_epilogue_values(plan.values, finishing);
  }
  return plan;
}

}  // namespace

std::vector<KernelPlan> helper_plans(const ProblemType& type, const Tiling& tiling, const Target& target) {
  std::vector<KernelPlan> plans;
  for (const Helper helper : {Helper::reduce, Helper::clear, Helper::sum_rows})
    plans.push_back(helper_plan(helper, type));
  for (const Helper helper : {Helper::interpret, Helper::interpret_wide}) {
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
