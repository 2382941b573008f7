#include "generator/tensile/tensile_form.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include "generator/tensile/tensile_contraction.hpp"
#include "generator/tensile/tensile_sizes.hpp"
#include "generator/tensile/tensile_type.hpp"

namespace tilesmith {
namespace {

using ProblemAxis = Grid<Problem>::Axis;

// Tensile's lists of one-key mappings, flattened.
std::vector<Node> flattened(const Node& group, const char* section) {
  std::vector<Node> entries;
  const std::optional<Node> list = group.find(section);
  for (const Node& item : list ? list->items() : std::vector<Node>{}) {
    std::ranges::copy(item.entries(), std::back_inserter(entries));
  }
  return entries;
}

void require_known_keys(const std::vector<Node>& entries, const std::vector<std::string>& known) {
  for (const Node& entry : entries) {
    if (!entry.key_is_among(known)) entry.fail_unknown_key(known);
  }
}

std::optional<Node> find_in(const std::vector<Node>& entries, std::string_view name) {
  const auto found = std::ranges::find_if(entries, [&](const Node& entry) { return entry.key_is(name); });
  return found != entries.end() && !found->items().empty() ? std::optional(*found) : std::nullopt;
}

// A vector that may run either way follows FactorDimArgs.
ProblemAxis direction_axis(const TensileType& type, const std::optional<Node>& factor_dims) {
  std::set<int> directions;
  for (const Node& item : factor_dims ? factor_dims->choices() : std::vector<Node>{}) {
    directions.insert(item.as(integers(0, 1)));
  }
  if (directions.empty() || (type.bias_axes != 3 && type.alpha_vector_axes != 3)) directions = {0};
  ProblemAxis axis;
  for (const int direction : directions) {
    const auto use = [&](int mask) { return static_cast<VectorUse>(mask == 3 ? 1 + direction : mask); };
    axis.emplace_back([bias = use(type.is_backward ? 0 : type.bias_axes),
                       scale = use(type.alpha_vector_axes)](Problem& problem) {
      problem.bias = bias;
      problem.alpha_vector = scale;
    });
  }
  return axis;
}

// An activation that is not built loses only its own cases.
ProblemAxis activation_axis(const TensileType& type, const Node& activations, Config& config) {
  const std::vector<std::string> newer = split("dsilu exp", " ");
  ProblemAxis axis;
  for (const Node& arguments : activations.choices()) {
    for (const Node& argument : arguments.choices()) {
      const std::optional<Node> name = argument.find("Enum");
      if (!name) argument.fail("expected [Enum: name]");
      const auto is = [&](const std::string& word) { return same_word(name->text(), word); };
      const std::optional<tsm::Activation> known = names_of<tsm::Activation>().parse(name->text());
      if (!type.has_activation) {
        if (!is("none")) config.notes.add(name->place(), no_activation_note);
      } else if (std::ranges::any_of(newer, is) && !known) {
        config.unsupported.push_back({name->place(), "the activation " + quote(name->text())});
      } else {
        const ProblemAxis values = name->axis(*find_key<Problem>("ActivationType"));
        if (type.is_backward && !is("none") && !(known && row_of(*known).reads_e)) {
          config.unsupported.push_back(
              {name->place(), "Gradient with the activation " + quote(name->text())});
        } else {
          axis.push_back(values.front());
        }
      }
    }
  }
  return type.has_activation ? axis : ProblemAxis{[](Problem& /*problem*/) {}};
}

Grid<Problem> common_axes(const TensileType& type, const std::vector<Node>& finals, Config& config) {
  Grid<Problem> grid;
  grid.fix([start = type.problem](Problem& problem) { problem = start; });
  grid.add(direction_axis(type, find_in(finals, "FactorDimArgs")));

  const std::optional<Node> bias_types = find_in(finals, "BiasTypeArgs");
  if (type.bias_axes != 0 && bias_types) {
    grid.add(bias_types->axis(*find_key<Problem>("BiasType")));
  } else if (type.bias_axes != 0 && !type.bias_types.empty()) {
    grid.fix([first = type.bias_types.front()](Problem& problem) { problem.bias_type = first; });
  }

  if (const auto activations = find_in(finals, "ActivationArgs"))
    grid.add(activation_axis(type, *activations, config));
  return grid;
}

SizeEntry default_sizes(const Place& place, Grid<Problem> grid) {
  ProblemAxis axis;
  for (const i64 size : {64, 128, 256, 448}) {
    axis.emplace_back([=](Problem& problem) { problem.shape = {size, size, size, 1}; });
  }
  grid.add(std::move(axis));
  return {place, std::move(grid)};
}

void add_problems(const TensileType& type, const std::vector<Node>& finals, const Place& place,
                  const Place& group_place, const CandidateGrid& candidates, Config& config) {
  const Grid<Problem> common = common_axes(type, finals, config);
  if (common.size() == 0) return;  // none of its activations is supported
  const std::optional<Node> sizes = find_in(finals, "ProblemSizes");
  std::vector<SizeEntry> entries =
      sizes ? read_tensile_sizes(*sizes, type.batched, common) : std::vector{default_sizes(place, common)};
  for (SizeEntry& entry : entries) entry.grid.fix([&](Problem& problem) { finish_problem(problem, type); });
  add_block(config, place, entries, group_place, candidates);
}

void add_problems(const TensileContraction& type, const std::vector<Node>& finals, const Place& place,
                  const Place& group_place, const CandidateGrid& candidates, Config& config) {
  add_block(config, place, type.read_sizes(find_in(finals, "ProblemSizes"), place), group_place, candidates);
}

template <class Type>
void read_group(const std::optional<Node>& group, const Place& place, const Type& type, Config& config) {
  std::vector<Node> tuning;
  std::vector<Node> finals;
  if (group) {
    const std::vector<std::string> retired{"InitialSolutionParameters", "BenchmarkForkParameters",
                                           "JoinParameters", "BenchmarkJoinParameters"};
    std::vector<std::string> known{"BenchmarkCommonParameters", "ForkParameters", "BenchmarkFinalParameters",
                                   "CustomKernels", "InternalSupportParams"};
    known.insert(known.end(), retired.begin(), retired.end());
    require_known_keys(group->entries(), known);
    for (const std::string& name : retired) {
      if (const auto entry = find_in(group->entries(), name))
        entry->fail("Tensile has retired this section; leave it empty");
    }
    if (const auto custom = find_in(group->entries(), "CustomKernels")) {
      config.unsupported.push_back({custom->place(), "CustomKernels"});
      if (!find_in(group->entries(), "ForkParameters")) return;
    }
    tuning = flattened(*group, "BenchmarkCommonParameters");
    std::ranges::copy(flattened(*group, "ForkParameters"), std::back_inserter(tuning));
    finals = flattened(*group, "BenchmarkFinalParameters");
    require_known_keys(finals,
                       {"ProblemSizes", "BiasTypeArgs", "ActivationArgs", "FactorDimArgs", "ICacheFlush"});
  }
  std::set<std::string> given;
  for (const Node& entry : finals) {
    if (!given.insert(boost::to_lower_copy(entry.key())).second) entry.fail("the key is given twice");
  }
  const CandidateGrid candidates(tuning, Form::tensile, config.notes);
  add_problems(type, finals, place, group ? group->place() : place, candidates, config);
}

template <class Action>
void unless_unsupported(Config& config, const Place& place, const Action& action) {
  try {
    action();
  } catch (const NotYetSupported& error) {
    config.unsupported.push_back({place, error.feature()});
  }
}

}  // namespace

bool is_tensile_form(const Node& root) {
  return root.find("BenchmarkProblems") || root.find("GlobalParameters");
}

void read_tensile_form(const Node& document, Config& config) {
  const Node root = document.keeping_last_repeats(config.notes);
  require_known_keys(root.entries(), {"GlobalParameters", "BenchmarkProblems", "LibraryLogic",
                                      "LibraryClient", "TestParameters"});
  const Problem globals = read_tensile_globals(root.find("GlobalParameters"), config.notes);
  const std::optional<Node> problems = root.find("BenchmarkProblems");
  if (!problems) root.fail("BenchmarkProblems is missing");

  constexpr std::size_t most_problems = 20'000;
  const std::vector<Node> listed = problems->choices();
  if (listed.size() > most_problems)
    problems->fail(fmt::format("the list is over the limit of {} problems", most_problems));
  for (const Node& problem : listed) {
    const std::vector<Node> parts = problem.choices();
    const Place& place = parts[0].place();
    const auto read_groups = [&](const auto& type) {
      if (parts.size() == 1) read_group(std::nullopt, place, type, config);
      for (auto group = parts.begin() + 1; group != parts.end(); ++group) {
        unless_unsupported(config, group->place(), [&] { read_group(*group, place, type, config); });
      }
    };
    unless_unsupported(config, place, [&] {
      if (is_contraction(parts[0])) return read_groups(TensileContraction(parts[0], globals, config.notes));
      read_groups(read_tensile_type(parts[0], globals, config.notes));
    });
  }
}

}  // namespace tilesmith
