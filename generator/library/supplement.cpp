#include "generator/library/supplement.hpp"

#include "generator/families/indexed.hpp"

namespace tilesmith {
namespace {

// The kernels whose tiles a new one may take.
class Models {
 public:
  Models(const Table& catalogue, const ProblemType& type, Family family) {
    for (const Solution& solution : catalogue.solutions) {
      const Kernel& kernel = catalogue.kernels[solution.kernel];
      const Tiling& tiling = kernel.tiling.value();
      if (tiling.family == family && tiling.epilogue_kernel != EpilogueKernel::interpreted &&
          (tiling.type.formats == type.formats || family == Family::quantised))
        kernels.push_back(&kernel);
    }
    prefer([&](const Tiling& tiling) { return tiling.type.routed == type.routed; });
    prefer([&](const Tiling& tiling) { return tiling.type.indexed == type.indexed; });
    prefer([&](const Tiling& tiling) { return bits_of(tiling.type.a) == bits_of(type.a); });
    prefer([&](const Tiling& tiling) { return tiling.type.grouped == type.grouped; });
    const Coding& coding = type.coding(type.formats.is_quantised(Side::a) ? Side::a : Side::b);
    prefer([&](const Tiling& tiling) { return tiling.type.coding_a == coding; });
    prefer(
        [&](const Tiling& tiling) { return bits_of(tiling.type.coding_a.codes) == bits_of(coding.codes); });
  }

  // Keeps only those that have the property, if any has.
  void prefer(const std::function<bool(const Tiling&)>& property) {
    const auto lacks = [&](const Kernel* kernel) { return !property(*kernel->tiling); };
    if (!std::ranges::all_of(kernels, lacks)) std::erase_if(kernels, lacks);
  }

  std::vector<const Kernel*> kernels;
};

Models general_models(const Table& catalogue, const ProblemType& type, Family family) {
  Models models(catalogue, type, family);
  models.prefer(&Tiling::is_general);
  models.prefer([&](const Tiling& tiling) { return tiling.multiplies(type); });
  models.prefer([&](const Tiling& tiling) { return tiling.type.transposes() == type.transposes(); });
  return models;
}

// Compiled kernels leave an epilogue its registers and its shared memory, which depends on the size of D.
Models compiled_models(const Table& catalogue, const ProblemType& type, Family family) {
  Models models(catalogue, type, family);
  if (std::ranges::all_of(models.kernels, [](const Kernel* kernel) { return kernel->tiling->is_general(); }))
    return general_models(catalogue, type, family);
  models.prefer(std::not_fn(&Tiling::is_general));
  models.prefer([&](const Tiling& tiling) { return bits_of(tiling.type.output) == bits_of(type.output); });
  return models;
}

void add_like(LibraryPlan& plan, const Kernel& model, const ProblemType& type,
              std::optional<EpilogueKernel> epilogue_kernel) {
  Parameters wanted = parameters_of(model);
  if (wanted.family == Family::quantised && !type.formats.is_quantised(Side::a)) {
    std::swap(wanted.tile->m, wanted.tile->n);
    std::swap(wanted.cluster->m, wanted.cluster->n);
  }
  wanted.epilogue_kernel = epilogue_kernel;
  wanted.raster_width = default_raster_width;
  const KernelFamily& family = family_of(wanted, plan.target());
  if (epilogue_kernel && !family.compiles_epilogue(type, wanted)) return;
  if (type.routed) wanted.cluster->n = 1;
  for (const std::optional<int> stages : {wanted.stages, std::optional<int>()}) {
    wanted.stages = stages;
    const Parameters legal = family.legalise(type, wanted, plan.target());
    if (family.broken_rule(type, legal, plan.target()) != nullptr) continue;
    plan.solutions.insert(plan.add_kernel(type, legal));
    plan.calibration.paces[kernel_name(type, legal)] = model.tiling->pace;
    return;
  }
}

}  // namespace

LibraryPlan plan_supplement(const Table& catalogue, const ProblemType& type, const Target& target) {
  LibraryPlan plan(target);
  plan.calibration.constants = catalogue.constants;
  plan.calibration.gpu = catalogue.fitted_gpu;
  ProblemType single = type;
  single.grouped = false;
  plan.add_fallbacks(single, static_cast<bool>(type.epilogue));

  const std::optional<EpilogueKernel> own =
      type.epilogue ? std::optional(EpilogueKernel::compiled) : std::nullopt;
  for (const Family companion : companion_families) {
    if (type.indexed || !family_of({companion}, target).takes(single, target)) continue;
    for (const Kernel* model : general_models(catalogue, single, companion).kernels) {
      // A second pass costs less than the usual family may.
      const bool compiles = family_of({companion}, target).compiles_epilogue(single, parameters_of(*model));
      add_like(plan, *model, single, compiles ? own : std::nullopt);
    }
  }

  const Family family = usual_family(single, target);
  if (family == Family::simt) return plan;
  single = single.as_read_by(family);
  for (const Kernel* model : general_models(catalogue, single, family).kernels)
    add_like(plan, *model, single, {});
  if (type.epilogue && (!type.indexed || has_indexed_expressions(target))) {
    for (const Kernel* model : compiled_models(catalogue, single, family).kernels)
      add_like(plan, *model, single, EpilogueKernel::compiled);
  }
  if (type.grouped) {
    for (const Kernel* model : general_models(catalogue, type, family).kernels)
      add_like(plan, *model, type, {});
  }
  return plan;
}

}  // namespace tilesmith
