// The long sweeps: configs/regression, a real Tensile file, and random configs.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>
#include <regex>

#include "generator/emit/compiler.hpp"
#include "tests/runtime/device_test.hpp"
#include "tools/operations/gemm/check/random_cases.hpp"

namespace tilesmith {
namespace {

using Sweeps = DeviceTest;
ON_EACH_DEVICE(Sweeps);
using Regression = ScratchTest;

fs::path regression_folder() { return source_folder() / "configs/regression"; }

TEST_P(Sweeps, TheRegressionConfigsPassAndCrossEverySupportedPair) {
  EXPECT_TRUE(ended(check_file(regression_folder(), {"--device", GetParam(), "--all", "--coverage"}), 0,
                    {" 0 failed, 0 skipped"}));
}

TEST_P(Sweeps, TensilesContractionsPassUnchanged) {
  SKIP_AS_SLOW();
  const fs::path configs = tensile_configs().parent_path() / "tensile-configs-next/contractions";
  if (!fs::exists(configs)) GTEST_SKIP() << "needs " << configs;
  EXPECT_TRUE(ended(check_file(configs, {"--device", GetParam(), "--all"}), 0,
                    {"passed on contraction", " 0 failed"}));
}

TEST_P(Sweeps, TensilesSparseConfigPassesUnchanged) {
  const fs::path config = tensile_configs() / "gfx1250/spmm_tdm_all.yaml";
  if (!fs::exists(config)) GTEST_SKIP() << "needs " << config;
  EXPECT_TRUE(
      ended(check_file(config, {"--device", GetParam(), "--all", "--max-work", on_gpu() ? "1T" : "200M"}), 0,
            {"passed on wgmma"}));
  const nlohmann::json cases = report().at("cases");
  for (const auto& each : cases) EXPECT_EQ(each.at("family"), "wgmma");
}

TEST_P(Sweeps, TensilesMxConfigsPassUnchanged) {
  const fs::path folder = tensile_configs().parent_path() / "tensile-configs-next/mx";
  if (!fs::exists(folder)) GTEST_SKIP() << "needs " << folder;
  EXPECT_TRUE(ended(
      on_gpu() ? check_file(folder, {"--device", "cuda", "--all"})
               : check_file(folder, {"--device", "emulator", "--target", "gfx1250", "--shard", "1/199"}),
      0, {" 0 failed"}));
}

// Beyond the declared samples: any size, scalar, split and tile.
TEST_P(Sweeps, RandomConfigsGenerateAndPass) {
  const Target target = find_target("sm_90a");
  std::mt19937_64 random(2026);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<CaseSettings> cases;
  for (const Case& drawn : random_cases(target, random(), on_gpu() ? 150 : 14, 1)) {
    Parameters parameters = drawn.parameters;
    parameters.tile = {8 + 8 * below(32), 8 + 8 * below(24)};
    parameters.stages.reset();
    if (!legal_case(drawn.problem, parameters, target)) parameters = drawn.parameters;
    for (int call = 0; call < 6; ++call) {
      Problem problem = drawn.problem;
      problem.shape = {1 + below(330), 1 + below(330), (1 + below(70)) * (problem.metadata_layout ? 8 : 7),
                       1 + below(3)};
      if (problem.expression().gating() != tsm::Gating::none) problem.shape.m += problem.shape.m % 2;
      problem.ld_multiple = call % 3 == 2 ? 1 : 16;
      problem.alpha = call % 2 == 0 ? 1 : (below(400) - 200) / 70.0;
      parameters.splits = parameters.stream_k ? 1 : 1 + below(9) / (1 + call);
      parameters.raster_width = 1 + below(5);
      if (const auto each = legal_case(problem, parameters, target))
        cases.emplace_back(settings_of(problem), settings_of(each->parameters));
    }
  }
  ASSERT_GT(cases.size(), 80);
  const std::string config = write_config(cases, "random");
  ASSERT_TRUE(ended(generate(config), 0));
  EXPECT_TRUE(ended(check(config, {"--device", GetParam(), "--all"}), 0,
                    {fmt::format("{} passed, 0 failed", cases.size())}));
}

TEST_P(Sweeps, RandomProductsPassWithAQuantisedD) {
  const Target target = find_target("sm_90a");
  std::vector<CaseSettings> cases;
  int by_the_kernel = 0;
  for (Case drawn : random_cases(target, 128, on_gpu() ? 300 : 12, 3)) {
    Problem& problem = drawn.problem;
    problem.codes_d = Codes::e4m3;
    problem.grouped = false;
    problem.strided_batched = true;
    problem.bias_gradient = GradientOf::none;
    drawn.parameters.epilogue_kernel.reset();
    const auto each = legal_case(problem, drawn.parameters, target);
    if (!each) continue;
    cases.emplace_back(settings_of(problem), settings_of(each->parameters));
    by_the_kernel += each->tiling().type.quantises_d ? 1 : 0;
  }
  ASSERT_GT(cases.size(), 10);
  EXPECT_TRUE(by_the_kernel > 0 || !on_gpu());
  EXPECT_TRUE(
      ended(check(write_config(cases, "tokens"), {"--device", GetParam(), "--all"}), 0, {" 0 failed"}));
}

TEST_P(Sweeps, RandomRoutedProductsPass) {
  const Target target = find_target("sm_90a");
  std::mt19937_64 random(2027);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<CaseSettings> cases;
  for (Case drawn : random_cases(target, random(), on_gpu() ? 200 : 12, 4)) {
    Problem& problem = drawn.problem;
    problem.routing = below(2) == 0 ? Routing::random : Routing::uneven;
    problem.is_gathered = below(3) == 0 && !problem.quantisation(Side::b);
    problem.trans_b = problem.grouped = false;
    problem.strided_batched = true;
    problem.bias_gradient = GradientOf::none;
    problem.shape.n = 1 + below(400);
    problem.shape.batch = 1 + below(9);
    drawn.parameters.stream_k.reset();
    if (drawn.parameters.cluster) drawn.parameters.cluster->n = 1;
    if (const auto each = legal_case(problem, drawn.parameters, target))
      cases.emplace_back(settings_of(problem), settings_of(each->parameters));
  }
  ASSERT_GT(cases.size(), 10);
  EXPECT_TRUE(
      ended(check(write_config(cases, "routed"), {"--device", GetParam(), "--all"}), 0, {" 0 failed"}));
}

// Those with the most kernels, and little want of registers, take minutes to compile.
Command strict_generation(const fs::path& library, bool of_slow_configs) {
  const std::set<std::string> slow{
      "companions", "compression", "eight_bit", "epilogue", "contractions",
      "csr",        "level3",      "pairs",     "patterns", "split_batch_sparse"};
  Command command{"generate", "--target", "sm_90a", "--strict", "-o", library};
  for (const fs::path& config : fs::directory_iterator(regression_folder())) {
    if (slow.contains(config.stem()) == of_slow_configs) command.push_back(config);
  }
  return command;
}

TEST_F(Regression, NoKernelSpillsOrHasItsProductsSerialised) {
  EXPECT_TRUE(ended(tilesmith(strict_generation(path("library"), false)), 0));
}

TEST_F(Regression, NoKernelOfTheOtherConfigsOrTheExamplesSpillsOrHasItsProductsSerialised) {
  SKIP_AS_SLOW();
  Command command = strict_generation(path("library"), true);
  command.push_back(source_folder() / "configs/examples");
  EXPECT_TRUE(ended(tilesmith(command), 0));
}

TEST_F(Regression, TheWidestTileThatTheRulesAcceptCompiles) {
  SKIP_AS_SLOW();
  const Target target = find_target("sm_90a");
  std::vector<CaseSettings> widest;
  for (const auto& [type, sparse] : {std::pair{"f16", "none"},
                                     {"f16", "A"},
                                     {"e4m3", "none"},
                                     {"e4m3", "A"},
                                     {"i8", "none"},
                                     {"i8", "A"},
                                     {"tf32", "A"}}) {
    for (const int rows : {64, 128, 192, 256}) {
      const auto problem = from_settings<Problem>(
          {{"DataType", type}, {"Transpose", "TN"}, {"Sparse", sparse}, {"M", "8"}, {"N", "8"}, {"K", "8"}});
      Parameters parameters{Family::wgmma, Extent{rows, 256}, 64, std::nullopt, Extent{1, 1}, false};
      while (!legal_case(problem, parameters, target)) parameters.tile->n -= 8;
      widest.emplace_back(settings_of(problem), settings_of(parameters));
    }
  }
  EXPECT_TRUE(ended(generate(write_config(widest, ""), {"--strict"}), 0));
}

TEST_F(Regression, TheWidestTilesThatShareAMultiprocessorDoNotSpill) {
  const Target target = find_target("sm_90a");
  Config config = load(R"(Problems: [{DataType: [f16, i8], Sparse: [none, A], GroupedGemm: [false, true],
      Transpose: TN, M: 8, N: 8, K: 8, Parameters: {MacroTile: [64x8, 128x8], DepthU: 64, Stages: 2,
      ClusterDim: 1x1, SwapOperands: false}}])");
  std::vector<CaseSettings> widest;
  for (const Case& narrow : expand_cases(config, target)) {
    for (Parameters wide = narrow.parameters; wide.tile->n <= 256; wide.tile->n += 8) {
      const std::optional<Case> each = legal_case(narrow.problem, wide, target);
      if (!each || each->tiling().resident_blocks == 1) break;
      if (wide.tile == narrow.parameters.tile) widest.emplace_back();
      widest.back() = {settings_of(each->problem), settings_of(each->parameters)};
    }
  }
  EXPECT_GT(widest.size(), 10);
  EXPECT_TRUE(ended(generate(write_config(widest, ""), {"--strict"}), 0));
}

