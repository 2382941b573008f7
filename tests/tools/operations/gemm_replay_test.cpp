// The selector, on shapes whose kernels bench --all-kernels has timed on an H100.
#include <fmt/core.h>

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
    table_.solutions.assign(plan.solutions.begin(), plan.solutions.end());
    for (const KernelPlan& each : plan.kernels()) {
      Kernel& kernel = table_.kernels.emplace_back(each.kernel);
      if (kernel.tiling) kernel.tiling->pace = calibration.pace_of(kernel.name);
    }
  }

  // Not the untuned shapes of docs/results: a test on them would make them part of the model's fit.
  static std::vector<Record> survey() {
    std::vector<Record> all;
    for (const char* kind : {"dense", "sparse24"}) {
      for (const ShapeList::Row& row :
           read_shape_list(source_folder() / fmt::format("configs/tuned/h100-survey-{}.csv", kind)).rows) {
        Record& record = all.emplace_back(Record{row.problem.value().label(), row.problem->request()});
        for (const std::string& entry : split(row.cells.back(), " ")) {
          const std::vector<std::string> parts = split(entry, "=");
          record.times[parts.at(0)] = std::stod(parts.at(1));
        }
      }
    }
    return all;
  }

  const Target target_ = find_target("sm_90a");
  Table table_;
  std::set<TableKey> tuned_;
  std::vector<Case> general_;
};

TEST_F(Replaying, TheChoicesComeNearTheBestKernels) {
  const Selector selector(table_, {target_.multiprocessors});
  const std::vector<Record> all = survey();
  ASSERT_GE(all.size(), 200);
  constexpr double worst_allowed = 0.8;
  double logarithms = 0;
  std::set<std::string> never_timed;
  for (const Record& record : all) {
    const Choice choice = selector.select(record.call);
    const std::string launch = launch_label(table_.kernels[choice.solution.kernel], choice.division);
    const auto timed = record.times.find(launch);
    if (timed == record.times.end()) never_timed.insert(record.label + ": " + launch);
    const double quality = timed == record.times.end()
                               ? worst_allowed
                               : std::ranges::min(record.times | std::views::values) / timed->second;
    EXPECT_GE(quality, worst_allowed) << record.label;
    logarithms += std::log(quality);
  }
  EXPECT_GE(std::exp(logarithms / static_cast<double>(all.size())), 0.97);
  // The survey has these kernels, but with K shared otherwise. A choice that joins them needs timing first.
  EXPECT_EQ(never_timed,
            (std::set<std::string>{"bf16 to bf16, NN, 4608x29x2944: MT64x32_DU128_S8_CD1x1_PP/3",
                                   "f16 to f16, NN, 3072x3x8192: MT128x8_DU64_S8_CD1x1/5",
                                   "f16 to f16, TN, 28480x5x12416: MT64x16_DU128_S8_CD1x1_PP/SK",
                                   "f16 to f16, TN, 2:4 A, 27648x1x4096: MT64x16_DU128_S8_CD1x1_PP/SK",
                                   "f16 to f16, TN, 3584x7x12224: MT64x16_DU128_S8_CD1x1_PP/7",
                                   "f16 to f16, TN, 3776x1x8384: MT64x16_DU128_S8_CD1x1_PP/2",
                                   "f16 to f16, TN, 5632x2x7040: MT64x16_DU128_S8_CD1x1_PP/3",
                                   "f16 to f16, TN, 5888x4x6912: MT64x16_DU128_S8_CD1x1_PP/4"}));
}

TEST_F(Replaying, TheBoundsThatSpeedAChoiceNeverChangeIt) {
  const Selector selector(table_, {target_.multiprocessors});
  for (const Record& record : survey()) {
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
  for (const Record& record : survey()) {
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
