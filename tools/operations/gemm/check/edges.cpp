#include "tools/operations/gemm/check/edges.hpp"

#include "templates/harness/special_values.h"

namespace tilesmith {
namespace {

// Enough rows, or columns, for every special value.
constexpr i64 special_side = round_up(tsm::oracle::special_period, 8);

Shape step_of(const Case& each) {
  const Tiling tiling = each.tiling();
  return {i64{tiling.tile.m} * tiling.cluster.m, i64{tiling.tile.n} * tiling.cluster.n,
          i64{tiling.depth} * tiling.cluster_splits * std::min(each.parameters.splits.value_or(1), 8)};
}

int aligned_elements(const Case& each) { return std::max(8, 16 / bytes_of(each.problem.input)); }

// The case's own problem, a little past one step each way.
Problem edge_base(const Case& each) {
  const Shape step = step_of(each);
  Problem base = each.problem;
  base.a = base.b = base.c = base.d = {};
  base.metadata_layout.reset();
  base.ld_padding = 0;
  // So that TMA meets these very sizes.
  const bool reads_by_tma = each.tiling().needs_alignment() || each.parameters.family == Family::transposing;
  base.ld_multiple = reads_by_tma ? aligned_elements(each) : 1;
  base.shape = {step.m + 8, step.n + 8, step.k + 8, std::clamp<i64>(base.shape.batch, 1, 2)};
  base.special_values = false;
  return base;
}

std::vector<Problem> edge_problems(const Case& each) {
  const Shape step = step_of(each);
  const int aligned = aligned_elements(each);
  Problem base = edge_base(each);
  const int m_unit = base.expression().gating() == tsm::Gating::none ? 1 : 2;
  std::vector<Problem> problems;
  const auto with = [&](const auto& change) { change(problems.emplace_back(base)); };
  for (const auto& [multiple, offset] : {std::pair{0, 0}, {0, 1}, {1, -1}, {1, 0}, {1, 1}, {2, 0}}) {
    Shape all = base.shape;
    for (i64 Shape::*size : {&Shape::m, &Shape::n, &Shape::k}) {
      all.*size = multiple * step.*size + offset * (size == &Shape::m ? m_unit : 1);
      with([&](Problem& p) { p.shape.*size = all.*size; });
    }
    with([&](Problem& p) { p.shape = all; });
  }
  with([](Problem& p) { p.shape.batch = 0; });
  // One cluster takes every tile, so that each buffer is used again: with a K that goes round the stages, and
  // with one too short for them to hold back any warp.
  const Tiling tiling = each.tiling();
  for (const i64 k : {base.shape.k + step.k * tiling.stages, i64{8}}) {
    with([&](Problem& p) {
      p.shape = {step.m + m_unit, p.shape.n, k, k == 8 ? 2 : 1};
      p.max_multiprocessors = tiling.cluster.area() * tiling.cluster_splits;
    });
  }
  base.c_equals_d = false;  // so that C and D can move apart
  with([&](Problem& p) { p.ld_padding = aligned; });
  with([](Problem& p) { p.d.ld = p.c.ld = p.shape.m + 1; });
  with([](Problem& p) { std::tie(p.ld_padding, p.ld_multiple) = std::pair(1, 1); });
  for (Storage Problem::*operand : {&Problem::a, &Problem::b, &Problem::c, &Problem::d}) {
    with([&](Problem& p) { (p.*operand).offset = 1; });
  }
  with([](Problem& p) { p.a.offset = p.b.offset = p.c.offset = p.d.offset = p.bias_offset = 1; });
  with([&](Problem& p) { p.a.offset = p.b.offset = p.c.offset = p.d.offset = aligned; });
  return problems;
}

// Sides around each count of tiles or steps up to 5, since a triangle folds by whether that is odd.
std::vector<Problem> pattern_edge_problems(const Case& each) {
  const Problem base = edge_base(each);
  const bool is_triangle = tsm::is_triangle(base.pattern);
  const i64 step = is_triangle ? step_of(each).m : tsm::stair_step;
  std::vector<Problem> problems;
  for (const i64 side : {i64{0}, i64{1}, step - 1, step, step + 1, 2 * step + 3, 4 * step, 4 * step + 1}) {
    Shape& shape = problems.emplace_back(base).shape;
    if (is_triangle || stair_side(base.pattern) == Side::a) shape.m = side;
    if (is_triangle || stair_side(base.pattern) == Side::b) shape.n = side;
    if (!is_triangle) shape.k = side;
  }
  return problems;
}

// The case's own conversions and epilogue.
Problem with_special_values(const Case& each) {
  Problem problem = edge_base(each);
  problem.special_values = true;
  problem.fill = {};
  problem.shape = {std::max(problem.shape.m, special_side), std::max(problem.shape.n, special_side),
                   problem.shape.k, 1};
  return problem;
}

// With all that an epilogue reads and writes. The bias and E take each type and direction in turn.
Problem through_activation(Problem problem, tsm::Activation activation) {
  const auto turn = static_cast<std::size_t>(activation);
  std::vector<DataType> floats;
  std::ranges::remove_copy(auxiliary_types(problem.type().output), std::back_inserter(floats), DataType::i32);
  problem.shape.m = problem.shape.n = special_side;
  problem.beta = 1;
  if (!is_complex(problem.input)) problem.activation = activation;
  if (problem.activation != tsm::Activation::none) std::tie(problem.p0, problem.p1) = std::pair(-0.5, 3);
  if (problem.indexed) return problem;
  problem.bias = turn % 2 == 0 ? VectorUse::along_m : VectorUse::along_n;
  problem.bias_type = problem.e_type = floats[turn % floats.size()];
  problem.use_e = true;
  if (row_of(activation).reads_e) problem.e_type = floats.front();  // the widest, whose cube overflows
  if (is_complex(problem.input)) return problem;
  problem.amax = true;
  if (activation == tsm::Activation::none) {
    const OperandFormats formats = problem.type().formats;
    problem.bias_gradient = !formats.is_compressed(Side::a)   ? GradientOf::a
                            : !formats.is_compressed(Side::b) ? GradientOf::b
                                                              : GradientOf::d;
  }
  return problem;
}

// Whatever the case's own epilogue is: the short ways out of whole tiles, and every activation.
std::vector<Problem> special_problems(const Case& each) {
  const Problem own = with_special_values(each);
  Problem plain{own.input, own.output, own.trans_a, own.trans_b, own.formats, own.shape};
  if (own.type().b != own.input) plain.input_b = own.input_b;
  plain.quantised_a = own.quantised_a;
  plain.quantised_b = own.quantised_b;
  plain.fast_sums = own.fast_sums;
  plain.grouped = own.grouped;
  plain.routing = own.routing;
  plain.indexed = own.indexed;
  plain.ld_multiple = own.ld_multiple;
  plain.special_values = true;

  std::vector<Problem> problems{plain, plain};
  problems.back().bias = VectorUse::along_m;
  for (const auto& [activation, name] : names(tsm::Activation{})) {
    if (activation == tsm::Activation::none || !is_complex(own.input))
      problems.push_back(through_activation(plain, activation));
  }
  if (own.indexed) std::erase_if(problems, [](const Problem& each) { return !each.objection().empty(); });
  return problems;
}

}  // namespace

std::vector<Case> edge_cases(const std::vector<Case>& cases, const Target& target) {
  std::vector<Case> edges;
  std::set<std::tuple<std::string, std::optional<int>, std::optional<bool>, std::string>> seen;
  std::set<std::tuple<std::string, DataType, DataType, std::string>> converted;
  std::set<std::tuple<std::string, std::optional<int>, std::optional<bool>>> activated;
  for (const Case& each : cases) {
    if (each.rejected != nullptr) continue;
    const auto add = [&](const Problem& problem, const Parameters& parameters) {
      edges.push_back({.place = each.place,
                       .problem = problem,
                       .parameters = parameters,
                       .multiprocessors = each.multiprocessors});
    };
    const std::string kernel = each.kernel();
    const std::string& epilogue = each.problem.epilogue;
    if (each.problem.pattern != Pattern::whole) {
      const std::string variant = kernel + name_of(each.problem.pattern);
      if (!seen.emplace(variant, each.parameters.splits, each.parameters.stream_k, epilogue).second) continue;
      for (const Problem& problem : pattern_edge_problems(each)) add(problem, each.parameters);
      continue;
    }
    if (converted.emplace(kernel, each.problem.stored_a(), each.problem.stored_b(), epilogue).second)
      add(with_special_values(each), each.parameters);
    if (!seen.emplace(kernel, each.parameters.splits, each.parameters.stream_k, epilogue).second) continue;
    Parameters fallback = fallback_parameters(each.problem.type(), target);
    fallback.splits = each.parameters.splits;
    for (const Problem& problem : edge_problems(each)) {
      const bool is_aligned = problem.matrix_a().suits_tma() && problem.matrix_b().suits_tma();
      if (problem.indexed && !problem.objection().empty()) continue;
      if (is_aligned || each.parameters.family != Family::transposing) add(problem, each.parameters);
      // Without a workspace, the runtime sends unaligned operands to simt.
      if (!is_aligned && each.tiling().needs_alignment() && !problem.indexed) add(problem, fallback);
    }
    if (each.parameters.epilogue_kernel == EpilogueKernel::compiled) continue;
    if (!activated.emplace(kernel, each.parameters.splits, each.parameters.stream_k).second) continue;
    for (const Problem& problem : special_problems(each)) {
      if (each.parameters.is_general() || problem.expression()) add(problem, each.parameters);
    }
  }
  return edges;
}

}  // namespace tilesmith
