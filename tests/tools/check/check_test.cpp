#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tests/helpers.hpp"
#include "tools/operations/gemm/check/budget.hpp"
#include "tools/operations/gemm/check/coverage.hpp"
#include "tools/operations/gemm/check/edges.hpp"
#include "tools/operations/gemm/check/features.hpp"
#include "tools/operations/gemm/check/random_cases.hpp"

namespace tilesmith {
namespace {

class Check : public ScratchTest {
 protected:
  static std::string grid(const std::string& sizes,
                          const std::string& parameters = "MacroTile: 64x64, GlobalSplitU: [1, 2]") {
    return "Problems: [{DataType: f16, Transpose: TN, " + sizes +
           ", Parameters: {DepthU: 64, ClusterDim: 1x1, " + parameters + "}}]";
  }

  std::multiset<std::string> ids_with(const std::string& status) const {
    std::multiset<std::string> ids;
    const nlohmann::json all = report();
    for (const auto& each : all.at("cases")) {
      if (each.at("status") == status) ids.insert(each.at("id").get<std::string>());
    }
    return ids;
  }

  const Target target_ = find_target("sm_90a");
};

TEST_F(Check, ReportsCountEveryCase) {
  const fs::path config = file(
      "a <b> & 'c'.yaml",
      grid("M: 70, N: 9, K: 136", "Family: [wgmma, simt], MacroTile: [64x64, 512x512], GlobalSplitU: 1"));
  ASSERT_TRUE(ended(check_file(config, {"--junit", path("junit.xml")}), 0,
                    {"1 passed on wgmma", "2 passed on simt"}));
  const nlohmann::json json = report();
  EXPECT_EQ((std::array<int, 4>{json["passed"], json["failed"], json["skipped"], json["rejected"]}),
            (std::array{3, 0, 0, 1}));
  EXPECT_EQ(json["cases"][0]["kernel"], "wgmma_f16_f16_TN_MT64x64_DU64_S8_CD1x1");
  EXPECT_EQ(json["cases"][1]["status"], "rejected");
  EXPECT_EQ(json["cases"][2]["family"], "simt");

  boost::property_tree::ptree junit;
  read_xml(path("junit.xml"), junit);
  EXPECT_EQ(junit.get_child("testsuites.testsuite").count("testcase"), 4);
  EXPECT_EQ(junit.get<std::string>("testsuites.testsuite.testcase.<xmlattr>.classname"),
            config.string() + ":1");
}

TEST_F(Check, TheListHasTheCasesThatThenRun) {
  const std::string config =
      grid("M: [8, 16, 24, 32], N: [8, 16], K: 136", "MacroTile: [64x64, 512x512], GlobalSplitU: [1, 2]");
  const Command choice{"--filter", "N=8 ",   "--shard", "1/3",      "--per-kernel",
                       "2",        "--seed", "5",       "--device", "emulator"};
  ASSERT_TRUE(ended(check(config, choice), 0, {"2 passed", "not in the sample"}));
  // Only stdout, and with no Python to render a kernel.
  Command list{"sh",
               "-c",
               R"(TILESMITH_PYTHON=false "$@" 2>/dev/null)",
               "sh",
               built_program(),
               "check",
               path("config.yaml"),
               "--list"};
  list.insert(list.end(), choice.begin(), choice.end());
  const Finished run = run_command(list);
  ASSERT_TRUE(ended(run, 0, {"N=8 ", "wgmma_f16_f16_TN_MT64x64"}));
  std::multiset<std::string> listed;
  for (const std::string& line : split(trimmed(run.output), "\n"))
    listed.insert(line.substr(0, line.find(' ')));
  EXPECT_EQ(listed, ids_with("passed"));
}

TEST_F(Check, TheListNeedsNoGpuOrCompilerForAnyTarget) {
  const fs::path config =
      file("config.yaml", "Problems: [{DataType: f16, Transpose: TN, M: 64, N: 64, K: 64}]");
  for (const Target& target : all_targets()) {
    EXPECT_TRUE(ended(run_command({"env", "TILESMITH_HIP_COMPILER=false",
                                   "TILESMITH_CACHE=" + path("cache").string(), built_program(), "check",
                                   config, "--list", "--device", "emulator", "--target", target.name}),
                      0, {"mma_f16_f16_TN", "1 case would run", "for " + target.name}));
  }
  EXPECT_FALSE(fs::exists(path("cache")));
  EXPECT_TRUE(ended(tilesmith({"check", config, "--list", "--filter", "f64"}), 1, {"0 cases would run"}));
  EXPECT_TRUE(ended(tilesmith({"check", config, "--list", "--json", path("report.json")}), 2, {"excludes"}));
}

TEST_F(Check, ShardsPartitionTheGridAndFiltersNarrowIt) {
  const std::string config = grid("M: [8, 16, 24, 32], N: 8, K: 136");
  ASSERT_TRUE(ended(check(config), 0));
  const auto all = ids_with("passed");
  std::multiset<std::string> sharded;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    ASSERT_TRUE(ended(check(config, {"--shard", shard}), 0));
    sharded.merge(ids_with("passed"));
  }
  EXPECT_EQ(sharded, all);
  EXPECT_TRUE(
      ended(check(config, {"--filter", "M=16 ", "--filter", "wgmma*SplitU=2"}), 0, {"1 passed, 0 failed"}));
  EXPECT_TRUE(ended(check(config, {"--shard", "4/3"}), 2, {"--shard"}));
}

TEST_F(Check, TheReportsOfShardsMergeIntoThatOfTheWhole) {
  const std::string config = grid("M: [8, 16, 24, 32], N: 8, K: 136");
  for (const std::string shard : {"1", "2"}) {
    ASSERT_TRUE(ended(check(config, {"--shard", shard + "/2"}), 0));
    fs::rename(path("report.json"), path(shard + ".json"));
  }
  EXPECT_TRUE(ended(
      tilesmith({"merge", path("1.json"), path("2.json"), path("1.json"), "--json", path("report.json")}), 0,
      {"8 passed, 0 failed"}));
  EXPECT_EQ(ids_with("passed").size(), 8);
  EXPECT_TRUE(ended(tilesmith({"merge", path("report.json"), "--json", path("again.json")}), 0));
  EXPECT_TRUE(
      ended(tilesmith({"merge", path("2.json"), "--json", path("4.json")}), 2, {"shard 1/2 is missing"}));
  EXPECT_TRUE(ended(tilesmith({"merge", path("1.json"), "--json", path("1.json")}), 2, {"is an input"}));
  EXPECT_TRUE(ended(tilesmith({"merge", file("3.json", "[1]"), "--json", path("4.json")}), 2,
                    {"3.json: not a report"}));
}

TEST_F(Check, RanksDrawFromOneQueueAndGiveOneReport) {
  SKIP_WITHOUT_MPI();
  plant("helpers/reduce.cu.j2", "int slot = first", "int slot = first + 1");
  Command command = on_ranks(3);
  command.insert(command.end(),
                 {built_program(), "check", file("config.yaml", grid("M: [8, 16, 24, 32, 40], N: 8, K: 136")),
                  "--device", "emulator", "--jobs", "1", "--templates", path("templates"), "--opt-levels",
                  "0,1", "--json", path("report.json"), "--failures", path("failures")});
  const Finished run = run_command(command);
  EXPECT_TRUE(ended(run, 1, {"5 passed, 5 failed", "minimal case"}));
  EXPECT_EQ(run.output.find("5 passed, 5 failed"), run.output.rfind("5 passed, 5 failed"));
  EXPECT_EQ(ids_with("failed").size(), 5);
}

TEST_F(Check, ARunInWhichNothingRanIsNotAPass) {
  EXPECT_TRUE(ended(check(grid("M: 8, N: 8, K: 8"), {"--filter", "absent"}), 1, {"nothing ran"}));
}

TEST_F(Check, WhatDidNotReallyHappenIsSaid) {
  ASSERT_TRUE(ended(check(grid("M: [8, 0], N: 8, K: 128", "MacroTile: 64x64, GlobalSplitU: 7")), 0,
                    {"GlobalSplitU 7 is lowered", "1 passed on wgmma", "1 passed with nothing to multiply"}));
  EXPECT_EQ(report()["cases"][0]["splits"], 2);
  EXPECT_TRUE(
      ended(check(grid("M: 8, N: 8, K: 8, Batch: [1, 2], StrideA: 35000000000000")), 1, {"cannot allocate"}));
}

TEST_F(Check, AReportNeverOverwritesAConfig) {
  const std::string config = grid("M: 8, N: 8, K: 8");
  EXPECT_TRUE(ended(check(config, {"--junit", file("other.yaml", config)}), 2, {"is a config"}));
  EXPECT_EQ(read_file(path("other.yaml")), config);
}

TEST_F(Check, TheSeedDecidesTheInputs) {
  const auto bits = [&](const char* seed) {
    EXPECT_TRUE(ended(check(grid("M: 8, N: 8, K: 136"), {"--seed", seed}), 0));
    EXPECT_EQ(report()["cases"][0]["bits"], report()["cases"][1]["bits"]);
    return report()["cases"][0]["bits"].get<std::string>();
  };
  EXPECT_EQ(bits("1"), bits("1"));
  EXPECT_NE(bits("1"), bits("2"));
}

TEST_F(Check, ACaseOverTheBudgetIsSkippedAndASmallerOneKeepsItsRemainders) {
  ASSERT_TRUE(ended(check(grid("M: 4099, N: 4101, K: 4104, Batch: 9", "MacroTile: 64x64, GlobalSplitU: 2"),
                          {"--max-work", "100M"}),
                    0, {"1 passed, 0 failed, 1 skipped"}));
  const nlohmann::json cases = report()["cases"];
  const nlohmann::json& smaller = cases[1]["problem"];
  EXPECT_EQ(cases[0]["status"], "skipped");
  EXPECT_EQ(cases[0]["kernel"], cases[1]["kernel"]);
  EXPECT_EQ(
      (std::array{smaller["M"].get<int>() % 64, smaller["N"].get<int>() % 64, smaller["K"].get<int>() % 128}),
      (std::array{3, 5, 8}));
  EXPECT_GT(smaller["Batch"], 1);
}

TEST_F(Check, ALongGridIsSampledAndSaysSo) {
  const std::string config = grid("M: [8, 16, 24, 32, 40], N: [8, 16, 24], K: 136, Batch: [1, 2]");
  ASSERT_TRUE(ended(check(config, {"--sample", "1", "--jobs", "2"}), 0,
                    {"are sampled with seed 1", "skipped: not in the sample"}));
  EXPECT_EQ(report()["sampled"], true);
  EXPECT_TRUE(ended(check(config, {"--sample", "1", "--all"}), 0, {"60 passed, 0 failed, 0 skipped"}));
  EXPECT_TRUE(
      ended(check(config, {"--sample", "1", "--per-kernel", "7"}), 0, {"7 passed, 0 failed, 53 skipped"}));
}

TEST_F(Check, ASampleIsSeededAndCrossesEveryPairThatTheGridDoes) {
  SKIP_AS_SLOW();
  const std::vector<Case> cases = random_cases(target_, 3, 20, 400);
  const Sample sample = sample_cases(cases, true, 2, 300, 1);
  std::vector<Case> chosen;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (sample.chosen[i]) chosen.push_back(cases[i]);
  }
  EXPECT_LT(chosen.size(), cases.size() / 2);
  EXPECT_EQ(measure_coverage(chosen, target_).gaps, measure_coverage(cases, target_).gaps);
  EXPECT_EQ(sample_cases(cases, true, 2, 300, 1).chosen, sample.chosen);
  EXPECT_NE(sample_cases(cases, true, 2, 300, 2).chosen, sample.chosen);
}

