#include "tools/inspect/self_test.hpp"

#include <fmt/format.h>

#include "tools/harness/sweep.hpp"
#include "tools/operations/gemm/check/checker.hpp"

namespace tilesmith {
namespace {

Case small_case(Settings problem, Parameters candidate, const Target& target) {
  problem.insert(problem.end(), {{"Transpose", candidate.family == Family::transposing ? "NT" : "TN"},
                                 {"M", "72"},
                                 {"N", "40"},
                                 {"K", "136"}});
  candidate.tile = {64, 64};
  candidate.splits = 1;
  return default_case(from_settings<Problem>(problem), candidate, target);
}

}  // namespace

std::string compile_each_family(const Target& target) {
  std::map<std::string, KernelPlan> by_family;
  for (const Case& each :
       {small_case({{"DataType", "f16"}}, {}, target), small_case({{"DataType", "f64"}}, {}, target),
        small_case({{"DataType", "f16"}, {"Sparse", "unstructured"}}, {}, target),
        small_case({{"DataType", "f16"}, {"CodesA", "int4"}}, {}, target),
        small_case({{"DataType", "tf32"}}, {Family::transposing}, target),
        small_case({{"DataType", "f32"}}, {Family::bf16x6}, target),
        small_case({{"DataType", "f64"}}, {Family::dmma}, target),
        small_case({{"DataType", "f16"}}, {Family::thin}, target),
        small_case({{"DataType", "f16"}}, {Family::simt}, target)}) {
    by_family.try_emplace(each.family(), each.plan(target));
  }
  const csr::Suite spmv{csr::Operation::spmv, DataType::f64, 32, {256, 4}};
  by_family.try_emplace("csr", csr_kernel_plan(spmv.kernels().back()));

  std::vector<std::string> families;
  std::vector<KernelPlan> plans;
  for (const auto& [family, plan] : by_family) {
    families.push_back(family);
    plans.push_back(plan);
  }
  const Templates templates;
  const std::vector<std::string> sources = templates.render(plans);
  parallel_for(plans.size(), available_cores(), [&](std::size_t i) {
    compile(plans[i].kernel.name, templates.source_for(target, sources[i]), target);
  });
  return fmt::format("one each of {} for {}", fmt::join(families, ", "), target.name);
}

std::string run_one_kernel(const DeviceInfo& gpu) {
  const Target target = target_for_gpu(gpu.target);
  const Case each = small_case({{"DataType", "f16"}}, {}, target);
  LibraryPlan plan(target);
  plan.add_kernel(each);
  const Sweep sweep(gemm_name, plan, Templates(), target,
                    {.devices = {gpu}, .compile_jobs = available_cores(), .shows_progress = false});
  const Outcome outcome =
      sweep.new_worker()->run(sweep.job_for(settings_of(each.problem), settings_of(each.parameters)));
  if (outcome.status != Status::passed) throw std::runtime_error(outcome.message);
  return each.kernel() + " gave the right answer";
}

}  // namespace tilesmith
