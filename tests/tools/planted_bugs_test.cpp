// Plants bugs in a copy of the templates, and requires check to name each one on the emulator.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

class PlantedBugs : public ScratchTest {
 protected:
  static std::string grid(const std::string& problem = "",
                          const std::string& parameters = "MacroTile: 128x64, GlobalSplitU: 1") {
    return fmt::format(
        "Problems: [{{DataType: f16, Transpose: TN, M: 136, N: 72, K: 328, {}\n"
        "  Parameters: {{DepthU: 64, Stages: 2, ClusterDim: 1x1, {}}}}}]",
        problem.empty() ? "" : problem + ",", parameters);
  }
  static std::string simt_grid() { return grid("", "Family: simt, MacroTile: 64x64, GlobalSplitU: 1"); }

  testing::AssertionResult is_caught(const std::string& config,
                                     const std::vector<std::string>& symptoms) const {
    return ended(check(config), 1, symptoms);
  }

  // The kind of grid that let these bugs ship: it passes, and only coverage objects.
  void expect_a_plain_grid_to_pass() const {
    EXPECT_TRUE(ended(check(grid("Sparse: [A, B]")), 0));
    EXPECT_TRUE(ended(check(grid("Sparse: [A, B]"), {"--coverage"}), 1,
                      {"2 passed, 0 failed", "2:4 A: GSU > 1 with batch 1", "2:4 A: GSU 1 with batch > 1",
                       "2:4 B: GSU > 1 with batch > 1"}));
  }
};

