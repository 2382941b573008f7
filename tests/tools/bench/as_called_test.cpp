// bench and tune time calls as programs make them: with their epilogues, and with the spacer after each.
#include <fmt/format.h>

#include "generator/families/target.hpp"
#include "generator/library/results.hpp"
#include "support/text.hpp"
#include "tests/helpers.hpp"
#include "tools/harness/spacer.hpp"

namespace tilesmith {
namespace {

constexpr int slow_spacer_us = 1000;  // the doubles' other kernels take under 20

class AsCalled : public ScratchTest {
 protected:
  Finished on_double(const Command& arguments, const std::string& vendor = "cuda") const {
    Command command = with_double(vendor);
    command.insert(command.end(), {fmt::format("DOUBLE_SPACER_US={}", slow_spacer_us), built_program()});
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.insert(command.end(), {"--device", vendor + ":0"});
    return run_command(command);
  }

  Finished bench(const std::string& epilogues, const std::string& vendor = "cuda") const {
    std::string list = "type,m,n,k,epilogue\n";
    for (const std::string& epilogue : split(epilogues, " ")) list += "f32,96,80,72," + epilogue + "\n";
    return on_double(
        {"bench", file("calls.csv", list), "--library", path("library"), "--csv", path("out.csv")}, vendor);
  }

  std::vector<std::string> cells_of_line(int line) const {
    return split(split(read_file(path("out.csv")), "\n").at(line), ",");
  }

  static testing::AssertionResult counts_one_spacer(std::optional<double> time) {
    if (time > slow_spacer_us && time < 1.1 * slow_spacer_us) return testing::AssertionSuccess();
    return testing::AssertionFailure() << time.value_or(0) << " us";
  }

  const std::string config_ = "Problems: [{DataType: f32, M: 96, N: 80, K: 72}]";
};

TEST_F(AsCalled, EachEpilogueIsTimedCheckedAndReported) {
  ASSERT_TRUE(ended(generate(config_), 0));
  ASSERT_TRUE(ended(bench("none Bias_GELU silu accumulate row_scales tensor_scales"), 0,
                    {"96x80x72, bias_gelu", "96x80x72, accumulate"}));
  EXPECT_TRUE(contains(read_file(path("out.csv")), "epilogue,ours_us,peer_us,kernel,host_us,best_peer_us,"));
  for (int line = 1; line <= 6; ++line) {
    EXPECT_TRUE(counts_one_spacer(parse_real(cells_of_line(line).at(5)))) << line;
  }
  EXPECT_EQ(cells_of_line(3).at(6), "");  // cuBLASLt has no silu
  EXPECT_TRUE(ended(tilesmith({"report", path("out.csv"), "-o", path("report.html")}), 0));
}

TEST_F(AsCalled, AReportNamesTheEpilogueAndThePeer) {
  const fs::path times = file("times.csv", "type,m,n,k,epilogue,ours_us,peer_us\nf16,8,8,8,bias_relu,2,3\n");
  ASSERT_TRUE(ended(tilesmith({"report", times, "-o", path("report.html")}), 0));
  EXPECT_TRUE(contains(read_file(path("report.html")), "8x8x8, bias_relu"));
  EXPECT_TRUE(contains(read_file(path("report.html")), "first heuristic"));
}

TEST_F(AsCalled, TheSpacerIsCountedOnAmdGpusToo) {
  SKIP_WITHOUT_AMD_COMPILER();
  ASSERT_TRUE(ended(
      tilesmith({"generate", file("config.yaml", config_), "--target", "gfx942", "-o", path("library")}), 0));
  ASSERT_TRUE(ended(bench("accumulate", "hip"), 0));
  EXPECT_TRUE(counts_one_spacer(parse_real(cells_of_line(1).at(5))));
}

TEST_F(AsCalled, TuneCountsTheSpacer) {
  const fs::path config =
      file("config.yaml",
           R"(Problems: [{DataType: f32, M: 96, N: 80, K: 72, Beta: 1, CEqualD: true, Parameters:
      {MacroTile: 64x64, GlobalSplitU: 1, StreamK: false, WorkGroupMapping: 1, DependentLaunch: true}}])");
  ASSERT_TRUE(ended(on_double({"tune", config, "-o", path("tuned")}), 0));
  Notes notes;
  EXPECT_TRUE(
      counts_one_spacer(winners(read_results(path("tuned/results.jsonl"), notes)).at(0).microseconds));
}

TEST_F(AsCalled, TheSpacerCompilesForEachVendor) {
  for (const char* const target : {"sm_90a", "sm_80", "gfx942", "gfx1201"}) {
    if (find_target(target).is_amd()) {
      SKIP_WITHOUT_AMD_COMPILER();
    }
    EXPECT_FALSE(compile_spacer(find_target(target)).empty());
  }
}

}  // namespace
}  // namespace tilesmith