// ptxas takes all the registers that a kernel's bounds allow, and the cost model counts on both blocks.
TEST_F(Regression, AKernelThatClaimsTwoBlocksHasRegistersForBoth) {
  const Target target = find_target("sm_90a");
  Config config = load_configs({file("c.yaml", R"(Problems: [{DataType: bf16, Transpose: TN, M: 8, N: 8, K: 8,
      Parameters: {MacroTile: 128x64, DepthU: 64, Stages: 4, ClusterDim: 1x1, SwapOperands: [false, true]}}])")});
  int paired = 0;
  for (const Case& each : expand_cases(config, target)) {
    const KernelPlan plan = each.plan(target);
    const Templates templates;
    const std::string log =
        compile(plan.kernel.name, templates.source_for(target, templates.render({plan}).front()), target).log;
    const int registers = std::stoi(log.substr(log.find("Used ") + 5));
    EXPECT_LE(each.tiling().resident_blocks * plan.kernel.threads * round_up(registers, 8), 65536) << log;
    EXPECT_TRUE(performance_warnings(log).empty()) << log;
    paired += each.tiling().resident_blocks - 1;
  }
  EXPECT_GT(paired, 0);
}

TEST_F(Regression, TheEmulatorGivesTheBitsOfTheGpu) {
  SKIP_WITHOUT_GPU();
  const auto bits_on = [&](const char* device) {
    EXPECT_TRUE(ended(check_file(regression_folder(), {"--device", device, "--all"}), 0));
    std::map<std::string, std::string> bits;
    const nlohmann::json cases = report().at("cases");
    for (const auto& each : cases) {
      if (each.contains("bits")) bits[each.at("id")] = each.at("bits");
    }
    return bits;
  };
  const auto on_gpu = bits_on("cuda");
  EXPECT_GT(on_gpu.size(), 1000);
  for (const auto& [id, bits] : bits_on("emulator")) EXPECT_EQ(bits, on_gpu.at(id)) << "--case " << id;
}

