#include "tools/operations/gemm/tune/result_format.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "generator/library/calibration.hpp"
#include "generator/library/thinning.hpp"
#include "tools/operations/gemm/tune/section.hpp"

namespace tilesmith {
namespace {

// Each winner, after the best brief time of each of the library's kernels on its problem: enough to fit the
// cost model again, and to judge its choices.
std::string compact_records(const std::vector<TuningResult>& current, const std::vector<TuningResult>& best) {
  constexpr std::size_t most_rivals = 8;
  std::set<std::string> kernels;
  for (const TuningResult& winner : best) kernels.insert(winner.as_case().kernel());
  std::map<std::string, std::multimap<double, const TuningResult*>> rivals;
  for (const TuningResult& result : current) {
    if (result.microseconds && !result.is_final() && kernels.contains(result.as_case().kernel())) {
      rivals[describe(settings_of(result.problem))].emplace(*result.microseconds, &result);
    }
  }
  std::string lines;
  for (const TuningResult& winner : best) {
    std::set<std::string> listed;
    for (const auto& [time, rival] : rivals[describe(settings_of(winner.problem))]) {
      if (listed.size() < most_rivals && listed.insert(rival->as_case().kernel()).second)
        lines += result_line(*rival);
    }
    if (winner.is_final()) lines += result_line(winner);
  }
  return lines;
}

TableKey without_epilogue(TableKey key) {
  key.first.epilogue = {};
  return key;
}

std::string failure_lines(const std::vector<TuningResult>& current) {
  std::string lines;
  for (const TuningResult& result : current) {
    if (!result.microseconds) lines += result_line(result);
  }
  return lines;
}

std::vector<TuningResult> thinned_out(const std::vector<TuningResult>& current, int most,
                                      const Target& target) {
  Thinned thinned = keep_best_kernels(current, most, target);
  fmt::print("with at most {} kernels, the workload takes about {:.1f} % longer\n", most,
             std::max(0.0, 100 * (thinned.slowdown - 1)));
  return std::move(thinned.results);
}

std::vector<TuningResult> current_among(const Results& results, const Target& target) {
  return current_results(values_among<TuningResult>(results), target);
}

class GemmResultFormat final : public ResultFormat {
 public:
  ResultFiles files() const override { return {"results.jsonl", "winners.jsonl", "parameters"}; }

  AnyResult decode(const nlohmann::ordered_json& record) const override {
    const TuningResult result = decode_gemm_result(record);
    return {describe(settings_of(result.problem)), result.target, result.gpu, result};
  }

  std::string line_of(const AnyResult& result) const override {
    return result_line(std::any_cast<const TuningResult&>(result.value));
  }

  bool has_winner(const Results& results, const Target& target) const override {
    return !winners(current_among(results, target)).empty();
  }

  std::set<std::string> failed_kernels(const Results& results, const Target& target) const override {
    return tilesmith::failed_kernels(values_among<TuningResult>(results), target);
  }

  std::size_t count_lost(const Table& table, const Results& results) const override {
    std::set<std::pair<TableKey, std::string>> measured;  // a migrated entry has no GPU and no epilogue
    for (const TuningResult& result : values_among<TuningResult>(results)) {
      if (result.target == table.target && result.stage != Stage::dropped)
        measured.insert(
            {{table_key(result.problem), result.gpu}, {without_epilogue(table_key(result.problem)), ""}});
    }
    return std::ranges::count_if(table.tuned, [&](const TunedShape& tuned) {
      return !measured.contains({{tuned.type, tuned.shape}, tuned.gpu});
    });
  }

  Contribution add_to(LibraryPlan& plan, const Results& results, const Cases& cases, const Target& target,
                      std::optional<int> max_kernels) const override {
    const std::vector<TuningResult> all = values_among<TuningResult>(results);
    std::vector<std::vector<TuningResult>> by_gpu = current_results_by_gpu(all, target);
    Contribution contribution{.is_unused = !all.empty() && by_gpu.empty()};
    std::vector<TuningResult> best;
    for (std::vector<TuningResult>& current : by_gpu) {
      const std::string failures = failure_lines(current);
      if (max_kernels) current = thinned_out(current, *max_kernels, target);
      const std::vector<TuningResult> own = winners(current);
      best.insert(best.end(), own.begin(), own.end());
      contribution.winner_lines += compact_records(current, own) + failures;
    }

    // A tuned shape brings its winner, and none of the candidates that lost.
    std::set<TableKey> is_tuned;
    for (const TuningResult& winner : best) is_tuned.insert(table_key(winner.problem));
    const std::set<std::string> failed = tilesmith::failed_kernels(all, target);
    for (const Case& each : values_of<Case>(cases)) {
      if (each.rejected == nullptr && !is_tuned.contains(table_key(each.problem)))
        plan.add_solution(trusted_case(each, failed, target));
    }
    for (const TuningResult& winner : best) {
      const Case each = winner.as_case();
      plan.add_tuned(each, winner.gpu);
      contribution.winners.push_back(
          {each.description(), winner.microseconds.value(), each.kernel(), winner.source});
    }
    // Times of two GPUs do not compare, so the model is that of the one with the most.
    if (!by_gpu.empty())
      plan.calibration = calibrate(*std::ranges::max_element(by_gpu, {}, std::ranges::size), target);
    return contribution;
  }

  nlohmann::json section(const Results& results, const Target& target) const override {
    return tuning_section(current_among(results, target), target);
  }

  std::vector<Timing> timings(const Results& results, const Target& target) const override {
    std::vector<Timing> times;
    for (const TuningResult& winner : winners(current_among(results, target)))
      times.push_back(
          {.problem = winner.problem, .microseconds = winner.microseconds.value(), .gpu = winner.gpu});
    return times;
  }
};

}  // namespace

const ResultFormat& gemm_result_format() {
  static const GemmResultFormat format;
  return format;
}

}  // namespace tilesmith
