#include "generator/library/library_plan.hpp"

#include "generator/families/helpers.hpp"

namespace tilesmith {
namespace {

// Without types, and without the spaces that a log lacks.
std::string bare_line(EpilogueDefinition definition) {
  for (auto& output : definition.outputs) output.type.reset();
  std::string line = definition.line();
  std::erase(line, ' ');
  return line;
}

}  // namespace

int LibraryPlan::add(KernelPlan plan) {
  const auto [entry, is_new] = index_of_.emplace(plan.kernel.name, kernels_.size());
  if (is_new) kernels_.push_back(std::move(plan));
  return entry->second;
}

Solution LibraryPlan::add_kernel(const ProblemType& type, const Parameters& chosen) {
  const auto known = index_of_.find(kernel_name(type, chosen));
  const int kernel = known != index_of_.end() ? known->second : add(plan_kernel(type, chosen, target_));
  for (KernelPlan& helper : helper_plans(type, tiling_of(type, chosen), target_)) add(std::move(helper));
  return chosen.solution(kernel);
}

void LibraryPlan::add_fallbacks(const ProblemType& given, bool compiles_epilogue) {
  const ProblemType type = given.without_indices();
  Parameters fallback = fallback_parameters(type, target_);
  solutions.insert(add_kernel(type, fallback));
  if (!compiles_epilogue) return;
  // So that a call needs no workspace for a second pass.
  fallback.epilogue_kernel = EpilogueKernel::compiled;
  solutions.insert(add_kernel(type, fallback));
}

void LibraryPlan::add_solution(const Case& each) {
  solutions.insert(add_kernel(each));
  const bool is_custom = !each.problem.epilogue.empty();
  const bool lacks_pattern = std::ranges::any_of(
      std::array{Pattern::lower_d, Pattern::rising_a, Pattern::rising_b},
      [&](Pattern pattern) { return each.problem.type().admits(pattern) && !each.tiling().takes(pattern); });
  if (each.parameters.family != Family::simt || !each.parameters.is_general() || is_custom || lacks_pattern)
    add_fallbacks(each.problem.type(), is_custom);
  // Such a kernel takes only some sizes.
  if (each.tiling().pairs_bands()) {
    Parameters general = each.parameters;
    general.epilogue_kernel = EpilogueKernel::general;
    general.stages.reset();
    if (const std::optional<Case> other = legal_case(each.problem, general, target_))
      solutions.insert(add_kernel(*other));
  }
  if (is_custom) add_epilogue(each.problem.epilogue);
}

// A call says its inputs' types. An output keeps its own as the default, unless problems disagree.
void LibraryPlan::add_epilogue(const std::string& line) {
  EpilogueDefinition definition = EpilogueDefinition::parse(line);
  if (definition.name.empty()) return;
  for (auto& input : definition.inputs) input.type.reset();
  std::string& stored = epilogues.try_emplace(definition.name, definition.line()).first->second;
  EpilogueDefinition known = EpilogueDefinition::parse(stored);
  if (bare_line(known) != bare_line(definition))
    throw std::invalid_argument("two epilogues have one name:\n  " + stored + "\n  " + definition.line());
  for (std::size_t i = 0; i < known.outputs.size(); ++i) {
    if (known.outputs[i].type != definition.outputs[i].type) known.outputs[i].type.reset();
  }
  stored = known.line();
}

void LibraryPlan::add_kernels(const csr::Suite& suite) {
  const std::vector<csr::KernelId> ids = suite.kernels();
  if (has_kernel(ids.back().name())) return;
  for (const csr::KernelId& id : ids) add(csr_kernel_plan(id));
}

void LibraryPlan::add_solution(CsrCase each) {
  add_kernel(each);
  if (each.problem.operation == csr::Operation::convert) return;
  each.problem.operation = csr::Operation::convert;
  each.parameters = {};
  add_kernel(each);
}

void LibraryPlan::add_tuned(const CsrCase& winner, const csr::RowStatistics& statistics) {
  const csr::Suite suite = winner.suite();
  tuned_matrices.push_back({suite.operation, suite.type, suite.index_bits, statistics, suite.geometry.threads,
                            suite.geometry.items});
  add_solution(winner);
}

void LibraryPlan::add_tuned(const Case& winner, const std::string& gpu) {
  tuned.push_back({winner.problem.type().as_read_by(winner.parameters.family.value()).as_laid_out(),
                   winner.problem.shape, add_kernel(winner), gpu});
  // Its launch arguments suit only its own shape.
  Case for_other_shapes = winner;
  Parameters& usual = for_other_shapes.parameters;
  usual.splits = usual.prefetch_mib = std::nullopt;
  usual.stream_k = usual.dependent_launch = usual.cache_hints = std::nullopt;
  usual.raster_width = default_raster_width;
  add_solution(for_other_shapes);
  // A companion does not take every call of its type.
  if (is_companion(winner.parameters.family.value())) add_solution(default_case(winner.problem, {}, target_));
}

}  // namespace tilesmith