TEST_F(PlantedBugs, TheSplitOffsetOfASparseOperandUsesTheFullDepth) {
  plant("parts/wgmma_producer.j2", "band, sparse24::stored(k))",
        "band, sparse24::stored(k) + StoredK{depth.value / 2 * work.first_slice})");
  expect_a_plain_grid_to_pass();
  EXPECT_TRUE(is_caught(grid("Sparse: [A, B]", "MacroTile: 128x64, GlobalSplitU: 2"),
                        {"wrong result on exact inputs", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, TheBatchStrideOfTheMetadataIsQuartered) {
  plant("parts/wgmma_producer.j2", "left.metadata_block<T>(work.batch, band, k)",
        "left.metadata_block<T>(0, band, k) + left.batch_stride / 4 * work.batch");
  expect_a_plain_grid_to_pass();
  EXPECT_TRUE(is_caught(grid("Sparse: [A, B], Batch: 2"), {"undefined 2:4 metadata", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, APrefetchReadsOneEntryPastAnArray) {
  plant("simt.cu.j2", "    store(slice[",
        "    if (inside) element<f16>(operand, batch, first_row + row, k + LogicalK{1});\n    store(slice[");
  EXPECT_TRUE(is_caught(simt_grid(),
                        {"out-of-bounds read of global memory: 2 bytes at offset 47232 of B, which has 47232",
                         "(kernel simt_f16_f16_XX_MT64x64_DU32, block ", ", thread "}));
}

TEST_F(PlantedBugs, ABarrierIsMissingBeforeWarpsReadEachOthersValues) {
  plant("simt.cu.j2", "sync_block();  // the slices are complete", "sync_warp();");
  EXPECT_TRUE(is_caught(simt_grid(), {"missing barrier"}));
}

TEST_F(PlantedBugs, ABarrierIsMissingBeforeWarpsOverwriteEachOthersValues) {
  plant("simt.cu.j2", "sync_block();  // the slices may be overwritten", "");
  EXPECT_TRUE(is_caught(simt_grid(), {"missing barrier: thread ", "shared memory at offset"}));
}

TEST_F(PlantedBugs, ABlockOf512ThreadsIsLaunchedOnAKernelBoundedAt256) {
  plant("wgmma.cu.j2", "{{ launch_bound }}, cluster_size", "256, cluster_size");
  EXPECT_TRUE(is_caught(grid("", "MacroTile: 192x32"),
                        {"exceeds the kernel's declared bounds: 512 threads, for a bound of 256"}));
}

TEST_F(PlantedBugs, AnEightByteValueSitsAtAFourByteSharedOffset) {
  plant("include/tsm/wgmma_output.h", "staged[row * Pitch + column]", "staged[row * Pitch + column + 1]");
  EXPECT_TRUE(is_caught(grid("Beta: 1", "MacroTile: 32x64, GlobalSplitU: 1"),
                        {"misaligned write of shared memory: 8 bytes at offset"}));
}

TEST_F(PlantedBugs, PartialSumsAreRoundedToHalf) {
  plant("reduce.cu.j2", "add(sums, part);",
        "for (int i = 0; i < run_length; ++i) sums[i] += widen(narrow<f16>(part[i]));");
  EXPECT_TRUE(
      is_caught(grid("DestDataType: [f16, f32]", "MacroTile: 128x64, GlobalSplitU: 2"),
                {"wrong result on exact inputs", "wrong result on random inputs", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, AStageIsReadBeforeItsCopyIsAwaited) {
  plant("parts/wgmma_multiply.j2", "stages.wait_until_full();", "if (!continued) stages.wait_until_full();");
  EXPECT_TRUE(is_caught(grid(), {"use of an asynchronous copy before its wait"}));
}

TEST_F(PlantedBugs, AStageIsFreedBeforeItsProductsAreAwaited) {
  plant("parts/wgmma_multiply.j2", "wgmma_wait<1>();", "wgmma_wait<2>();");
  EXPECT_TRUE(is_caught(grid(), {"reuse of a stage too early"}));
}

TEST_F(PlantedBugs, SumsAreReadBeforeTheirWait) {
  plant("parts/wgmma_multiply.j2", "  wgmma_wait<0>();\n  stages.release_previous",
        "  stages.release_previous");
  EXPECT_TRUE(
      is_caught(grid("Sizes: [{M: 128, N: 64}]"), {"use of an asynchronous product before its wait"}));
}

TEST_F(PlantedBugs, AStageIsNeverFreed) {
  plant("include/tsm/pipeline.h", "mbarrier_init(empty(stage), ", "mbarrier_init(empty(stage), 1 + ");
  EXPECT_TRUE(is_caught(grid(), {"deadlock", "at mbarrier"}));
}

TEST_F(PlantedBugs, StagedOutputIsNotFencedForTheCopyEngine) {
  plant("include/tsm/wgmma_bulk_store.h", "fence_async_proxy();", "");
  EXPECT_TRUE(is_caught(grid(), {"missing fence_async_proxy"}));
}

TEST_F(PlantedBugs, ABulkStoreSpillsIntoThePadding) {
  plant("include/tsm/wgmma_output.h", "<= product.plain.m_limit", "<= product.plain.m_limit + 64");
  EXPECT_TRUE(is_caught(grid("Sizes: [{M: 131, Ldd: 136}]", "MacroTile: 64x64, GlobalSplitU: 1"),
                        {"out-of-bounds write"}));
}

TEST_F(PlantedBugs, AThreadsOwnCopiesAreReadBeforeTheirWait) {
  plant("mma.cu.j2", "copy_wait<stages - 2>();\n{% endif", "copy_wait<stages - 1>();\n{% endif");
  EXPECT_TRUE(is_caught(grid("Sizes: [{DataType: f64}]", "MacroTile: 64x64"),
                        {"use of an asynchronous copy before its wait"}));
}

TEST_F(PlantedBugs, AnotherBlocksSumsAreReadBeforeTheyAreStaged) {
  plant("include/tsm/wgmma_cluster_output.h", "sync_cluster<true>();  // all the sums are staged", "");
  plant("include/tsm/wgmma_cluster_output.h", "sync_cluster<true>();", "");
  EXPECT_TRUE(is_caught(grid("", "MacroTile: 64x32, ClusterSplitU: 2"), {"missing barrier"}));
}

TEST_F(PlantedBugs, TheOperandThatIsNotConstantIsFetchedEarly) {
  plant("parts/wgmma_producer.j2", "if (!traffic.is_constant) wait",
        "if (!product.left_traffic.is_constant) wait");
  EXPECT_TRUE(ended(check(grid()), 0));
  EXPECT_TRUE(is_caught(grid("ConstantOperands: A"), {"before wait_for_previous_kernel: B is not constant"}));
}

TEST_F(PlantedBugs, EachOutputBesideDIsChecked) {
  plant("include/tsm/epilogue.h", "store_run(e, run, at.count);",
        "if (at.n != 70) store_run(e, run, at.count);");
  plant("include/tsm/epilogue.h", "warp_max(peak_)", "peak_");
  EXPECT_TRUE(is_caught(grid("Sizes: [{UseE: true}, {OutputAmaxD: true}]"),
                        {"wrong E on exact inputs", "wrong amax on ", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, DoublesAreMultipliedAsFloats) {
  plant("include/tsm/mma_tile.h", "static_cast<Sum>(own[0][q])",
        "static_cast<Sum>(static_cast<float>(own[0][q]))");
  EXPECT_TRUE(
      is_caught(grid("Sizes: [{DataType: f64}]", "MacroTile: 64x64"), {"wrong result on random inputs"}));
}

TEST_F(PlantedBugs, TheLaterProductsOfAGroupAreDropped) {
  plant("include/tsm/scheduler.h", "index_ + 1 == products_.count) return",
        "index_ + 2 >= products_.count) return");
  EXPECT_TRUE(is_caught(grid("GroupedGemm: true"), {"in a smaller product of its group, wrong result"}));
}

TEST_F(PlantedBugs, ACrashAndAHangAreRecordedAndTheSweepGoesOn) {
  plant("wgmma.cu.j2", "  const int warp =",
        "  const double alpha = products.items[0].epilogue.alpha.value.re;\n  if (alpha == 2) "
        "__builtin_trap();\n  for (volatile bool spin = alpha == 3; "
        "spin;) {}\n  const int warp =");
  ASSERT_TRUE(ended(check(grid()), 0));  // so that no timeout is spent on compiling
  EXPECT_TRUE(ended(check(grid("Alpha: [2, 3, 4]"), {"--timeout", "5", "--jobs", "1"}), 1,
                    {"crash: the worker died of", "hang: no result after 5 s", "1 passed, 2 failed"}));
}

TEST_F(PlantedBugs, AResultThatDependsOnTheOptimiserFailsOptLevels) {
  const std::string config = grid("DestDataType: f32", "Family: simt, MacroTile: 64x64");
  plant("simt.cu.j2", "      const int j = piece",
        "#ifndef __OPTIMIZE__\n      run[0] *= run[0] == static_cast<int>(run[0]) ? 1 : "
        "1.0000002F;\n#endif\n      const int j = piece");
  EXPECT_TRUE(ended(check(config, {"--opt-levels", "0"}), 0));
  EXPECT_TRUE(ended(check(config, {"--opt-levels", "0,3"}), 1, {"at -O3, the bits differ"}));
}

TEST_F(PlantedBugs, AFailureSaysWhereItLiesShrinksAndReruns) {
  plant(
      "wgmma.cu.j2", "    output.deliver<",
      "    for (auto& sum : sums[0].sums) sum += work.batch == 1 && m >= 128 ? 1 : 0;\n    output.deliver<");
  ASSERT_TRUE(ended(check(grid("Batch: 3, Beta: 2, UseBias: N, DestDataType: f32")), 1,
                    {"576 of 29376 elements wrong (1.96 %); worst absolute error 1, worst relative error ",
                     "in 1 of 3 batches (1), and 2 of 4 tiles ([1, 0], [1, 1]), only at the edge of M",
                     "(m 128, n 0, batch 1): got "}));
  const nlohmann::json failure = report().at("cases").at(0);

  const Problem minimal = load_configs({failure.at("shrunk").get<std::string>()}).blocks.at(0).problems.at(0);
  EXPECT_EQ(describe(settings_of(minimal)),
            "DataType=f16 DestDataType=f32 Transpose=TN M=129 N=1 K=1 Batch=2");
  EXPECT_TRUE(ended(check_file(path("failures")), 1, {"1 of 258 elements wrong"}));
  EXPECT_TRUE(
      ended(run_command({"sh", "-c",
                         "cd " + shell_line({path("")}) + " && " + failure.at("rerun").get<std::string>()}),
            1, {"576 of 29376 elements wrong", "0 passed, 1 failed"}));
}

TEST_F(PlantedBugs, TheSanitizerSeesAStrayReadOnAGpu) {
  SKIP_WITHOUT_GPU();
  const Command sanitized{"--device", "cuda", "--sanitize-with", "memcheck"};
  plant("simt.cu.j2", "    store(slice[",
        "    if (inside && element<f16>(operand, batch, first_row + row, k + LogicalK{1}).bits == 0x7123) "
        "__nanosleep(1);\n    store(slice[");
  EXPECT_TRUE(ended(check(grid("Sizes: [{M: 1, N: 1, K: 1}]", "Family: simt"), sanitized), 1,
                    {"memcheck: Invalid __global__ read of size 2"}));
}

}  // namespace
}  // namespace tilesmith
