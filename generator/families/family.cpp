#include "generator/families/family.hpp"

#include <fmt/core.h>

#include <cmath>

#include "generator/config/keys.hpp"
#include "generator/families/epilogue_values.hpp"
#include "generator/families/indexed.hpp"
#include "generator/families/parts.hpp"
#include "support/text.hpp"

namespace tilesmith {
namespace {

const KernelFamily& family_named(Family family) {
  switch (family) {
    case Family::wgmma: return wgmma_family();
    case Family::transposing: return transposing_family();
    case Family::bf16x6: return bf16x6_family();
    case Family::quantised: return quantised_family();
    case Family::dmma: return dmma_family();
    case Family::mx: return mx_family();
    case Family::mma: return mma_family();
    case Family::bitmap: return bitmap_family();
    case Family::thin: return thin_family();
    case Family::simt: break;
  }
  return simt_family();
}

// As the kernel reads A and B, and writes D.
ProblemType own_type(const ProblemType& given, const Parameters& chosen) {
  ProblemType type = given.as_read_by(chosen.family.value());
  type.pattern = Pattern::whole;
  type.quantises_d = type.quantises_d && family_named(*chosen.family).quantises_d(type, chosen);
  return type;
}

}  // namespace

Parameters KernelFamily::spelled_out(const ProblemType& /*type*/, const Parameters& chosen,
                                     const Target& /*target*/) const {
  return chosen;
}

bool KernelFamily::only_spills(const ProblemType& /*type*/, const Parameters& /*chosen*/,
                               const Target& /*target*/) const {
  return false;
}

bool KernelFamily::interleaves_halves(const ProblemType& /*type*/, const Parameters& /*wanted*/) const {
  return false;
}

bool KernelFamily::quantises_d(const ProblemType& /*type*/, const Parameters& /*chosen*/) const {
  return false;
}

const KernelFamily::Searches& KernelFamily::searches(bool /*is_refining*/) const {
  static const Searches none;
  return none;
}

std::span<const KernelFamily* const> all_families() {
  static const std::array all{&wgmma_family(),  &transposing_family(), &bf16x6_family(), &quantised_family(),
                              &dmma_family(),   &mx_family(),          &mma_family(),    &amd_mma_family(),
                              &bitmap_family(), &thin_family(),        &simt_family()};
  return all;
}

const KernelFamily& family_of(const Parameters& chosen, const Target& target) {
  const Family family = chosen.family.value();
  return family == Family::mma && target.is_amd() ? amd_mma_family() : family_named(family);
}

Tiling tiling_of(const ProblemType& type, const Parameters& chosen) {
  Tiling tiling = family_named(chosen.family.value()).tiling(own_type(type, chosen), chosen);
  tiling.type.epilogue = compiled_epilogue(type, chosen);
  tiling.epilogue_kernel = chosen.epilogue_kernel.value_or(EpilogueKernel::general);
  return tiling;
}

KernelPlan plan_kernel(const ProblemType& type, const Parameters& chosen, const Target& target) {
  KernelPlan plan = family_of(chosen, target).plan(own_type(type, chosen), chosen, target);
  const Tiling& tiling = plan.kernel.tiling.emplace(tiling_of(type, chosen));
  add_epilogue_values(plan.values, tiling);
  add_pattern_values(plan.values, tiling);
  return plan;
}

Family usual_family(const ProblemType& type, const Target& target) {
  if (type.indexed) return indexed_family(type, target);
  if (quantised_family().takes(type, target)) return Family::quantised;
  for (const auto& [family, name] : names(Family{})) {
    if (!is_companion(family) && family_of({family}, target).takes(type.as_read_by(family), target))
      return family;
  }
  return Family::simt;
}

std::string kernel_name(const ProblemType& given, const Parameters& chosen) {
  const ProblemType type = own_type(given, chosen);
  const ProblemType seen = chosen.family == Family::simt          ? type.elements()
                           : chosen.family == Family::transposing ? type
                                                                  : type.as_stored();
  std::string layout = chosen.family == Family::simt ? "XX" : seen.transposes();
  for (const Side side : both_sides) {
    if (type.formats.is_compressed(side))
      layout[side == Side::a ? 0 : 1] = row_of(type.formats.of(side)).letter;
  }
  std::string name = fmt::format("{}_{}_{}_{}{}{}", name_of(chosen.family.value()), type.inputs(),
                                 name_of(type.output), layout, seen.fast_sums ? "_FAST" : "",
                                 seen.grouped  ? "_GROUPED"
                                 : seen.routed ? "_ROUTED"
                                               : "");
  if (seen.indexed) name += "_INDEXED";
  if (seen.quantises_d) name += "_TOKENS";
  for (const Side side : both_sides) {
    if (seen.coding(side).codes != Codes::none) name += "_" + tag_of(seen.coding(side));
  }
  for (const Key<Parameters>& key : parameter_keys()) {
    if (key.tag.empty()) continue;
    std::string value = key.field.text(chosen);
    if (value == "auto" || value == "false" || value == key.usual) continue;
    if (key.tag == "EP")
      value = chosen.epilogue_kernel == EpilogueKernel::compiled ? "_" + type.epilogue.tag() : "_any";
    name += "_" + key.tag + (value == "true" ? "" : value);
  }
  return name;
}

// The tiling has the parameters that a launch needs, and the name has the others.
Parameters parameters_of(const Kernel& kernel) {
  const Tiling& tiling = kernel.tiling.value();
  Parameters parameters{.family = tiling.family,
                        .tile = tiling.tile,
                        .depth = tiling.depth,
                        .stages = tiling.stages,
                        .cluster = tiling.cluster,
                        .swapped = tiling.swapped};
  if (!tiling.is_general()) parameters.epilogue_kernel = tiling.epilogue_kernel;
  for (const std::string& word : split(kernel.name.substr(0, kernel.name.find("_EP_")), "_")) {
    const std::size_t tag_end = std::min(word.find_first_of("0123456789"), word.size());
    for (const Key<Parameters>& key : parameter_keys()) {
      if (key.tag.empty() || key.tag != word.substr(0, tag_end)) continue;
      key.field.parse(tag_end == word.size() ? "true" : word.substr(tag_end))(parameters);
    }
  }
  return parameters;
}

Extent legal_cluster(Extent wanted) {
  const int m = nearest_legal(wanted.m, {1, 2, 4});
  return {m, std::min(nearest_legal(wanted.n, {1, 2, 4}), 8 / m)};
}

int nearest_legal(int wanted, std::initializer_list<int> legal) {
  return *std::ranges::min_element(legal, {},
                                   [&](int value) { return std::abs(std::log(1.0 * value / wanted)); });
}

}  // namespace tilesmith
