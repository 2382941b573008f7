#include "tools/operations/gemm/check/shrink.hpp"

namespace tilesmith {
namespace {

constexpr int most_trials = 150;

using Step = std::function<void(Case&)>;

std::vector<Step> simplifying_steps() {
  std::vector<Step> steps;
  for (const Key<Problem>& key : problem_keys()) {
    if (key.name == "M" || key.name == "N" || key.name == "K") continue;
    steps.emplace_back([reset = key.field.parse(key.field.text({}))](Case& each) { reset(each.problem); });
  }
  steps.emplace_back([](Case& each) { each.parameters.stream_k.reset(); });
  for (const int splits : {1, 2}) {
    steps.emplace_back(
        [=](Case& each) { each.parameters.splits = std::min(each.parameters.splits.value_or(2), splits); });
  }
  for (i64 Shape::*size : {&Shape::batch, &Shape::m, &Shape::n, &Shape::k}) {
    const auto lower = [&](const auto& smaller) {
      steps.emplace_back([=](Case& each) {
        i64& value = each.problem.shape.*size;
        value = std::min(value, std::max<i64>(1, smaller(value)));
        if (size == &Shape::m && value > 1 && each.problem.expression().gating() != tsm::Gating::none)
          value -= value % 2;
      });
    };
    // Multiples of 8 keep packed operands aligned.
    for (const i64 value : {1, 2, 8}) lower([=](i64 /*now*/) { return value; });
    for (const i64 part : {2, 8}) lower([=](i64 now) { return round_up<i64>(now - now / part, 8); });
    for (const i64 less : {8, 1}) lower([=](i64 now) { return now - less; });
  }
  return steps;
}

}  // namespace

Case shrink(const Case& failing, const std::function<bool(const Case&)>& fails, const Target& target) {
  std::set<std::string> tried{failing.description()};
  Case smallest = failing;
  const auto take = [&](const Step& step) {
    Case changed = smallest;
    step(changed);
    const std::optional<Case> legal = legal_case(changed.problem, changed.parameters, target);
    if (!legal || legal->kernel() != failing.kernel() || tried.size() > most_trials ||
        !tried.insert(legal->description()).second) {
      return false;
    }
    if (!fails(*legal)) return false;
    smallest = *legal;
    return true;
  };

  const std::vector<Step> steps = simplifying_steps();
  for (bool has_shrunk = true; has_shrunk;) {
    has_shrunk = false;
    for (const Step& step : steps) {
      while (take(step)) has_shrunk = true;
    }
  }
  return smallest;
}

}  // namespace tilesmith
