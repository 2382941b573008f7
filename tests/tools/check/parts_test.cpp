// Calls whose sums for a second pass do not fit the workspace, against the harness's reference.
#include "generator/config/config.hpp"
#include "tests/runtime/device_test.hpp"
#include "tools/operations/gemm/reference/fixture.hpp"

namespace tilesmith {
namespace {

class Parts : public DeviceTest {
 protected:
  // A gate keeps M whole, and so does a compressed A. N is then cut in three, of which the last is ragged.
  void expect_to_pass(Settings settings, Settings kernel, const std::string& target = "sm_90a") {
    SCOPED_TRACE(describe(settings) + " on " + target);
    settings.insert(settings.end(), {{"Transpose", "TN"}, {"M", "136"}, {"N", "150"}, {"K", "256"}});
    kernel.emplace_back("GlobalSplitU", "1");
    const fs::path config = file("plain.yaml", write_config({{settings, kernel}}, ""));
    ASSERT_TRUE(ended(tilesmith({"generate", config, "--target", target, "-o", path("library")}), 0));
    settings.emplace_back("Epilogue",
                          "b: per_m; s: per_n; r: matrix; D = first(acc + b) * s - second(acc) + r");
    tsm_close(std::exchange(library_, nullptr));
    ASSERT_EQ(tsm_open(path("library").c_str(), GetParam(), &library_), TSM_SUCCESS) << tsm_last_error();

    const Templates templates;
    Oracle oracle(library_->device(), templates);
    Fixture fixture(oracle, *library_, from_settings<Problem>(settings), Inputs::exact, 1);
    const Buffer workspace(library_->device(), 136 * 64 * 4 + 1024);
    tsm_gemm_args args = fixture.arguments();
    std::tie(args.workspace, args.workspace_size) = std::pair(workspace.data(), workspace.bytes());
    fixture.reset();
    ASSERT_TRUE(runs(args));
    EXPECT_EQ(fixture.verify({64, 64}).value_or(""), "");
    EXPECT_FALSE(kernel_for(args).starts_with("simt")) << kernel_for(args);
  }
};
ON_EACH_DEVICE(Parts);

TEST_P(Parts, ASparseBIsCutAtItsBands) {
  expect_to_pass({{"DataType", "f16"}, {"Sparse", "B"}, {"Batch", "2"}}, {{"MacroTile", "64x128"}});
}

TEST_P(Parts, AQuantisedBIsCutAtItsBands) {
  const Settings block_scaled{
      {"DataType", "e4m3"}, {"CodesA", "e4m3"}, {"BlockA", "128x128"}, {"CodesB", "e4m3"}};
  const Settings tile{{"MacroTile", "128x128"}, {"SwapOperands", "true"}, {"ClusterDim", "1x1"}};
  expect_to_pass(block_scaled, tile);
  Settings routed = block_scaled;
  routed.insert(routed.end(), {{"Routing", "uneven"}, {"Batch", "5"}});
  expect_to_pass(routed, tile);
  expect_to_pass({{"DataType", "f16"}, {"CodesB", "int4"}}, {{"MacroTile", "64x128"}});
}

TEST_P(Parts, AnMxBIsCutAtItsBandsOnAmd) {
  if (on_gpu()) GTEST_SKIP() << "it is for gfx950";
  SKIP_WITHOUT_AMD_COMPILER();
  expect_to_pass({{"DataType", "bf16"}, {"CodesA", "mxfp4"}, {"CodesB", "mxfp4"}}, {{"MacroTile", "64x128"}},
                 "gfx950");
}

}  // namespace
}  // namespace tilesmith
