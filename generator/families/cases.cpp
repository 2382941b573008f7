#include "generator/families/cases.hpp"

#include <fmt/format.h>

#include "generator/config/grid.hpp"
#include "runtime/core/cost_model.hpp"
#include "runtime/core/realignment.hpp"
#include "support/files.hpp"

namespace tilesmith {
namespace {

constexpr int default_band = 8;
constexpr Rule input_type{"input-type", "wgmma takes f16 and bf16"};
constexpr Rule alignment{"alignment",
                         "A or B is not aligned to 16 bytes, and too large to copy to the workspace"};

const Rule* bars_wgmma(const Problem& problem) {
  if (problem.input == DataType::f32) return &input_type;
  const tsm_gemm_args args = problem.arguments();
  return !problem.has_product() || realignment_bytes(GemmCall(&args)) <= largest_workspace ? nullptr
                                                                                           : &alignment;
}

// Tries the searched values of the keys that `candidate` leaves out: those in the source, or all.
std::vector<Parameters> fill_in(const Parameters& candidate, bool launch_arguments_too) {
  static const auto search_axes = [] {
    std::map<std::string, Grid<Parameters>::Axis> axes;
    for (const Key<Parameters>& key : parameter_keys()) {
      for (const std::string& value : key.search) axes[key.name].push_back(key.field.parse(value));
    }
    return axes;
  }();
  Grid<Parameters> grid;
  for (const Key<Parameters>& key : parameter_keys()) {
    const bool is_searched = !key.search.empty() && (launch_arguments_too || !key.tag.empty());
    if (is_searched && key.field.text(candidate) == "auto") grid.add(search_axes.at(key.name));
  }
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
  const Rule* const bar = bars_wgmma(problem);
  candidate.family = candidate.family.value_or(bar == nullptr ? Family::wgmma : Family::simt);
  candidate.band = candidate.band.value_or(default_band);
  const KernelFamily& family = family_of(candidate);
  const ProblemType type = problem.type();
  const auto [m, n, k, batch] = problem.shape;
  const Shape shape{std::max<i64>(m, 1), std::max<i64>(n, 1), std::max<i64>(k, 1), std::max<i64>(batch, 1)};

  std::vector<Option> options;
  std::optional<Option> refused;
  for (const Parameters& wanted : fill_in(candidate, search == Search::all)) {
    const Parameters chosen = family.legalise(type, wanted, target);
    const Rule* rule =
        bar != nullptr && chosen.family == Family::wgmma ? bar : family.broken_rule(type, chosen, target);
    if (rule != nullptr) {
      refused = refused.value_or(Option{chosen, rule, {}});
      continue;
    }
    const Tiling tiling = family.tiling(type, chosen);
    options.push_back(
        {chosen, nullptr,
         estimate(tiling, shape, chosen.splits.value_or(0), largest_workspace, target.multiprocessors)});
  }
  if (options.empty()) return {refused.value()};
  std::ranges::stable_sort(options, {}, [](const Option& option) { return option.estimate.microseconds; });
  return options;
}

void note_moves(const Parameters& wanted, const Case& made, Notes& notes) {
  if (!wanted.family && made.problem.input != DataType::f32 && made.parameters.family == Family::simt) {
    notes.add(made.place, fmt::format("some problems run on simt: {}", alignment.reason));
  }
  if (wanted.splits && made.problem.has_product() &&
      real_splits(made.problem, made.parameters) < *wanted.splits) {
    notes.add(
        made.place,
        fmt::format(
            "GlobalSplitU {} is lowered where K has fewer slices, or the partial sums would pass 128 MiB",
            *wanted.splits));
  }
  for (const Key<Parameters>& key : parameter_keys()) {
    const std::string asked = key.field.text(wanted);
    const std::string given = key.field.text(made.parameters);
    if (asked == "auto" || asked == given) continue;
    notes.add(made.place, given == "auto" ? fmt::format("{} has no {}", made.family(), key.name)
                                          : fmt::format("{} {} is moved to {}, the nearest that {} has",
                                                        key.name, asked, given, made.family()));
  }
}

std::vector<Case> cases_of(const Block& block, const Target& target, Search search, Config& config) {
  std::vector<Case> cases;
  for (const Problem& problem : block.problems) {
    std::set<Parameters> seen;
    for (const Parameters& candidate : block.candidates) {
      std::vector<Case> made = search == Search::all ? searched_cases(problem, candidate, target)
                                                     : std::vector{default_case(problem, candidate, target)};
      config.reserve_cases(block.place, static_cast<double>(made.size() - 1));
      for (Case& each : made) {
        if (!seen.insert(each.parameters).second) continue;
        each.place = block.candidates_place;
        each.asked = candidate;
        if (each.rejected == nullptr) note_moves(candidate, each, config.notes);
        cases.push_back(std::move(each));
      }
    }
  }
  if (std::ranges::all_of(cases, [](const Case& each) { return each.rejected != nullptr; })) {
    throw InputError(block.candidates_place, fmt::format("no legal candidate for {}: {}", target.name,
                                                         fmt::join(rejection_counts(cases), "; ")));
  }
  return cases;
}

}  // namespace

std::string Case::description() const {
  Parameters launch;
  launch.splits = parameters.splits;
  launch.band = parameters.band;
  return fmt::format("{} {} {}", describe(settings_of(problem)), kernel(), describe(settings_of(launch)));
}

std::string Case::id() const { return digest(description()).substr(0, 12); }

Case default_case(const Problem& problem, const Parameters& candidate, const Target& target) {
  const Option best = rank_options(problem, candidate, target, Search::defaults).front();
  return {{}, problem, best.parameters, best.rejected};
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

std::vector<Case> searched_cases(const Problem& problem, const Parameters& candidate, const Target& target) {
  // The cost model is rough, but not so rough that a winner hides beyond this.
  constexpr double hopeless = 1.6;
  constexpr std::size_t most_timed = 64;
  std::set<Parameters> seen;
  const std::vector<Option> options = rank_options(problem, candidate, target, Search::all);
  std::vector<Case> cases;
  for (Option option : options) {
    if (option.estimate.microseconds > hopeless * options.front().estimate.microseconds ||
        seen.size() == most_timed)
      break;
    if (option.rejected == nullptr && !candidate.splits) option.parameters.splits = option.estimate.splits;
    if (seen.insert(option.parameters).second)
      cases.push_back({{}, problem, option.parameters, option.rejected});
  }
  return cases;
}

std::vector<Case> refined_cases(const Case& finalist, const Target& target) {
  std::vector<Case> cases;
  for (const Key<Parameters>& key : parameter_keys()) {
    if (key.field.text(finalist.asked) != "auto") continue;
    for (const std::string& value : key.refine) {
      Parameters changed = finalist.parameters;
      key.field.parse(value)(changed);
      const std::optional<Case> each = legal_case(finalist.problem, changed, target);
      if (each && each->parameters != finalist.parameters) cases.push_back(*each);
    }
  }
  return cases;
}

Parameters fallback_parameters() {
  Parameters parameters;
  parameters.family = Family::simt;
  parameters.tile = {64, 64};
  parameters.depth = 32;
  parameters.band = default_band;
  return parameters;
}

std::vector<Case> expand_cases(Config& config, const Target& target, Search search) {
  std::vector<Case> cases;
  std::set<std::string> seen;
  for (const Block& block : config.blocks) {
    for (Case& each : cases_of(block, target, search, config)) {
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
