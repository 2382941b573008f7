// The selector, on shapes whose kernels bench --all-kernels has timed on an H100.
#include <fmt/core.h>

#include <cmath>
#include <ranges>

#include "generator/table/calibration.hpp"
#include "runtime/core/realignment.hpp"
#include "runtime/core/selector.hpp"
#include "support/text.hpp"
#include "tests/helpers.hpp"
#include "tools/bench/measure.hpp"
#include "tools/harness/timing.hpp"
#include "tools/workload/shape_list.hpp"

namespace tilesmith {
namespace {

constexpr std::array recordings{"configs/tuned/h100-survey", "docs/results/h100-untuned"};

class Replaying : public testing::Test {
 protected:
  struct Record {
    std::string label;
    GemmCall call;
    std::map<std::string, double> times;
  };

  // The shipped winners and the general kernels, as generate would list them.
  Replaying() {
    Notes notes;
    const auto results =
        current_results(read_results(source_folder() / "configs/tuned/h100.jsonl", notes), target_);
    LibraryPlan plan(target_);
    for (const TuningResult& winner : winners(results)) {
      plan.add_tuned(winner.as_case());
      tuned_.insert(table_key(winner.problem));
    }
    Config general = load_configs({source_folder() / "configs/library/general.yaml"});
    general_ = expand_cases(general, target_);
    for (const Case& each : general_) {
      if (each.rejected == nullptr) plan.add_solution(each);
    }
    const Calibration calibration = calibrate(results, target_);
    table_.constants = calibration.constants;
    table_.solutions.assign(plan.solutions().begin(), plan.solutions().end());
    for (const KernelPlan& each : plan.kernels()) {
      Kernel& kernel = table_.kernels.emplace_back(each.kernel);
      if (kernel.tiling) kernel.tiling->pace = calibration.pace_of(kernel.name);
    }
  }

  static std::vector<Record> records(const std::string& stem) {
    std::vector<Record> all;
    for (const char* kind : {"dense", "sparse24"}) {
      for (const ShapeList::Row& row :
           read_shape_list(source_folder() / fmt::format("{}-{}.csv", stem, kind)).rows) {
        const tsm_gemm_args args = row.problem.value().arguments();
        Record& record = all.emplace_back(Record{row.problem->label(), GemmCall(&args)});
        record.call.workspace_bytes = largest_workspace;
        for (const std::string& entry : split(row.cells.back(), " ")) {
          const std::vector<std::string> parts = split(entry, "=");
          record.times[parts.at(0)] = std::stod(parts.at(1));
        }
      }
    }
    return all;
  }

  // The best time, over that of the model's favourite among the launches that were timed.
  double quality(const Selector& selector, const Record& record) const {
    std::map<double, double> by_estimate;
    for (const Solution& solution : selector.solutions_for(record.call.type)) {
      const Estimate estimate = selector.cost(solution, record.call, realignment_bytes(record.call));
      const auto timed = record.times.find(launch_label(table_.kernels[solution.kernel], estimate.division));
      if (timed != record.times.end()) by_estimate.emplace(estimate.microseconds, timed->second);
    }
    if (by_estimate.empty()) return 0;
    return std::ranges::min(record.times | std::views::values) / by_estimate.begin()->second;
  }

  const Target target_ = find_target("sm_90a");
  Table table_;
  std::set<TableKey> tuned_;
  std::vector<Case> general_;
};

TEST_F(Replaying, TheChoicesComeNearTheBestKernels) {
  const Selector selector(table_, target_.multiprocessors);
  for (const char* stem : recordings) {
    const std::vector<Record> all = records(stem);
    ASSERT_GE(all.size(), 100);
    double logarithms = 0;
    for (const Record& record : all) {
      const double found = quality(selector, record);
      EXPECT_GE(found, 0.8) << record.label;
      logarithms += std::log(found);
    }
    EXPECT_GE(std::exp(logarithms / static_cast<double>(all.size())), 0.97) << stem;
  }
}

TEST_F(Replaying, TheBoundsThatSpeedAChoiceNeverChangeIt) {
  const Selector selector(table_, target_.multiprocessors);
  for (const char* stem : recordings) {
    for (const Record& record : records(stem)) {
      const auto cost = [&](const Solution& solution) {
        return selector.cost(solution, record.call, realignment_bytes(record.call)).microseconds;
      };
      EXPECT_EQ(cost(selector.select(record.call).solution),
                cost(std::ranges::min(selector.solutions_for(record.call.type), {}, cost)))
          << record.label;
    }
  }
}

TEST_F(Replaying, AGroupedKernelLosesToItsPlainTwinAsMuchAsItWasSeenTo) {
  const auto twin = std::ranges::find(general_, "wgmma_f16_f16_TN_MT128x256_DU64_S4_CD2x1", &Case::kernel);
  const Tiling plain = twin->tiling();
  Tiling grouped = plain;
  grouped.type.grouped = true;
  std::vector<double> errors;
  for (const Record& record : records(recordings.front())) {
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
