// The selector, on shapes whose kernels bench --all-kernels has timed on an H100 or an H200.
#include <cmath>
#include <ranges>

#include "generator/library/calibration.hpp"
#include "runtime/library/selector.hpp"
#include "runtime/model/realignment.hpp"
#include "support/text.hpp"
#include "tests/helpers.hpp"
#include "tools/harness/timing.hpp"
#include "tools/operations/gemm/bench/measure.hpp"
#include "tools/readers/shape_list.hpp"

namespace tilesmith {
namespace {

class Replaying : public testing::Test {
 protected:
  struct Record {
    std::string label;
    GemmRequest call;
    std::map<std::string, double> times;
  };

  // The shipped winners and the general kernels, as generate would list them.
  Replaying() {
    Notes notes;
    results_ = current_results(read_results(source_folder() / "configs/tuned/h100.jsonl", notes), target_);
    LibraryPlan plan(target_);
    for (const TuningResult& winner : winners(results_)) {
      plan.add_tuned(winner.as_case());
      tuned_.insert(table_key(winner.problem));
    }
    Config general = load_configs({source_folder() / "configs/library/general.yaml",
                                   source_folder() / "configs/library/epilogues.yaml",
                                   source_folder() / "configs/library/interpreters.yaml"});
    general_ = expand_cases(general, target_);
    for (const Case& each : general_) {
      if (each.rejected == nullptr) plan.add_solution(each);
    }
    const Calibration calibration = calibrate(results_, target_);
    table_.constants = calibration.constants;
    table_.solutions.assign(plan.solutions.begin(), plan.solutions.end());
    for (const KernelPlan& each : plan.kernels()) {
      Kernel& kernel = table_.kernels.emplace_back(each.kernel);
      if (kernel.tiling) kernel.tiling->pace = calibration.pace_of(kernel.name);
    }
  }

  // Not the untuned shapes of docs/results: a test on them would make them part of the model's fit.
  static std::vector<Record> survey(const std::string& card) {
    std::vector<Record> all;
    for (const fs::path& file : fs::directory_iterator(source_folder() / "configs/tuned")) {
      if (!file.filename().string().starts_with(card + "-survey-")) continue;
      for (const ShapeList::Row& row : read_shape_list(file).rows) {
        Record& record = all.emplace_back(Record{row.problem.value().label(), row.problem->request()});
        for (const std::string& entry : split(row.cells.back(), " ")) {
          const std::vector<std::string> parts = split(entry, "=");
          record.times[parts.at(0)] = std::stod(parts.at(1));
        }
      }
    }
    return all;
  }

  // For each shape, the best time over that of the launch that the model likes best among those timed.
  std::vector<double> qualities(const std::string& card, const SurveyedGpu& gpu) const {
    const Selector selector(table_, {.multiprocessors = target_.multiprocessors,
                                     .memory_bytes_per_microsecond = gpu.memory_bytes_per_microsecond});
    std::vector<double> found;
    for (const Record& record : survey(card)) {
      std::map<double, double> by_estimate;
      for (const Solution& solution : selector.solutions_for(record.call.type)) {
        const Kernel& kernel = table_.kernels[solution.kernel];
        const Estimate cost = selector.cost(solution, record.call, realignment_bytes(record.call));
        const auto timed = record.times.find(launch_label(kernel, cost.division));
        if (kernel.tiling->family == Family::wgmma && timed != record.times.end())
          by_estimate[cost.microseconds] = timed->second;
      }
      if (by_estimate.empty()) throw std::runtime_error("no choice was timed for " + record.label);
      found.push_back(std::ranges::min(record.times | std::views::values) / by_estimate.begin()->second);
    }
    return found;
  }

  static double geometric_mean(const std::vector<double>& values) {
    double logarithms = 0;
    for (const double value : values) logarithms += std::log(value);
    return std::exp(logarithms / static_cast<double>(values.size()));
  }

  const Target target_ = find_target("sm_90a");
  std::vector<TuningResult> results_;
  Table table_;
  std::set<TableKey> tuned_;
  std::vector<Case> general_;
};

TEST_F(Replaying, TheChoicesComeNearTheBestKernelsOnAnH200) {
  const std::vector<double> found = qualities("h200", surveyed_gpus[1]);
  ASSERT_GE(found.size(), 45);
  EXPECT_GE(geometric_mean(found), 0.98);
  EXPECT_GE(std::ranges::min(found), 0.85);
}

TEST_F(Replaying, TheChoicesComeNearTheBestKernelsOnAnH100) {
  const std::vector<double> found = qualities("h100", surveyed_gpus[0]);
  ASSERT_GE(found.size(), 100);
  EXPECT_GE(geometric_mean(found), 0.97);
  EXPECT_GE(std::ranges::min(found), 0.8);
}

// No survey has these families, which share the constants.
TEST_F(Replaying, TheModelAlsoRanksTheTunedKernelsOfPackedWeightsAndWideTypes) {
  std::erase_if(results_,
                [](const TuningResult& result) { return result.parameters.family == Family::wgmma; });
  const std::vector<double> found = choice_qualities(results_, calibrate(results_, target_), target_);
  ASSERT_GE(found.size(), 20);
  EXPECT_GE(geometric_mean(found), 0.97);
}

TEST_F(Replaying, TheBoundsThatSpeedAChoiceNeverChangeIt) {
  const Selector selector(table_, {target_.multiprocessors});
  std::vector<Record> all = survey("h100");
  std::ranges::copy(survey("h200"), std::back_inserter(all));
  for (const Record& record : all) {
    const auto cost = [&](const Solution& solution) {
      return selector.cost(solution, record.call, realignment_bytes(record.call)).microseconds;
    };
    EXPECT_EQ(cost(selector.select(record.call).solution),
              cost(std::ranges::min(selector.solutions_for(record.call.type), {}, cost)))
        << record.label;
  }
}

TEST_F(Replaying, AGroupedKernelLosesToItsPlainTwinAsMuchAsItWasSeenTo) {
  const auto twin = std::ranges::find(general_, "wgmma_f16_f16_TN_MT128x256_DU64_S4_CD2x1", &Case::kernel);
  const Tiling plain = twin->tiling();
  Tiling grouped = plain;
  grouped.type.grouped = true;
  std::vector<double> errors;
  for (const Record& record : survey("h100")) {
    const auto seen = record.times.find("GROUPED_MT128x256_DU64_S4_CD2x1/1");
    if (seen == record.times.end() || record.call.shape.multiply_adds() < 2e10) continue;
    const auto modelled = [&](const Tiling& tiling) {
      return estimate(tiling, CallProfile(record.call), {.splits = 1}, 0, target_.multiprocessors)
          .microseconds;
    };
    errors.push_back(seen->second / record.times.at("MT128x256_DU64_S4_CD2x1/1") -
                     modelled(grouped) / modelled(plain));
  }
  ASSERT_GT(errors.size(), 10);
  EXPECT_NEAR(median(errors), 0, 0.012);
}

// A tuned shape brings only its winner to a library.
TEST_F(Replaying, NoTunedShapeHidesAGeneralKernel) {
  for (const Case& each : general_)
    EXPECT_FALSE(tuned_.contains(table_key(each.problem))) << each.description();
}

}  // namespace
}  // namespace tilesmith
