#include "generator/families/cases.hpp"

#include <fmt/format.h>

#include "generator/config/grid.hpp"
#include "generator/families/fitting.hpp"
#include "generator/families/indexed.hpp"
#include "runtime/model/costs/cost_model.hpp"
#include "runtime/model/realignment.hpp"
#include "support/files.hpp"

namespace tilesmith {
namespace {

enum class Search { defaults, all };

constexpr Rule input_type{"input-type", "on this target, that family does not take the type"};
constexpr Rule alignment{"alignment", "A or B needs a copy, and no fair part of it fits the workspace"};
constexpr Rule as_stored{"as-stored",
                         "`thin` cannot convert A or B, and takes tf32 and 8-bit types only as TN"};
constexpr Rule in_place{"in-place",
                        "`transposing` needs A and B aligned to 16 bytes, and cannot convert them"};
constexpr Rule one_division{"one-division", "StreamK and a GlobalSplitU above 1 exclude each other"};
constexpr Rule routed_tiles{"routed-tiles", "a routed product takes no StreamK, and no cluster along N"};
constexpr Rule pattern_tiles{"pattern-tiles",
                             "a triangle needs square tiles, and a staircase ones that divide 128. Neither "
                             "takes `thin`, ClusterSplitU or the interpreter"};
constexpr Rule diagonal_room{"diagonal-room",
                             "the triangle's tiles on the diagonal do not fit the workspace"};
constexpr Rule indexed_family_rule{
    "indexed-family",
    "indexed kernels are `wgmma` and `dmma` on Hopper, and elsewhere `mma`, which on AMD takes no Epilogue"};
constexpr Rule multiprocessor_cap{"multiprocessor-cap", "a cluster has more blocks than MaxMultiprocessors"};

// What keeps a family from the problem, whatever the other parameters.
const Rule* broken_family_rule(const Problem& problem, Family family, const Target& target) {
  if (problem.indexed)
    return family == usual_family(problem.type(), target) && has_indexed_kernels(problem, target)
               ? nullptr
               : &indexed_family_rule;
  if (family == Family::simt) return nullptr;
  if (family == usual_family(problem.type(), target))
    return problem.copy_bytes(family) > largest_workspace ? &alignment : nullptr;
  if (!is_companion(family) || !family_of({family}, target).takes(problem.type(), target)) return &input_type;
  const GemmRequest request = problem.request();
  if (family == Family::thin) return request.is_as_stored() ? nullptr : &as_stored;
  if (family == Family::transposing) return request.suits_tma() ? nullptr : &in_place;
  return realignment_bytes(request) > largest_workspace ? &alignment : nullptr;
}

const Rule* broken_launch_rule(const Problem& problem, const Parameters& chosen) {
  if (chosen.stream_k && chosen.splits > 1) return &one_division;
  if (problem.is_routed() && (chosen.stream_k || chosen.cluster.value_or(Extent{1, 1}).n > 1))
    return &routed_tiles;
  const int blocks = chosen.cluster.value_or(Extent{1, 1}).area() * chosen.cluster_splits.value_or(1);
  return problem.max_multiprocessors != 0 && blocks > problem.max_multiprocessors ? &multiprocessor_cap
                                                                                  : nullptr;
}

const Rule* broken_pattern_rule(const Problem& problem, const Tiling& tiling) {
  if (!tiling.takes(problem.pattern)) return &pattern_tiles;
  if (!tsm::is_triangle(problem.pattern) || !problem.has_product()) return nullptr;
  const WorkPlan plan(tiling, problem.shape, problem.pattern);
  return plan.workspace_bytes(plan.whole_diagonal()) > largest_workspace ? &diagonal_room : nullptr;
}

// Nothing stands for the general one, but for a problem whose own epilogue is compiled unless it says
// otherwise.
std::optional<EpilogueKernel> legal_epilogue_kernel(const Problem& problem, const ProblemType& type,
                                                    const Parameters& wanted, const KernelFamily& family) {
  const bool is_custom = !problem.epilogue.empty();
  if (type.indexed) return is_custom ? std::optional(indexed_epilogue_kernel(type, wanted)) : std::nullopt;
  const EpilogueKernel kernel = wanted.epilogue_kernel.value_or(
      is_custom || type.quantises_d ? EpilogueKernel::compiled : EpilogueKernel::general);
  const bool has_banded_halves = type.epilogue.gating() == Gating::halves &&
                                 type.formats.is_compressed(Side::a) && wanted.family != Family::simt;
  const bool is_possible = kernel == EpilogueKernel::compiled
                               ? family.compiles_epilogue(type, wanted) &&
                                     (problem.shape.m % (2 * tsm::band_rows) == 0 || !has_banded_halves)
                               : kernel == EpilogueKernel::interpreted &&
                                     interprets(wanted.family.value(), type, type.epilogue.gating());
  if (is_possible && type.epilogue && (!type.grouped || wanted.family == Family::simt)) return kernel;
  return is_custom || type.quantises_d ? std::optional(EpilogueKernel::general) : std::nullopt;
}

// One spelling for each candidate: usual values are left out.
Parameters canonical(Parameters parameters, const Target& target) {
  if (parameters.ping_pong == false) parameters.ping_pong.reset();
  if (parameters.cluster_splits == 1) parameters.cluster_splits.reset();
  if (parameters.local_splits == 1 || parameters.family == Family::simt) parameters.local_splits.reset();
  const Family family = parameters.family.value();
  if (!is_multistage(family) || !target.is_amd()) parameters.amd = {};
  if (parameters.amd.moved_operands == 0) parameters.amd.moved_operands.reset();
  if (parameters.stream_k == false) parameters.stream_k.reset();
  if (parameters.dependent_launch == true) parameters.dependent_launch.reset();
  if (parameters.cache_hints == true) parameters.cache_hints.reset();
  if (is_multistage(family) || family == Family::simt) parameters.prefetch_mib.reset();
  if (parameters.stream_k && !parameters.splits) parameters.splits = 1;
  return parameters;
}

// The searched depths are those of 16-bit types on Hopper, whose shared memory is over twice most others'.
int scaled_depth(int depth, DataType input, const Target& target) {
  return depth * (target.has_wgmma ? 16 : 8) / bits_of(input);
}

const std::vector<std::string>& searched_values(const Key<Parameters>& key, const KernelFamily& family,
                                                bool is_refining = false) {
  const KernelFamily::Searches& own = family.searches(is_refining);
  if (own.contains(key.name)) return own.at(key.name);
  return is_refining && !key.refine.empty() ? key.refine : key.search;
}

// Tries the searched values of the keys that `candidate` leaves out: all, or those that a kernel needs.
std::vector<Parameters> fill_in(const Parameters& candidate, DataType input, const Target& target,
                                Search search) {
  static const auto search_axes = [] {
    std::map<std::pair<const KernelFamily*, std::string>, Grid<Parameters>::Axis> axes;
    for (const KernelFamily* family : all_families()) {
      for (const Key<Parameters>& key : parameter_keys()) {
        std::ranges::transform(searched_values(key, *family), std::back_inserter(axes[{family, key.name}]),
                               key.field.parse);
      }
    }
    return axes;
  }();
  Grid<Parameters> grid;
  for (const Key<Parameters>& key : parameter_keys()) {
    const Grid<Parameters>::Axis& axis = search_axes.at({&family_of(candidate, target), key.name});
    const bool is_searched =
        !axis.empty() && (search == Search::all || (!key.tag.empty() && key.usual.empty()));
    if (is_searched && key.field.text(candidate) == "auto") grid.add(axis);
  }
  if (!candidate.depth)
    grid.fix([&](Parameters& wanted) { wanted.depth = scaled_depth(*wanted.depth, input, target); });
  return grid.expand(candidate);
}

struct Option {
  Parameters parameters;
  const Rule* rejected;
  Estimate estimate;
};

// The legal options, cheapest first; if there are none, one rejected option.
std::vector<Option> rank_options(const Problem& problem, Parameters candidate, const Target& target,
                                 Search search) {
  // So that one config serves every target.
  if (candidate.family && is_only_for_hopper(*candidate.family) && !target.has_wgmma)
    candidate.family.reset();
  if (candidate.family == Family::mma && usual_family(problem.type(), target) == Family::simt)
    candidate.family.reset();
  if (candidate.tile && is_thin_tile(*candidate.tile)) {
    candidate.family = candidate.family.value_or(Family::thin);
    if (candidate.family != Family::thin) candidate.tile = {8, 8};
  }
  const Rule* barred =
      broken_family_rule(problem, candidate.family.value_or(usual_family(problem.type(), target)), target);
  if (!candidate.family && problem.indexed) candidate.family = usual_family(problem.type(), target);
  if (!candidate.family)
    candidate.family =
        std::exchange(barred, nullptr) == nullptr ? usual_family(problem.type(), target) : Family::simt;
  if (barred != nullptr) return {{canonical(candidate, target), barred, {}}};
  candidate.raster_width = candidate.raster_width.value_or(default_raster_width);
  const KernelFamily& family = family_of(candidate, target);
  const ProblemType type = problem.type().as_read_by(*candidate.family);
  const CallProfile call = problem.profile(*candidate.family);

  std::vector<Option> options;
  std::optional<Option> refused;
  if (!candidate.epilogue_kernel && (!type.epilogue || !problem.epilogue.empty()))
    candidate.epilogue_kernel = type.epilogue ? EpilogueKernel::compiled : EpilogueKernel::general;
  for (Parameters& wanted : fill_in(candidate, problem.input, target, search)) {
    wanted.epilogue_kernel = legal_epilogue_kernel(problem, type, wanted, family);
    const Parameters chosen = canonical(family.legalise(type, wanted, target), target);
    const Rule* rule = family.broken_rule(type, chosen, target);
    if (rule == nullptr) rule = broken_launch_rule(problem, chosen);
    if (rule == nullptr && problem.pattern != Pattern::whole)
      rule = broken_pattern_rule(problem, tiling_of(type, chosen));
    if (rule != nullptr) {
      refused = refused.value_or(Option{chosen, rule, {}});
      continue;
    }
    const Tiling tiling = tiling_of(type, chosen);
    options.push_back(
        {chosen, nullptr,
         estimate(tiling, call, chosen.solution(0), largest_workspace, target.multiprocessors)});
  }
  if (options.empty()) return {refused.value()};
  std::ranges::stable_sort(options, {}, [](const Option& option) { return option.estimate.microseconds; });
  return options;
}

void note_moves(const Parameters& wanted, const Case& made, const Target& target, Notes& notes) {
  if (!wanted.family && made.parameters.family == Family::simt) {
    notes.add(made.place, usual_family(made.problem.type(), target) == Family::simt
                              ? fmt::format("{} has no matrix instruction for {}, which runs on simt",
                                            target.name, name_of(made.problem.input))
                              : fmt::format("some problems run on simt: {}", alignment.reason));
  }
  if (wanted.splits && made.problem.has_product() && made.division().splits < *wanted.splits) {
    notes.add(made.place, fmt::format("GlobalSplitU {} is lowered where {}", *wanted.splits,
                                      made.tiling().type.quantises_d
                                          ? "the kernel quantises D"
                                          : "K has fewer k-blocks, or the partial sums would pass 128 MiB"));
  }
  const Parameters whole = made.spelled_out(target);
  for (const Key<Parameters>& key : parameter_keys()) {
    const std::string asked = key.field.text(wanted);
    const std::string given = key.field.text(whole);
    if (asked == "auto" || asked == given || asked == key.usual) continue;
    if (key.tag == "EP") {
      notes.add(made.place,
                fmt::format("some problems cannot have the EpilogueKernel {} on {}, and get the {} one",
                            asked, made.family(), name_of(made.tiling().epilogue_kernel)));
      continue;
    }
    notes.add(made.place, given == "auto"
                              ? fmt::format("on {}, {} has no {}", target.name, made.family(), key.name)
                              : fmt::format("{} {} is moved to {}, the nearest that {} has", key.name, asked,
                                            given, made.family()));
  }
}

double with_copies(const Case& each) {
  const u64 bytes = each.rejected == nullptr && each.tiling().needs_alignment()
                        ? realignment_bytes(each.problem.request(each.parameters.family.value()))
                        : 0;
  return each.estimate + copy_microseconds(bytes, CostConstants{});
}

// A config that leaves the tile to us also gets a kernel of each companion family that is faster, and one
// with its fields compiled in.
std::vector<Parameters> candidates_for(const Problem& problem, const Block& block, const Target& target) {
  std::vector<Parameters> candidates = block.candidates;
  if (block.is_tensile) return candidates;
  for (const Parameters& candidate : block.candidates) {
    const std::vector<Parameters> companions = companion_candidates(problem, candidate, target);
    const double usual = companions.empty() ? 0 : with_copies(default_case(problem, candidate, target));
    for (const Parameters& companion : companions) {
      const Case best = searched_cases(problem, companion, target).front();
      if (best.rejected != nullptr || with_copies(best) >= usual) continue;
      Parameters& added = candidates.emplace_back(best.parameters);
      std::tie(added.splits, added.epilogue_kernel) = std::pair(companion.splits, companion.epilogue_kernel);
      added.stages.reset();
      added.stream_k.reset();
    }
  }
  const EpilogueKind kind = problem.epilogue_kind();
  if ((kind != EpilogueKind::update && kind != EpilogueKind::fields) || !target.has_wgmma) return candidates;
  for (Parameters candidate : block.candidates) {
    if (candidate.tile || candidate.epilogue_kernel || candidate.family == Family::simt) continue;
    candidate.epilogue_kernel = EpilogueKernel::compiled;
    candidates.push_back(candidate);
  }
  return candidates;
}

std::vector<Case> cases_of(const Block& block, const Target& target, Config& config) {
  std::vector<Case> cases;
  std::set<ProblemType> types;
  for (const Problem& problem : block.problems) {
    const bool is_first_of_type = types.insert(problem.type()).second;
    std::set<Parameters> seen;
    for (const Parameters& candidate : candidates_for(problem, block, target)) {
      Case each = default_case(problem, candidate, target);
      each.place = block.candidates_place;
      const bool is_new = seen.insert(each.parameters).second;
      // A candidate that is moved onto another one gets its note too.
      if (each.rejected == nullptr && (is_new || is_first_of_type))
        note_moves(candidate, each, target, config.notes);
      if (is_new) cases.push_back(std::move(each));
    }
  }
  if (std::ranges::all_of(cases, [](const Case& each) { return each.rejected != nullptr; })) {
    throw InputError(block.candidates_place, fmt::format("no legal candidate for {}: {}", target.name,
                                                         fmt::join(rejection_counts(cases), "; ")));
  }
  return cases;
}

}  // namespace

std::string Case::kernel() const {
  ProblemType type = problem.type();
  type.quantises_d = type.quantises_d && rejected == nullptr;  // only a legal kernel can tell
  return kernel_name(type, parameters);
}

Division Case::division() const {
  if (!problem.has_product()) return {};
  const Tiling own = tiling();
  const GemmRequest whole = problem.request(own.family);
  const GemmRequest request = own.needs_copies(whole) ? first_part(whole) : whole;
  const u64 taken = own.needs_copies(whole) ? std::min(realignment_bytes(request), largest_workspace) : 0;
  return tilesmith::estimate(own, CallProfile(request), parameters.solution(0), largest_workspace - taken,
                             std::min(multiprocessors, request.most_blocks))
      .division;
}

ParametersInEffect Case::in_effect() const {
  const Division shared = division();
  return {parameters, shared,
          tiling().type.grouped && problem.copy_bytes(parameters.family.value()) == 0 &&
              !shared.needs_reduction()};
}

std::string Case::description() const {
  Settings launch = settings_of(parameters);
  std::erase_if(launch, [](const auto& entry) {
    return entry.first == "Family" || !find_key<Parameters>(entry.first)->tag.empty();
  });
  return fmt::format("{} {} {}", describe(settings_of(problem)), kernel(), describe(launch));
}

std::string Case::id() const { return digest(description()).substr(0, 12); }

Case default_case(const Problem& problem, const Parameters& candidate, const Target& target) {
  const Option best = rank_options(problem, candidate, target, Search::defaults).front();
  return {{},
          problem,
          best.parameters,
          best.rejected,
          candidate,
          best.estimate.microseconds,
          target.multiprocessors};
}

std::optional<Case> legal_case(const Problem& problem, const Parameters& candidate, const Target& target) {
  try {
    problem.validate();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  const Case each = default_case(problem, candidate, target);
  return each.rejected == nullptr ? std::optional(each) : std::nullopt;
}

std::vector<Parameters> companion_candidates(const Problem& problem, Parameters candidate,
                                             const Target& target) {
  Parameters own{.splits = candidate.splits};
  own.epilogue_kernel = candidate.epilogue_kernel;
  if (candidate != own || !problem.has_product()) return {};
  std::vector<Parameters> companions;
  for (const Family family : companion_families) {
    candidate.family = family;
    if (!problem.indexed && competes(family, problem.shape) &&
        broken_family_rule(problem, family, target) == nullptr)
      companions.push_back(candidate);
  }
  return companions;
}

std::vector<Case> default_cases(const Problem& problem, const Target& target) {
  std::vector<Case> cases;
  for (const Parameters& candidate : candidates_for(problem, {.candidates = {{}}}, target)) {
    if (const std::optional<Case> each = legal_case(problem, candidate, target)) cases.push_back(*each);
  }
  return cases;
}

std::vector<Case> searched_cases(const Problem& problem, const Parameters& candidate, const Target& target) {
  std::set<Parameters> seen;
  std::vector<Case> cases;
  for (auto [parameters, rejected, estimate] : rank_options(problem, candidate, target, Search::all)) {
    if (rejected == nullptr && !candidate.splits) parameters.splits = estimate.division.splits;
    if (!candidate.stream_k)
      parameters.stream_k = estimate.division.is_stream_k() ? std::optional(true) : std::nullopt;
    if (seen.insert(parameters).second)
      cases.push_back(
          {{}, problem, parameters, rejected, candidate, estimate.microseconds, target.multiprocessors});
  }
  return cases;
}

std::vector<Case> refined_cases(const Case& finalist, const Target& target) {
  std::vector<Case> cases;
  for (const Key<Parameters>& key : parameter_keys()) {
    if (key.name == "MacroTile" || key.field.text(finalist.asked) != "auto") continue;
    for (const std::string& value : searched_values(key, family_of(finalist.parameters, target), true)) {
      Parameters changed = finalist.parameters;
      key.field.parse(value)(changed);
      if (key.name == "DepthU") changed.depth = scaled_depth(*changed.depth, finalist.problem.input, target);
      if (!target.is_amd() && changed.amd != AmdParameters{}) continue;
      if ((!changed.splits && finalist.parameters.splits) || changed == finalist.parameters) continue;
      if (!key.tag.empty() && key.name != "Stages") changed.stages = finalist.asked.stages;
      if (key.name == "StreamK" && !finalist.asked.splits) changed.splits = 1;
      std::optional<Case> each = legal_case(finalist.problem, changed, target);
      if (!each) continue;
      const Division division = each->division();
      if (!finalist.asked.splits) each->parameters.splits = division.splits;
      if (!finalist.asked.stream_k && !division.is_stream_k()) each->parameters.stream_k.reset();
      each->asked = finalist.asked;
      cases.push_back(*each);
    }
  }
  return cases;
}

Parameters fallback_parameters(const ProblemType& type, const Target& target) {
  Parameters parameters;
  parameters.family = Family::simt;
  parameters.tile = {64, 64};
  parameters.depth = 32;
  parameters.raster_width = default_raster_width;
  return simt_family().legalise(type, parameters, target);
}

std::vector<Case> expand_cases(Config& config, const Target& target) {
  std::vector<Case> cases;
  std::set<std::string> seen;
  for (Block& block : config.blocks) {
    const auto lacks_kernels = [&](const Problem& problem) {
      return problem.indexed && !has_indexed_kernels(problem, target);
    };
    if (std::erase_if(block.problems, lacks_kernels) != 0) {
      config.notes.add(block.place,
                       fmt::format("{} has no Indexed kernels for some problems, and copies tensors instead",
                                   target.name));
      if (block.problems.empty()) continue;
    }
    fit_candidates(block, target, config.notes);
    for (Case& each : cases_of(block, target, config)) {
      if (seen.insert(each.description()).second) cases.push_back(std::move(each));
    }
  }
  return cases;
}

std::vector<std::string> rejection_counts(const std::vector<Case>& cases) {
  std::map<std::pair<std::string_view, std::string_view>, int> counts;
  for (const Case& each : cases) {
    if (each.rejected != nullptr) ++counts[{each.rejected->name, each.rejected->reason}];
  }
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [rule, count] : counts) {
    lines.push_back(fmt::format("{} rejected by the rule {} ({})", count, rule.first, rule.second));
  }
  return lines;
}

}  // namespace tilesmith
