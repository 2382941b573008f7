#include "tools/operations/contraction/cases.hpp"

#include <fmt/core.h>

#include "runtime/model/contraction/steps.hpp"

namespace tilesmith {
namespace {

using namespace contraction;

std::vector<ContractionProblem> edge_problems(ContractionProblem base) {
  // Strides and pads may be meant for the extents, so those only shrink.
  for (auto& [index, extent] : base.extents) extent = std::min<i64>(extent, base.extents.size() > 4 ? 4 : 16);
  std::vector<ContractionProblem> edges;
  for (const auto& [index, extent] : base.extents) {
    for (const i64 size : {i64{0}, i64{1}, (extent - 1) | 1})
      edges.emplace_back(base).extents[index] = std::clamp<i64>(size, 0, extent);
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
          {"batch > 1", problem.shape().batch > 1},
          {"an offset", problem.offset != 0},
          {"GSU > 1", each.product.parameters.splits > 1}};
}

CaseSettings with_all_features() {
  return {{{"Einsum", "bcx,bkwc->bwk"},
           {"Extents", "b=2 c=100 k=20 w=30 x=3"},
           {"DataType", "f32"},
           {"MirrorA", "x"},
           {"ZeroPadB", "wc/1/1"},
           {"Offset", "1"},
           {"Beta", "2"},
           {"ActivationType", "relu"},
           {"Copies", "ABD"}},
          {{"GlobalSplitU", "2"}}};
}

}  // namespace

std::string ContractionCase::description() const {
  return describe(problem()) + product.description().substr(describe(settings_of(product.problem)).size());
}

void ContractionCase::add_kernels(LibraryPlan& plan) const {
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
      if (!target.runs_warp_specialised()) edge.indexed = false;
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
  std::map<std::string, bool> crossed;
  for (const CasePointer& each : passed) {
    const Features features = features_of(dynamic_cast<const ContractionCase&>(*each));
    for (auto one = features.begin(); one != features.end(); ++one) {
      for (auto other = one + 1; other != features.end(); ++other)
        crossed[fmt::format("{} contraction: {} with {}", target.name, one->first, other->first)] |=
            one->second && other->second;
    }
  }
  Coverage coverage{crossed.size()};
  for (const auto& [pair, is_crossed] : crossed) {
    if (!is_crossed) coverage.gaps.push_back(pair);
  }
  coverage.missing = coverage.gaps.size();
  if (with_closing && coverage.missing != 0) coverage.closing = {with_all_features()};
  return coverage;
}

}  // namespace tilesmith