TEST_F(Check, TheEdgesOfAnIndexedKernelAreOnesThatItTakes) {
  EXPECT_TRUE(ended(check(grid("M: 8, N: 8, K: 8, Indexed: true", "MacroTile: 128x16"), {"--edges"}), 0,
                    {" 0 failed"}));
}

TEST_F(Check, EdgesFollowTheKernelsOwnTile) {
  ASSERT_TRUE(ended(
      check(grid("M: 8, N: 8, K: 8, Sparse: [none, B], Beta: [0, 1]", "MacroTile: 48x64, GlobalSplitU: 2"),
            {"--edges"}),
      0));
  std::set<int> rows;
  int shifted = 0;
  const nlohmann::json cases = report()["cases"];
  for (const auto& each : cases) {
    if (each["family"] == "wgmma") rows.insert(each["problem"]["M"].get<int>());
    shifted += each["problem"].value("OffsetA", 0) == 1 ? 1 : 0;
  }
  EXPECT_EQ(rows, (std::set{0, 1, 8, 32, 47, 48, 49, 56, 96}));
  EXPECT_GT(shifted, 0);
}

TEST_F(Check, TheConfigThatClosesGapsClosesThemAll) {
  SKIP_AS_SLOW();
  const std::string config = grid("M: 8, N: 8, K: 136");
  ASSERT_TRUE(ended(check(config, {"--close-gaps", path("gaps.yaml")}), 1,
                    {"wgmma, dense: GSU > 1 with batch > 1", "simt, 2:4 B: no case passed"}));
  EXPECT_TRUE(ended(check(config, {"--close-gaps", path("gaps.yaml")}), 2, {"exists"}));
  Config both = load_configs({path("config.yaml"), path("gaps.yaml")});
  const std::vector<Case> cases = expand_cases(both, target_);
  EXPECT_EQ(measure_coverage(cases, target_).missing, 0);
  EXPECT_LT(cases.size(), 1000);
}

