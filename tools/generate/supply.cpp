#include "tools/generate/supply.hpp"

#include "generator/library/supplement.hpp"
#include "tools/common/console.hpp"
#include "tools/generate/building.hpp"
#include "tools/interface/all_results.hpp"
#include "tools/interface/workload.hpp"

namespace tilesmith {
namespace {

std::string bundle_of_sources(const LibraryPlan& plan) {
  return bundle_of(joined({build_library(plan, Templates(), plan.target(), {.sources_only = true})}));
}

// The tuned library, with the fallbacks and helpers of all the types that it lacks.
std::string catalogue_for(const Target& target) {
  const Workload workload = load_workload({installed_data() / "configs/library"}, target);
  const Results results =
      read_all_results({workload.config.result_files.begin(), workload.config.result_files.end()});
  TunedLibrary library(target);
  for (const auto& [operation, grid] : workload.grids) library.add(*operation, results, grid.cases);
  using enum OperandFormat;
  std::vector<OperandFormats> pairs{{quantised, dense}, {dense, quantised}, {quantised, quantised}};
  for (const Sparsity& sparsity : sparsities()) pairs.push_back(sparsity.formats);
  for (const OperandFormats& formats : pairs) {
    for (const DataType input : all_types) {
      for (const DataType output : output_types(input)) {
        for (const DataType other : {input, partner_of(input)}) {
          const ProblemType type{input, other, output, false, false, formats};
          if (type.objection().empty()) library.plan().add_fallbacks(type, false);
        }
      }
    }
  }
  return bundle_of_sources(library.plan());
}

CompiledCode code_of(const SupplyOptions& options, const Target& target) {
  return compile(options.subject, Templates().with_headers(target, read_file(options.input)), target);
}

std::string supplied(const SupplyOptions& options, const Target& target) {
  if (options.part == "catalogue") return catalogue_for(target);
  if (options.part == "code") return code_of(options, target).code;
  if (options.part == "portable") return code_of(options, target).portable;
  return bundle_of_sources(
      plan_supplement(read_table(options.input), parse_problem_type(options.subject), target));
}

}  // namespace

int supply(const SupplyOptions& options) {
  if (!options.python.empty()) setenv("TILESMITH_PYTHON", options.python.c_str(), 0);
  write_file(options.output, supplied(options, find_target(options.target)));
  return exit_success;
}

}  // namespace tilesmith
