#include "generator/families/family.hpp"

#include <fmt/core.h>

#include <cmath>

#include "generator/config/keys.hpp"

namespace tilesmith {

const KernelFamily& family_of(const Parameters& chosen) {
  return chosen.family.value() == Family::wgmma ? wgmma_family() : simt_family();
}

std::string kernel_name(const ProblemType& type, const Parameters& chosen) {
  std::string layout = chosen.family == Family::simt ? "XX" : type.transposes();
  if (type.sparse != Sparsity::none) layout[type.sparse == Sparsity::a ? 0 : 1] = 'S';
  std::string name = fmt::format("{}_{}_{}_{}", name_of(chosen.family.value()), name_of(type.input),
                                 name_of(type.output), layout);
  for (const Key<Parameters>& key : parameter_keys()) {
    const std::string value = key.field.text(chosen);
    if (key.tag.empty() || value == "auto" || value == "false") continue;
    name += "_" + key.tag + (value == "true" ? "" : value);
  }
  return name;
}

int nearest_legal(int wanted, std::initializer_list<int> legal) {
  return *std::ranges::min_element(legal, {},
                                   [&](int value) { return std::abs(std::log(1.0 * value / wanted)); });
}

std::vector<KernelPlan> helper_plans(const ProblemType& type) {
  constexpr int threads = 256;
  const auto helper = [&](std::string_view name, const std::string& stem) {
    KernelPlan plan;
    plan.kernel.name = name;
    plan.kernel.threads = threads;
    plan.template_file = stem + ".cu.j2";
    plan.values = fmt::format(R"({{"name": "{}", "threads": {}, "output": "{}"}})", name, threads,
                              name_of(type.output));
    return plan;
  };
  std::vector<KernelPlan> plans{helper(reduce_kernel_name(type.output), "reduce")};
  plans.back().kernel.shared_bytes = threads * tsm::run_length * bytes_of(DataType::f32);
  if (type.input != DataType::f32) plans.push_back(helper(realign_kernel_name, "realign"));
  if (type.sparse != Sparsity::none) {
    plans.push_back(helper(compress_kernel_name, "compress24"));
    plans.push_back(helper(decompress_kernel_name, "decompress24"));
  }
  return plans;
}

}  // namespace tilesmith
