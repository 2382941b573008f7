#include "generator/library/migration.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

namespace tilesmith {
namespace {

void rename_key(nlohmann::json& object, const char* from, const char* to) {
  if (!object.contains(from)) return;
  object[to] = object[from];
  object.erase(from);
}

// It had one input type and one sparse operand, each with a flag.
void upgrade_type_of_version_1(nlohmann::json& type) {
  const std::optional<DataType> a = from_name<DataType>(type.at("input").get<std::string>());
  type["input_b"] = a && type.at("mixed") ? nlohmann::json(name_of(partner_of(*a))) : type.at("input");
  if (type.at("packed")) type["sparse"] = OperandFormats{OperandFormat::packed}.sparsity().name;
}

void upgrade_from_version_1(nlohmann::json& table) {
  for (const char* list : {"kernels", "winners"}) {
    for (nlohmann::json& entry : table.at(list)) {
      if (entry.contains("type")) upgrade_type_of_version_1(entry.at("type"));
    }
  }
  for (const char* list : {"solutions", "winners"}) {
    for (nlohmann::json& solution : table.at(list)) rename_key(solution, "band", "raster_width");
  }
  for (nlohmann::json& kernel : table.at("kernels")) {
    auto& name = kernel.at("name").get_ref<std::string&>();
    if (kernel.contains("family"))
      kernel.update({{"epilogue_kernel", name_of(EpilogueKernel::general)}, {"has_finishers", false}});
    boost::replace_first(name, "csr_deal_", "csr_bin_rows_");
    boost::replace_first(name, "csr_survey_", "csr_bound_rows_");
  }
  nlohmann::json& model = table.at("model");
  rename_key(model, "slice_cycles", "k_block_cycles");
  rename_key(model, "crowding_slowdown", "contention_slowdown");
  rename_key(model, "crowded_reduction_microseconds", "blocked_reduction_microseconds");
  for (const auto& [name, member] : cost_constant_names) model.emplace(name, CostConstants{}.*member);
}

int add_gemm_kernel(LibraryPlan& plan, const Kernel& kernel, const Target& target) {
  const ProblemType& type = kernel.tiling->type;
  if (!type.objection().empty()) throw std::invalid_argument("no kernel takes " + type.objection());
  const Parameters stored = parameters_of(kernel);
  const KernelFamily& family = family_of(stored, target);
  Parameters legal = family.legalise(type, stored, target);
  // A kernel that no longer fits the registers is slower for it, but calls that name it go on working.
  Parameters kept = legal;
  kept.local_splits = stored.local_splits;
  const bool spills = family.only_spills(type, kept, target);
  if (spills) legal = kept;
  if (kernel_name(type, legal) != kernel.name)
    throw std::invalid_argument("the nearest legal kernel is " + kernel_name(type, legal));
  if (const Rule* rule = spills ? nullptr : family.broken_rule(type, legal, target))
    throw std::invalid_argument(fmt::format("the rule {} rejects it ({})", rule->name, rule->reason));
  plan.calibration.paces[kernel.name] = kernel.tiling->pace;
  return plan.add_kernel(type, legal).kernel;
}

// Each by the kernel that belongs to it alone.
std::map<std::string, csr::Suite> every_suite() {
  std::map<std::string, csr::Suite> suites;
  for (const auto& operation : names(csr::Operation{})) {
    for (const DataType type : {DataType::f32, DataType::f64}) {
      for (const int index_bits : {32, 64}) {
        for (const int threads : csr::block_sizes) {
          for (const int items : csr::item_counts) {
            const csr::Suite suite{operation.first, type, index_bits, {threads, items}};
            suites.emplace(suite.kernels().back().name(), suite);
          }
        }
      }
    }
  }
  return suites;
}

[[noreturn]] void fail_to_rebuild(const Kernel& kernel, const Target& target, std::string_view cause) {
  throw std::invalid_argument(
      fmt::format("the kernel {} cannot be built for {}: {}", kernel.name, target.name, cause));
}

}  // namespace

void upgrade_table(nlohmann::json& table) {
  if (table.at("version") == 1 && !table.contains("targets")) upgrade_from_version_1(table);
}

LibraryPlan plan_to_rebuild(const Table& table, const Target& target) {
  static const std::map<std::string, csr::Suite> suites = every_suite();
  LibraryPlan plan(target);
  plan.calibration.constants = table.constants;
  plan.calibration.gpu = table.fitted_gpu;
  std::map<int, int> new_index;
  for (int index = 0; index < std::ssize(table.kernels); ++index) {
    const Kernel& kernel = table.kernels[index];
    try {
      if (kernel.tiling) new_index[index] = add_gemm_kernel(plan, kernel, target);
    } catch (const std::exception& error) {
      fail_to_rebuild(kernel, target, error.what());
    }
    if (suites.contains(kernel.name)) plan.add_kernels(suites.at(kernel.name));
  }
  for (const Kernel& kernel : table.kernels) {
    if (!plan.has_kernel(kernel.name)) fail_to_rebuild(kernel, target, "none of the table's types has it");
  }

  const auto renumbered = [&](Solution solution) {
    solution.kernel = new_index.at(solution.kernel);
    return solution;
  };
  for (const Solution& solution : table.solutions) plan.solutions.insert(renumbered(solution));
  for (const auto& [type, shape, solution, gpu] : table.tuned)
    plan.tuned.push_back({type, shape, renumbered(solution), gpu});
  plan.epilogues = table.epilogues;
  plan.tuned_matrices = table.tuned_matrices;
  return plan;
}

}  // namespace tilesmith
