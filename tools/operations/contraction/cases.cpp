#include "tools/operations/contraction/cases.hpp"

#include <fmt/core.h>

#include "generator/families/indexed.hpp"
#include "runtime/model/contraction/steps.hpp"
#include "tools/operations/gemm/check/budget.hpp"

namespace tilesmith {
namespace {

using namespace contraction;

std::vector<ContractionProblem> edge_problems(ContractionProblem base) {
  // Strides and pads may be meant for the extents, so those only shrink.
  for (auto& [index, extent] : base.extents) extent = std::min<i64>(extent, base.extents.size() > 4 ? 4 : 16);
  std::vector<ContractionProblem> edges;
  for (const auto& [index, extent] : base.extents) {
    const i64 of_d = base.extent_of(index, true);
    for (const i64 size : {i64{0}, i64{1}, (of_d - 1) | 1})
      edges.emplace_back(base).extents[index] =
          std::clamp<i64>(size, 0, of_d) * (base.is_gated(index) ? 2 : 1);
  }
  for (Copies copies = 0; copies <= all_copies; ++copies) {
    for (const bool indexed : {false, true}) {
      ContractionProblem& edge = edges.emplace_back(base);
      std::tie(edge.copies, edge.indexed) = std::pair(copies, indexed);
    }
  }
  edges.emplace_back(base).offset = 1;
  base.alpha = base.alpha_imag = 0;
  edges.push_back(base);
  return edges;
}

using Features = std::vector<std::pair<const char*, bool>>;

Features features_of(const ContractionCase& each) {
  const ContractionProblem& problem = each.value;
  std::array<bool, roles> is_copied{};
  for (const Step& step : problem.steps()) {
    if (const auto* const copy = std::get_if<CopyStep>(&step)) is_copied[copy->role] = true;
  }
  const auto either = [](const auto& both) { return !both[0].empty() || !both[1].empty(); };
  return {{"a copy of A", is_copied[of_a]},
          {"a copy of B", is_copied[of_b]},
          {"a copy of D", is_copied[of_d]},
          {"padding", either(problem.pads)},
          {"a mirrored index", either(problem.mirrored)},
          {"beta", problem.reads_c()},
          {"an activation", problem.activation != tsm::Activation::none},
          {"an expression", !problem.epilogue.empty()},
          {"a gate", problem.gating() != Gating::none},
          {"batch > 1", problem.shape().batch > 1},
          {"an offset", problem.offset != 0},
          {"GSU > 1", each.product.parameters.splits > 1}};
}

// An expression takes the place of beta and the activation.
bool exclude_each_other(std::string_view one, std::string_view later) {
  return (one == "beta" || one == "an activation") && (later == "an expression" || later == "a gate");
}

CaseSettings with_all_features(bool indexed, bool has_expression) {
  CaseSettings all{{{"Einsum", "bcx,bkwc->bwk"},
                    {"Extents", "b=2 c=100 k=20 w=30 x=3"},
                    {"DataType", "f32"},
                    {"MirrorA", "x"},
                    {"ZeroPadB", "wc/1/1"},
                    {"Offset", "1"},
                    {"Indexed", indexed ? "true" : "false"},
                    {"Copies", "ABD"}},
                   {{"GlobalSplitU", "2"}}};
  const Settings epilogue = has_expression
                                ? Settings{{"Epilogue", "bias: per_n; D = even(acc + bias) * odd(acc)"}}
                                : Settings{{"Beta", "2"}, {"ActivationType", "relu"}};
  all.first.insert(all.first.end(), epilogue.begin(), epilogue.end());
  return all;
}

// With a smaller extent, if the same kernel then runs. An odd one stays odd.
std::optional<ContractionCase> halved(const ContractionCase& each, char index, const Target& target) {
  ContractionProblem problem = each.value;
  i64& extent = problem.extents.at(index);
  if (extent < 4) return std::nullopt;
  extent = extent / 4 * 2 + extent % 2;
  problem.indexed = each.product.problem.indexed;
  try {
    problem.settle();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  std::optional<Case> product = legal_case(problem.products().front(), each.product.parameters, target);
  if (!product || product->kernel() != each.kernel()) return std::nullopt;
  product->place = each.place();
  return ContractionCase(problem, *product);
}

// Halves extents, the longest first, for as long as `takes` accepts one.
template <class Takes>
ContractionCase halved_while(ContractionCase each, const Target& target, const Takes& takes) {
  for (bool has_shrunk = true; std::exchange(has_shrunk, false);) {
    std::vector<std::pair<char, i64>> extents(each.value.extents.begin(), each.value.extents.end());
    std::ranges::stable_sort(extents, std::greater(), &std::pair<char, i64>::second);
    for (auto index = extents.begin(); index != extents.end() && !has_shrunk; ++index) {
      const std::optional<ContractionCase> half = halved(each, index->first, target);
      has_shrunk = half && takes(each, *half);
      if (has_shrunk) each = *half;
    }
  }
  return each;
}

}  // namespace

Case ContractionCase::as_one_product() const {
  Case all = product;
  all.problem.shape.batch *= std::ranges::count_if(
      value.steps(), [](const Step& step) { return std::holds_alternative<ProductStep>(step); });
  return all;
}

// Small matrices cost whole tiles.
double ContractionCase::work() const {
  const auto [m, n, k, batch] = as_one_product().problem.shape;
  const Extent tile = product.parameters.tile.value();
  return work_of({round_up<i64>(m, tile.m), round_up<i64>(n, tile.n), k, batch});
}

CasePointer ContractionCase::smaller(double most_work, const Target& target) const {
  const ContractionCase found = halved_while(
      *this, target, [&](const AnyCase& now, const AnyCase& /*half*/) { return now.work() > most_work / 8; });
  return found.work() <= most_work ? std::make_shared<ContractionCase>(found) : nullptr;
}

CasePointer ContractionCase::shrunk(const Fails& fails, const Target& target) const {
  return std::make_shared<ContractionCase>(
      halved_while(*this, target, [&](const AnyCase& /*now*/, const AnyCase& half) { return fails(half); }));
}

std::string ContractionCase::description() const {
  return describe(problem()) + product.description().substr(describe(settings_of(product.problem)).size());
}

void ContractionCase::add_kernels(LibraryPlan& plan) const {
  if (!value.epilogue.empty()) plan.add_epilogue(value.epilogue);
  plan.add_solution(product);
  // Parts and looped launches may be laid out otherwise than the first.
  for (const Problem& other : value.products()) {
    if (other.type() == product.problem.type()) continue;
    for (const Case& each : default_cases(other, plan.target())) plan.add_solution(each);
  }
}

Cases contraction_edges(const Cases& cases, const Target& target) {
  Cases edges;
  std::set<ContractionProblem> seen;
  for (const CasePointer& each : cases) {
    for (ContractionProblem& edge : edge_problems(dynamic_cast<const ContractionCase&>(*each).value)) {
      edge = on_target(edge, target);
      ContractionProblem kind = edge;
      for (auto& [index, extent] : kind.extents) extent = extent < 2 ? extent : 2 + extent % 2;
      if (!seen.insert(kind).second) continue;
      Case product = default_case(edge.products().front(), {}, target);
      product.place = each->place();
      edges.push_back(std::make_shared<ContractionCase>(edge, product));
    }
  }
  return edges;
}

Coverage contraction_coverage(const Cases& passed, const Target& target, bool with_closing) {
  // Only there does every type and epilogue have such kernels.
  const bool indexes = target.runs_warp_specialised();
  std::map<std::string, bool> crossed;
  for (const CasePointer& each : passed) {
    const auto& own = dynamic_cast<const ContractionCase&>(*each);
    Features features = features_of(own);
    if (indexes) features.emplace_back("an indexed product", own.product.problem.indexed);
    for (auto one = features.begin(); one != features.end(); ++one) {
      for (auto other = one + 1; other != features.end(); ++other) {
        if (exclude_each_other(one->first, other->first)) continue;
        crossed[fmt::format("{} contraction: {} with {}", target.name, one->first, other->first)] |=
            one->second && other->second;
      }
    }
  }
  Coverage coverage{crossed.size()};
  for (const auto& [pair, is_crossed] : crossed) {
    if (!is_crossed) coverage.gaps.push_back(pair);
  }
  coverage.missing = coverage.gaps.size();
  if (with_closing && coverage.missing != 0)
    coverage.closing = {with_all_features(indexes, false), with_all_features(indexes, true)};
  return coverage;
}

}  // namespace tilesmith
