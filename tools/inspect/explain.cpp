#include <fmt/core.h>

#include "generator/config/codecs.hpp"
#include "generator/config/node.hpp"
#include "generator/families/indexed.hpp"
#include "generator/reader/short_form.hpp"
#include "runtime/gemm/epilogue_operands.hpp"
#include "runtime/library/selector.hpp"
#include "runtime/library/stack.hpp"
#include "runtime/model/realignment.hpp"
#include "support/text.hpp"
#include "tools/common/console.hpp"
#include "tools/common/devices.hpp"
#include "tools/inspect/explain_contraction.hpp"
#include "tools/inspect/inspect.hpp"

namespace tilesmith {
namespace {

// Like a call, a setting may name one of the library's epilogues.
std::vector<std::string> spelt_out(std::vector<std::string> words, const Table& table) {
  for (std::string& word : words) {
    const std::string key = word.substr(0, word.find('='));
    if (key == word || !same_word(key, "Epilogue")) continue;
    const std::string value = word.substr(key.size() + 1);
    if (is_identifier(value) && value != "acc" && !same_word(value, "none"))
      word = "Epilogue=" + epilogue_definition(table, value.c_str());
  }
  return words;
}

Problem problem_of(const std::vector<std::string>& words) {
  Problem problem;
  std::set<std::string> given;
  for (const std::string& word : words) {
    const std::string name = word.substr(0, word.find('='));
    if (const auto flag = transpose_flag(name); flag != nullptr && name != word) {
      const std::optional<bool> value = booleans().parse(word.substr(name.size() + 1));
      if (!value) throw std::invalid_argument(name + ": expected true or false");
      problem.*flag = *value;
      continue;
    }
    const Key<Problem>* const key = find_key<Problem>(name);
    if (key == nullptr || name == word) {
      const auto nearest = nearest_word(name, key_names<Problem>());
      throw std::invalid_argument(fmt::format("{} is not KEY=VALUE with a problem key{}", quote(word),
                                              nearest ? "; did you mean " + *nearest + "=...?" : ""));
    }
    const std::string value = word.substr(name.size() + 1);
    try {
      key->field.parse(value)(problem);
    } catch (const BadValue& error) {
      throw std::invalid_argument(key->name + ": " + error.what());
    } catch (const UnsupportedValue& error) {
      throw std::invalid_argument(fmt::format("{} {} is not yet supported", key->name, error.what()));
    }
    given.insert(key->name);
  }
  for (const char* name : {"DataType", "M", "N", "K"}) {
    if (!given.contains(name)) throw std::invalid_argument(fmt::format("{}=... is missing", name));
  }
  try {
    problem.validate();
  } catch (const UnsupportedValue& error) {
    throw std::invalid_argument(fmt::format("{} is not yet supported", error.what()));
  }
  return problem;
}

// As the runtime would choose on the GPU present, if that runs the table, and else on the target's usual GPU.
Selector selector_for(const Table& table) {
  const std::optional<DeviceInfo> gpu = present_gpu();
  const Target& target = find_target(table.target);
  if (gpu && gpu->runs(target)) return {table, gpu->card()};
  return {table, {target.multiprocessors}};
}

// The first of the parts in which PlannedGemm would compute D.
GemmRequest planned_part(const Selector& selector, const GemmRequest& whole) {
  if (selector.is_tuned_in_place(whole)) return whole;
  if (whole.epilogue_kind == EpilogueKind::custom) {
    GemmRequest part = whole;
    part.cut_to({0, 0, 0, 0}, part_that_fits(whole, Scratch::copies_and_sums));
    if (part.shape != whole.shape && selector.select(part).division.has_second_pass) return part;
  }
  const GemmRequest part = first_part(whole);
  return selector.tiling_of(selector.select(part).solution).needs_copies(part) ? part : whole;
}

std::string way_of_epilogue(const Tiling& tiling, const Division& division, const GemmRequest& call) {
  if (division.has_second_pass) {
    return fmt::format("it lacks the epilogue, so {} bytes of sums go through the workspace to a second pass",
                       second_pass_bytes(call));
  }
  if (call.epilogue_kind == EpilogueKind::update && tiling.updates_in_place())
    return "it adds C straight from its registers";
  if (tiling.is_general()) return "it computes the epilogue in its general loop";
  return tiling.epilogue_kernel == EpilogueKernel::compiled ? "it has the epilogue compiled in"
                                                            : "it interprets the epilogue";
}

std::string sharing_of(const Division& division) {
  if (division.workers > 0) return fmt::format("stream-K of {} tiles", division.stream_k_tiles);
  return division.splits > 1 ? fmt::format("{} splits", division.splits) : "whole K";
}

// The share of its tiles that lies inside D.
double tile_efficiency(const Tiling& tiling, const Shape& shape) {
  const double covered =
      static_cast<double>(WorkPlan(tiling, shape).tiles()) * tiling.tile.area() * tiling.cluster.area();
  return real(shape.m) * real(shape.n) * real(tiling.type.routed ? 1 : shape.batch) / covered;
}

std::string reason_for(const Choice& choice, const Selector& selector, const GemmRequest& call) {
  const Solution* const tuned = selector.tuned_for(call);
  if (tuned != nullptr && *tuned == choice.solution) return "it won when this very shape was tuned";
  const std::string before =
      tuned == nullptr ? "this shape was not tuned"
                       : "this shape's winner needs more workspace or multiprocessors than the call has";
  if (selector.tiling_of(choice.solution).family == Family::simt)
    return before + ", and no tensor-core kernel takes the call";
  return before + ", and the cost model likes this kernel best";
}

void print_ranking(const Table& table, const Selector& selector, const GemmRequest& call,
                   const Choice& choice, int most) {
  const u64 copy_bytes = realignment_bytes(call);
  std::vector<Solution> solutions{choice.solution};
  std::ranges::remove_copy(selector.solutions_for(call.type), std::back_inserter(solutions), choice.solution);
  std::multimap<double, std::string> rows;
  std::map<std::string, int> obstacles;
  std::set<std::tuple<int, int, std::string>> listed;
  for (const Solution& solution : solutions) {
    if (const char* const obstacle = selector.obstacle(solution, call, copy_bytes)) {
      ++obstacles[obstacle];
      continue;
    }
    const Estimate cost = selector.cost(solution, call, copy_bytes);
    // A tuned winner is often what the model would do with the same kernel.
    if (!listed.emplace(solution.kernel, solution.raster_width, sharing_of(cost.division)).second) continue;
    rows.emplace(
        cost.microseconds,
        fmt::format("{} {:9.1f} {:9.1f} {:9.1f} {:7.1f} {:7.2f} {:5.0f} %  {:<20} {}, WorkGroupMapping {}",
                    solution == choice.solution ? '*' : ' ', cost.microseconds, cost.compute, cost.memory,
                    cost.reduction, cost.waves,
                    100 * tile_efficiency(selector.tiling_of(solution), call.shape),
                    sharing_of(cost.division), table.kernels[solution.kernel].name, solution.raster_width));
  }
  fmt::print("\nThe cost model's estimates, in microseconds; compute and memory overlap.\n");
  fmt::print("  {:>9} {:>9} {:>9} {:>7} {:>7} {:>7}  {:<20} kernel\n", "total", "compute", "memory", "adding",
             "waves", "filled", "K");
  int rank = 0;
  for (const auto& [time, row] : rows) {
    if (rank++ < most || row.starts_with('*')) fmt::print("{}\n", row);
  }
  if (rank > most) fmt::print("and {} slower ones\n", rank - most);
  for (const auto& [obstacle, count] : obstacles)
    fmt::print("{} cannot take the call: {}\n", count, obstacle);
}

}  // namespace

int explain(const ExplainOptions& options) {
  std::vector<Store> folders{options.library};
  if (!options.overlay.empty()) folders.emplace_back(options.overlay);
  const Stack stack(folders);
  const Table& table = stack.table();
  const Selector selector = selector_for(table);
  const std::vector<std::string> words = spelt_out(options.settings, table);
  std::optional<ContractionProblem> of_tensors = contraction_in_words(words);
  if (of_tensors) of_tensors = on_target(*of_tensors, stack.target());
  if (of_tensors && !selector.has_indexed_kernel(of_tensors->products().front().request()))
    of_tensors = of_tensors->on_plain_routes();
  if (of_tensors) explain_steps(*of_tensors);
  const Problem problem = of_tensors ? of_tensors->products().front() : problem_of(words);
  GemmRequest whole = problem.request();
  whole.workspace_bytes = std::min(options.workspace_bytes.value_or(largest_workspace), largest_workspace);
  if (problem.is_quantised() && problem.has_product()) whole.read_by(selector.reader_of(whole));

  fmt::print("{}\n", describe(settings_of(problem)));
  if (!problem.has_product()) {
    fmt::print("there is nothing to multiply, so no GEMM kernel runs\n");
    return exit_success;
  }
  if (whole.may_fold_batches() && selector.tuned_for(whole) == nullptr) {
    whole.fold_batches();
    fmt::print(
        "the batches share A, and run as one product with N = {} if the epilogue's operands allow it\n",
        whole.shape.n);
  }
  const GemmRequest call = planned_part(selector, whole);
  const Choice choice = selector.select(call);
  fmt::print("runs {} with {}:\n{}\n", table.kernels[choice.solution.kernel].name,
             sharing_of(choice.division), reason_for(choice, selector, call));
  const Tiling& tiling = selector.tiling_of(choice.solution);
  if (call.epilogue_kind >= EpilogueKind::update || !tiling.is_general())
    fmt::print("{}\n", way_of_epilogue(tiling, choice.division, call));
  if (tiling.needs_copies(call) && realignment_bytes(call) > 0) {
    fmt::print("the kernel cannot read A or B in place, so {} bytes are first copied to the workspace\n",
               realignment_bytes(call));
  }
  if (call.shape != whole.shape)
    fmt::print("so that they fit, D is computed in parts of {} x {} x {}\n", call.shape.m, call.shape.n,
               call.shape.batch);
  print_ranking(table, selector, call, choice, options.top);
  return exit_success;
}

}  // namespace tilesmith