TEST_F(Check, EdgeCasesAreForTheDeviceOfTheirCase) {
  const Target target = find_target("sm_90a");
  Case each = default_case({.trans_a = true, .shape = {256, 256, 512}}, {}, target);
  each.multiprocessors = 78;
  const std::vector<Case> edges = edge_cases({each}, target);
  ASSERT_FALSE(edges.empty());
  EXPECT_EQ(std::ranges::count(edges, 78, &Case::multiprocessors), edges.size());
}

TEST_F(Check, OnlyPassedCasesCountTowardsCoverage) {
  const std::string config = grid("M: 8, N: 8, K: 136, Batch: 2");
  EXPECT_FALSE(contains(check(config, {"--coverage"}).output, "wgmma, dense: GSU > 1 with batch > 1"));
  plant("helpers/reduce.cu.j2", "int slot = first", "int slot = first + 1");
  EXPECT_TRUE(ended(check(config, {"--coverage"}), 1, {"wgmma, dense: GSU > 1 with batch > 1"}));
}

// A key with a feature whose samples never reach it would drop out of coverage unnoticed.
TEST_F(Check, TheSamplesOfEveryKeyReachItsFeatures) {
  const std::vector<Case> cases = random_cases(target_, 1, 200, 10);
  const auto expect_reached = [&](const auto& keys) {
    for (const auto& key : keys) {
      if (!key.feature) continue;
      std::set<std::string> seen;
      for (const Case& each : cases) seen.insert(key.feature(each.problem, each.in_effect()));
      EXPECT_GE(seen.size(), 2) << key.name;
    }
  };
  expect_reached(problem_keys());
  expect_reached(parameter_keys());
}

}  // namespace
}  // namespace tilesmith
