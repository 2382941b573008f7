#include "tools/harness/edges.hpp"

namespace tilesmith {
namespace {

std::vector<Problem> edge_problems(const Case& each) {
  const Tiling tiling = each.tiling();
  const Shape step{
      i64{tiling.tile.m} * tiling.cluster.m, i64{tiling.tile.n} * tiling.cluster.n,
      i64{tiling.depth} * tiling.cluster_splits * std::min(each.parameters.splits.value_or(1), 8)};
  const int aligned = std::max(8, 16 / bytes_of(each.problem.input));
  Problem base = each.problem;
  base.a = base.b = base.c = base.d = {};
  base.metadata_layout.reset();
  base.ld_padding = 0;
  base.ld_multiple = tiling.needs_alignment() ? aligned : 1;  // so that TMA meets these very sizes
  base.shape = {step.m + 8, step.n + 8, step.k + 8, std::clamp<i64>(base.shape.batch, 1, 2)};

  std::vector<Problem> problems;
  const auto with = [&](const auto& change) { change(problems.emplace_back(base)); };
  for (const auto& [multiple, offset] : {std::pair{0, 0}, {0, 1}, {1, -1}, {1, 0}, {1, 1}, {2, 0}}) {
    Shape all = base.shape;
    for (i64 Shape::*size : {&Shape::m, &Shape::n, &Shape::k}) {
      all.*size = multiple * step.*size + offset;
      with([&](Problem& p) { p.shape.*size = all.*size; });
    }
    with([&](Problem& p) { p.shape = all; });
  }
  with([](Problem& p) { p.shape.batch = 0; });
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

}  // namespace

std::vector<Case> edge_cases(const std::vector<Case>& cases, const Target& target) {
  std::vector<Case> edges;
  std::set<std::tuple<std::string, std::optional<int>, std::optional<bool>>> seen;
  for (const Case& each : cases) {
    if (each.rejected != nullptr ||
        !seen.emplace(each.kernel(), each.parameters.splits, each.parameters.stream_k).second)
      continue;
    Parameters fallback = fallback_parameters(each.problem, target);
    fallback.splits = each.parameters.splits;
    for (const Problem& problem : edge_problems(each)) {
      edges.push_back({each.place, problem, each.parameters});
      // Without a workspace, the runtime sends unaligned operands to simt.
      const bool is_aligned = problem.matrix_a().suits_tma() && problem.matrix_b().suits_tma();
      if (!is_aligned && each.tiling().needs_alignment()) edges.push_back({each.place, problem, fallback});
    }
  }
  return edges;
}

std::vector<CsrCase> edge_cases(const std::vector<CsrCase>& cases) {
  std::vector<CsrCase> edges;
  std::set<std::string> seen;
  for (CsrCase each : cases) {
    if (each.rejected != nullptr || !seen.insert(each.kernel()).second) continue;
    const i64 tile = each.suite().geometry.tile();
    each.problem = {each.problem.operation, each.problem.type, each.problem.index_bits};
    for (const i64 size : {i64{0}, i64{1}, tile / 4, tile - 1, tile, tile + 1}) {
      for (const bool is_long_row : {false, true}) {
        CsrProblem& problem = edges.emplace_back(each).problem;
        problem.rows = is_long_row ? 3 : size;
        problem.row_length = is_long_row ? size : 1;
        problem.columns = is_long_row ? 16 * size : size;
      }
    }
  }
  return edges;
}

}  // namespace tilesmith