TEST_F(Regression, ASampleIsCleanUnderTheSanitizer) {
  SKIP_WITHOUT_GPU();
  EXPECT_TRUE(ended(
      check_file(regression_folder(), {"--device", "cuda", "--shard", "1/37", "--sanitize", "--jobs", "4"}),
      0));
}

TEST_F(Regression, UnevenSplitsOfPackedWeightsAreCleanUnderTheSanitizer) {
  SKIP_WITHOUT_GPU();
  EXPECT_TRUE(ended(check_file(regression_folder() / "unstructured_splits.yaml",
                               {"--device", "cuda", "--all", "--sanitize"}),
                    0, {"3 passed, 0 failed, 0 skipped"}));
}

TEST_F(Regression, EachKernelOfTensilesConfigsPassesOnTheGpu) {
  SKIP_WITHOUT_GPU();
  if (!fs::exists(tensile_configs())) GTEST_SKIP() << "needs " << tensile_configs();
  // With its own alpha of 0, this file launches nothing.
  const std::string idle = read_file(tensile_configs() / "tensilelite/sk_sgemm_alpha0.yaml");
  const fs::path busy = file("alpha1.yaml", std::regex_replace(idle, std::regex("Alpha: 0"), "Alpha: 1"));
  std::set<std::string> kernels;
  std::set<std::string> launched;
  for (const fs::path& config : {tensile_configs(), busy}) {
    EXPECT_TRUE(ended(check_file(config, {"--device", "auto", "--per-kernel", "1"}), 0));
    const nlohmann::json cases = report().at("cases");
    for (const auto& each : cases) {
      const std::string kernel = each.at("kernel");
      if (each.at("status") == "rejected" || kernel.empty()) continue;
      kernels.insert(kernel);
      if (each.at("status") == "passed" && !contains(each.value("message", ""), "not launched"))
        launched.insert(kernel);
    }
  }
  EXPECT_GT(kernels.size(), 900);
  for (const std::string& kernel : kernels) EXPECT_TRUE(launched.contains(kernel)) << kernel;
}

TEST_F(Regression, ASampleOfTensilesSparseConfigIsCleanUnderTheSanitizer) {
  SKIP_WITHOUT_GPU();
  const fs::path config = tensile_configs() / "gfx1250/spmm_tdm_all.yaml";
  if (!fs::exists(config)) GTEST_SKIP() << "needs " << config;
  EXPECT_TRUE(
      ended(check_file(config, {"--device", "cuda", "--shard", "1/11", "--sanitize", "--jobs", "4"}), 0));
}

}  // namespace
}  // namespace tilesmith
