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

  // One case of each block, whose own sizes hardly matter to --edges.
  static std::string tiny(const std::vector<std::string>& blocks) {
    std::string config = "Problems:\n";
    for (const std::string& block : blocks)
      config += "  - {Transpose: TN, M: 8, N: 8, K: 8, " + block + "}\n";
    return config;
  }
  static std::string wgmma(const std::string& parameters = "ClusterDim: 1x1") {
    return "DataType: f16, Parameters: {MacroTile: 64x32, DepthU: 64, Stages: 2, GlobalSplitU: 1, " +
           parameters + "}";
  }
  static std::string bitmap(const std::string& tile = "128x16", int cluster_splits = 1) {
    return fmt::format(
        "DataType: f16, Sparse: unstructured, Parameters: {{MacroTile: {}, ClusterSplitU: {}, LocalSplitU: "
        "1, Stages: 2, GlobalSplitU: 1}}",
        tile, cluster_splits);
  }
  static std::string csr(const std::string& operation) {
    return "Problems: [{Operation: " + operation +
           ", DataType: f64, Rows: 9, Parameters: {WorkGroupSize: 64, ItemsPerThread: 2}}]";
  }

  testing::AssertionResult is_caught(const std::string& config,
                                     const std::vector<std::string>& symptoms) const {
    return ended(check(config), 1, symptoms);
  }

  // Every case of --edges that the filter keeps must fail, with this symptom.
  testing::AssertionResult fails_at_edges(const std::string& config, const std::string& filter,
                                          const std::string& symptom) const {
    const testing::AssertionResult failed =
        ended(check(config, {"--edges", "--filter", filter}), 1, {"0 passed", symptom});
    const nlohmann::json cases = report().at("cases");
    for (const auto& each : cases) {
      if (!contains(each.value("message", ""), symptom)) return contains(each.value("message", ""), symptom);
    }
    return failed;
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
  plant("include/tsm/operands/sparse24_bulk.h", "band, sparse24::stored(k))",
        "band, sparse24::stored(k) + StoredK{Tile::depth / 2 * work.first_k_block})");
  expect_a_plain_grid_to_pass();
  EXPECT_TRUE(is_caught(grid("Sparse: [A, B]", "MacroTile: 128x64, GlobalSplitU: 2"),
                        {"wrong result on exact inputs", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, TheBatchStrideOfTheMetadataIsQuartered) {
  plant("include/tsm/operands/sparse24_bulk.h", "operand.metadata_block<T>(work.batch, band, k)",
        "operand.metadata_block<T>(0, band, k) + operand.batch_stride / 4 * work.batch");
  expect_a_plain_grid_to_pass();
  EXPECT_TRUE(is_caught(grid("Sparse: [A, B], Batch: 2"), {"undefined 2:4 metadata", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, APrefetchReadsOneEntryPastAnArray) {
  plant("include/tsm/mainloops/simt.h", "      store(place(",
        "      if (inside) Side::get(operand, work.batch, first_row + row, k + LogicalK{1});\n      "
        "store(place(");
  EXPECT_TRUE(is_caught(simt_grid(),
                        {"out-of-bounds read of global memory: 2 bytes at offset 47232 of B, which has 47232",
                         "(kernel simt_f16_f16_XX_MT64x64_DU32, block ", ", thread "}));
}

TEST_F(PlantedBugs, ABarrierIsMissingBeforeWarpsReadEachOthersValues) {
  plant("include/tsm/mainloops/simt.h", "sync_block();  // the k-block is complete", "sync_warp();");
  EXPECT_TRUE(is_caught(simt_grid(), {"missing barrier"}));
}

TEST_F(PlantedBugs, ABarrierIsMissingBeforeWarpsOverwriteEachOthersValues) {
  plant("include/tsm/mainloops/simt.h", "sync_block();  // the k-block may be overwritten", "");
  EXPECT_TRUE(is_caught(simt_grid(), {"missing barrier: thread ", "shared memory at offset"}));
}

TEST_F(PlantedBugs, ABlockOf512ThreadsIsLaunchedOnAKernelBoundedAt256) {
  plant("gemm/wgmma.cu.j2", "{{ launch_bound }}", "256");
  EXPECT_TRUE(is_caught(grid("", "MacroTile: 192x32"),
                        {"exceeds the kernel's declared bounds: 512 threads, for a bound of 256"}));
}

TEST_F(PlantedBugs, AnEightByteValueSitsAtAFourByteSharedOffset) {
  plant("include/tsm/epilogue/warpgroup_staging.h", "staged[row * Pitch + column]",
        "staged[row * Pitch + column + 1]");
  EXPECT_TRUE(is_caught(grid("Beta: 1", "MacroTile: 32x64, GlobalSplitU: 1"),
                        {"misaligned write of shared memory: 8 bytes at offset"}));
}

TEST_F(PlantedBugs, PartialSumsAreRoundedToHalf) {
  plant("helpers/reduce.cu.j2", "add(sums, part);",
        "for (int i = 0; i < run_length; ++i) sums[i] += widen(narrow<f16>(part[i]));");
  EXPECT_TRUE(
      is_caught(grid("DestDataType: [f16, f32]", "MacroTile: 128x64, GlobalSplitU: 2"),
                {"wrong result on exact inputs", "wrong result on random inputs", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, AStageIsReadBeforeItsCopyIsAwaited) {
  plant("include/tsm/mainloops/pipeline.h", "wait_until_full() const {",
        "wait_until_full() const { if (stage_ == 0)");
  EXPECT_TRUE(is_caught(grid(), {"use of an asynchronous copy before its wait"}));
}

TEST_F(PlantedBugs, AStageIsFreedBeforeItsProductsAreAwaited) {
  plant("include/tsm/mainloops/wgmma.h", "wgmma_wait<1>();", "wgmma_wait<2>();");
  EXPECT_TRUE(is_caught(grid(), {"reuse of a stage too early"}));
}

TEST_F(PlantedBugs, SumsAreReadBeforeTheirWait) {
  plant("include/tsm/mainloops/wgmma.h", "wgmma_wait<0>();", "");
  EXPECT_TRUE(
      is_caught(grid("Sizes: [{M: 128, N: 64}]"), {"use of an asynchronous product before its wait"}));
}

TEST_F(PlantedBugs, AStageIsNeverFreed) {
  plant("include/tsm/mainloops/pipeline.h", "mbarrier_init(empty(stage), ",
        "mbarrier_init(empty(stage), 1 + ");
  EXPECT_TRUE(is_caught(grid(), {"deadlock", "at mbarrier"}));
}

TEST_F(PlantedBugs, StagedOutputIsNotFencedForTheCopyEngine) {
  plant("include/tsm/epilogue/tma_store.h", "fence_async_proxy();", "");
  EXPECT_TRUE(is_caught(grid(), {"missing fence_async_proxy"}));
}

TEST_F(PlantedBugs, ABulkStoreSpillsIntoThePadding) {
  plant("include/tsm/epilogue/direct_store.h", "<= product.plain.m_limit", "<= product.plain.m_limit + 64");
  EXPECT_TRUE(is_caught(grid("Sizes: [{M: 131, Ldd: 136}]", "MacroTile: 64x64, GlobalSplitU: 1"),
                        {"out-of-bounds write"}));
}

TEST_F(PlantedBugs, AThreadsOwnCopiesAreReadBeforeTheirWait) {
  plant("include/tsm/mainloops/mma.h", "wait<stages - 2>", "wait<stages - 1>");
  EXPECT_TRUE(is_caught(grid("Sizes: [{DataType: f64}]", "MacroTile: 64x64"),
                        {"use of an asynchronous copy before its wait"}));
}

TEST_F(PlantedBugs, AnotherBlocksSumsAreReadBeforeTheyHaveLanded) {
  plant("include/tsm/epilogue/cluster_reduction.h", "mbarrier_wait(landed(), parity_);", "");
  EXPECT_TRUE(is_caught(grid("", "MacroTile: 64x32, ClusterSplitU: 2"), {"before its wait"}));
}

TEST_F(PlantedBugs, SumsAreSentIntoStagesThatThePeerStillReads) {
  plant("include/tsm/epilogue/cluster_reduction.h", "sync_cluster<false>();  // every block has left", "//");
  plant("include/tsm/epilogue/cluster_reduction.h", "sync_cluster<false>();", "");
  EXPECT_TRUE(is_caught(grid("", "MacroTile: 64x32, ClusterSplitU: 2"), {"missing barrier"}));
}

TEST_F(PlantedBugs, TheNextUnitIsLoadedOverSumsThatAreStillRead) {
  plant("include/tsm/schedules/between_units.h", "sync_cluster<true>()", "return");
  EXPECT_TRUE(is_caught(grid("MaxMultiprocessors: 2", "MacroTile: 64x32, ClusterSplitU: 2"),
                        {"reuse of a stage too early"}));
}

TEST_F(PlantedBugs, TheBarrierBeforeAPeersSumsAreReadIsRelaxed) {
  plant("include/tsm/epilogue/pair_exchange.h", "sync_cluster<true>();\n    sync_cluster<true>",
        "sync_cluster<false>();\n    sync_cluster<false>");
  plant("include/tsm/epilogue/pair_exchange.h", "<true>();  // the sums are there", "<false>();");
  EXPECT_TRUE(fails_at_edges(tiny({bitmap("128x128", 2)}), "M=1 N=1 K=1",
                             "a relaxed cluster barrier publishes no writes"));
}

TEST_F(PlantedBugs, MbarriersAreNotPublished) {
  plant("include/tsm/kernels/warp_specialised.h", "publish_mbarriers();", "");

  EXPECT_TRUE(fails_at_edges(tiny({wgmma(), wgmma("ClusterDim: 2x1"), bitmap()}), "M=1 N=1 K=1",
                             "missing publish_mbarriers"));
}

TEST_F(PlantedBugs, ABlockExitsWhilePeersStillArrive) {
  plant("include/tsm/mainloops/thread_producers.h", "ring.drain();", ";");
  EXPECT_TRUE(is_caught(tiny({wgmma("ClusterDim: 2x1")}),
                        {"early exit of a block", "until a peer has arrived on its mbarrier"}));
}

TEST_F(PlantedBugs, ABlockExitsWhilePeersStillReadItsSums) {
  plant("include/tsm/epilogue/pair_exchange.h", "sync_cluster<true>();  // and are read", "");
  plant("include/tsm/epilogue/pair_exchange.h", "sync_cluster<true>();\n  }", "}");
  EXPECT_TRUE(
      fails_at_edges(tiny({bitmap("128x128", 2)}), "M=1 N=1 K=1", "until a peer has read its shared memory"));
}

TEST_F(PlantedBugs, SumsInTheStagesAreNotFencedForTheNextCopies) {
  plant("include/tsm/epilogue/pair_exchange.h", "fence_async_proxy();", "");
  EXPECT_TRUE(fails_at_edges(tiny({bitmap("128x128", 2)}), "K=8 *MaxMultiprocessors",
                             "missing fence_async_proxy: an asynchronous copy writes"));
}

TEST_F(PlantedBugs, AStageIsReleasedWhileItsLoadsAreOnTheirWay) {
  plant("include/tsm/mainloops/dmma.h", "ring.finish_loads();", "");
  EXPECT_TRUE(is_caught(
      "Problems: [{DataType: f64, Transpose: NN, M: 32, N: 16, K: 48, Parameters: {Family: dmma, "
      "MacroTile: 32x16, DepthU: 16, Stages: 2, ClusterDim: 1x1, PingPong: true, GlobalSplitU: 1}}]",
      {"missing fence_async_proxy", "may still be loading"}));
}

TEST_F(PlantedBugs, WeightsAreExpandedOverThoseOfAProductInFlight) {
  plant("include/tsm/mainloops/decoded_wgmma.h", "if (i > 1) wgmma_wait<1>();", "");
  EXPECT_TRUE(is_caught(tiny({"DataType: f16, Sparse: unstructured, Parameters: {MacroTile: 256x32, "
                              "LocalSplitU: 2, ClusterSplitU: 1}"}),
                        {"missing wgmma_wait: the registers of an operand change"}));
}

TEST_F(PlantedBugs, TheFirstAccumulatorDoesNotWaitForItsLists) {
  plant("include/tsm/csr/spgemm.h", "job.follows_accumulator ?", "true ?");
  EXPECT_TRUE(is_caught(csr("SpGEMM"), {"is written by a kernel that may still run"}));
}

TEST_F(PlantedBugs, AReluTurnsNanIntoZeroInEveryFamily) {
  plant("include/tsm/epilogue/activations.h", "x < 0 ? 0 : x", "x > 0 ? x : 0");
  EXPECT_TRUE(fails_at_edges(
      tiny({wgmma(), bitmap(), "DataType: f64, Parameters: {MacroTile: 32x32, GlobalSplitU: 1}",
            "DataType: f32, Parameters: {Family: simt, GlobalSplitU: 2}"}),
      "ActivationType=relu", "NaN in A, B, C, the bias"));
}

TEST_F(PlantedBugs, AFailureOnSpecialValuesShrinksAndReruns) {
  plant("include/tsm/epilogue/activations.h", "x < 0 ? 0 : x", "x > 0 ? x : 0");
  const std::vector<std::string> symptoms{"wrong result on special values", "got 0, expected nan",
                                          "from NaN in A"};
  ASSERT_TRUE(
      ended(check(simt_grid(), {"--edges", "--filter", "SpecialValues"}), 1, {"16 passed, 1 failed"}));
  const nlohmann::json cases = report().at("cases");
  const nlohmann::json failure =
      *std::ranges::find_if(cases, [](const auto& each) { return each.contains("rerun"); });
  const Problem minimal = load_configs({failure.at("shrunk").get<std::string>()}).blocks.at(0).problems.at(0);
  EXPECT_EQ(describe(settings_of(minimal)),
            "DataType=f16 M=1 N=1 K=1 ActivationType=relu SpecialValues=true");
  EXPECT_TRUE(ended(check_file(path("failures")), 1, symptoms));
  EXPECT_TRUE(
      ended(run_command({"sh", "-c",
                         "cd " + shell_line({path("")}) + " && " + failure.at("rerun").get<std::string>()}),
            1, symptoms));
}

TEST_F(PlantedBugs, OtherEpiloguesGoWrongAtTheExtremes) {
  plant("include/tsm/epilogue/activations.h", "lesser(x < p0 ? p0 : x, p1)", "lesser(p1, x < p0 ? p0 : x)");
  plant("include/tsm/epilogue/activations.h", "bend == 0 ? open : open +", "open +");
  plant("include/tsm/epilogue/activations.h", "return absolute(x);",
        "return absolute(x) < 0x1p-126F ? 0 : absolute(x);");
  plant("include/tsm/epilogue/activations.h", "p1 * hyperbolic_tangent(p0 * x)",
        "x > 1e30F ? 0 : p1 * hyperbolic_tangent(p0 * x)");
  plant("include/tsm/epilogue/general.h", "if (i < count) peak_", "if (i < count && run[i] == run[i]) peak_");
  const std::string config = tiny({"DataType: bf16, Parameters: {Family: simt, GlobalSplitU: 1}"});
  for (const auto& [activation, symptom] : {std::pair{"clamp", "NaN in A, B, C, the bias"},
                                            {"dgelu", "the largest value in E"},
                                            {"abs", "a negative subnormal in A, B, C"},
                                            {"tanh", "the largest value in A, B, C, the bias"},
                                            {"silu", "wrong amax on special values"}}) {
    EXPECT_TRUE(fails_at_edges(config, std::string("ActivationType=") + activation, symptom));
  }
}

TEST_F(PlantedBugs, ConversionsGoWrongAtTheExtremes) {
  plant("include/tsm/epilogue/runs.h", "lesser(greater(nearest_integer(value), -largest - 1), largest)",
        "lesser(nearest_integer(value), largest)");
  plant("include/tsm/epilogue/runs.h", "narrow_pair<T>(value, 0.0F)",
        "narrow_pair<T>(sizeof(T) == 1 ? lesser<f32>(448, value) : value, 0.0F)");
  plant("helpers/pack.cu.j2", "0x7FFF", "0x7C00");
  const auto loses = [&](const std::string& types, const std::string& symptom) {
    return fails_at_edges(tiny({types + ", Parameters: {Family: simt, GlobalSplitU: 1}"}), "BiasGradient",
                          symptom);
  };
  EXPECT_TRUE(loses("DataType: i8, DestDataType: i8", "-infinity in the bias"));
  EXPECT_TRUE(loses("DataType: e4m3, DestDataType: e4m3", "NaN in A, B, C, the bias"));
  EXPECT_TRUE(loses("DataType: f16, Sparse: unstructured", "the least subnormal in A"));
}

TEST_F(PlantedBugs, CsrKernelsLoseSpecialValues) {
  plant("csr/spmv.cu.j2", "entry < count ? product",
        "entry < count && !(absolute(product) < 0x1p-1022) ? product");
  plant("csr/spmm.cu.j2", "parts[pack][i] += factor", "if (factor != 0) parts[pack][i] += factor");
  plant("csr/compact.cu.j2", "entry.value != Value{};",
        "real_part(entry.value) > 0 || real_part(entry.value) < 0;");
  EXPECT_TRUE(fails_at_edges(csr("SpMV"), "SpecialValues*Beta", "what comes out wrong: a subnormal"));
  EXPECT_TRUE(fails_at_edges(csr("SpMM"), "SpecialValues*Beta", "what comes out wrong: NaN"));
  EXPECT_TRUE(fails_at_edges(csr("Convert"), "Shuffled*SpecialValues", "wrong result on special values"));
}

TEST_F(PlantedBugs, TheOperandThatIsNotConstantIsFetchedEarly) {
  plant("include/tsm/mainloops/thread_producers.h", "if (!traffic.is_constant) wait",
        "if (!unit.product.left_traffic.is_constant) wait");
  EXPECT_TRUE(ended(check(grid()), 0));
  EXPECT_TRUE(is_caught(grid("ConstantOperands: A"), {"before wait_for_previous_kernel: B is not constant"}));
}

TEST_F(PlantedBugs, EachOutputBesideDIsChecked) {
  plant("include/tsm/epilogue/general.h", "store_run(e, run, at.count);",
        "if (at.n != 70) store_run(e, run, at.count);");
  plant("include/tsm/epilogue/general.h", "warp_max(own)", "own");
  EXPECT_TRUE(is_caught(grid("Sizes: [{UseE: true}, {OutputAmaxD: true}]"),
                        {"wrong E on exact inputs", "wrong amax on ", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, DoublesAreMultipliedAsFloats) {
  plant("include/tsm/mainloops/warp_accumulators.h", "static_cast<Sum>(sums_[i][j][0][q])",
        "static_cast<Sum>(static_cast<float>(sums_[i][j][0][q]))");
  EXPECT_TRUE(
      is_caught(grid("Sizes: [{DataType: f64}]", "MacroTile: 64x64"), {"wrong result on random inputs"}));
}

TEST_F(PlantedBugs, TheLaterProductsOfAGroupAreDropped) {
  plant("include/tsm/schedules/persistent.h", "index_ + 1 == products_.count) return",
        "index_ + 2 >= products_.count) return");
  EXPECT_TRUE(is_caught(grid("GroupedGemm: true"), {"in a smaller product of its group, wrong result"}));
}

TEST_F(PlantedBugs, TheSidesOfAGateAreSwapped) {
  plant("include/tsm/expressions/run_epilogue.h",
        "{{{{sides[0][0], sides[0][2]}}, {{sides[0][1], sides[0][3]}}}}",
        "{{{{sides[0][1], sides[0][3]}}, {{sides[0][0], sides[0][2]}}}}");
  EXPECT_TRUE(
      is_caught(grid("Epilogue: 'silu(even(acc)) * odd(acc)'", "MacroTile: 128x64, EpilogueKernel: general"),
                {"wrong result on exact inputs"}));
}

TEST_F(PlantedBugs, AnExpressionsVectorIsTakenFromTheFirstBatch) {
  plant("include/tsm/expressions/staged_vectors.h", "leaf.matrix.batches.stride * batch",
        "leaf.matrix.batches.stride * (batch * 0)");
  EXPECT_TRUE(
      is_caught(grid("Batch: 2, BiasPerBatch: [false, true], Epilogue: 'bias: per_n; D = acc + bias'"),
                {"in 1 of 2 batches (1)", "1 passed, 1 failed"}));
}

TEST_F(PlantedBugs, AComparisonIsWrongOnlyAtEqualityInASecondOutput) {
  plant("include/tsm/expressions/operations.h", "return x <= y ? 1 : 0;", "return x < y ? 1 : 0;");
  EXPECT_TRUE(is_caught(grid("Epilogue: 'x: matrix; D = acc; mask:i8 = acc >= x'",
                             "MacroTile: 128x64, EpilogueKernel: general"),
                        {"wrong mask on exact inputs"}));
}

TEST_F(PlantedBugs, AnExpressionsMaxDropsANan) {
  plant("include/tsm/expressions/operations.h", "y > x || y != y ? y : x", "y > x || x != x ? y : x");
  const std::string config = tiny({"Epilogue: 'low: per_m; D = max(acc, low)', " + wgmma()});
  EXPECT_TRUE(ended(check(config), 0));
  EXPECT_TRUE(fails_at_edges(config, "SpecialValues", "NaN in A, B, low"));
}

// Four to eight units of the last place, in f32 and in f64.
TEST_F(PlantedBugs, AnExpressionsQuotientIsOffByAFewUnits) {
  plant("include/tsm/expressions/operations.h", "return x / y;",
        "return x / y * static_cast<Real>(sizeof x == 4 ? 1 + 0x1p-21 : 1 + 0x1p-50);");
  EXPECT_TRUE(is_caught(grid("Sizes: [{DestDataType: f32}, {DataType: f64}], Epilogue: 'acc / 3'",
                             "Family: simt, MacroTile: 64x64"),
                        {"wrong result on exact inputs", "0 passed, 2 failed"}));
}

TEST_F(PlantedBugs, ACrashAndAHangAreRecordedAndTheSweepGoesOn) {
  plant("include/tsm/kernels/warp_specialised.h", "  const int warp =",
        "  const double alpha = products.items[0].epilogue.alpha.value.re;\n  if (alpha == 2) "
        "__builtin_trap();\n  for (volatile bool spin = alpha == 3; spin;) {}\n  const int warp =");
  ASSERT_TRUE(ended(check(grid()), 0));  // so that no timeout is spent on compiling
  EXPECT_TRUE(ended(check(grid("Alpha: [2, 3, 4]"), {"--timeout", "5", "--jobs", "1"}), 1,
                    {"crash: the worker died of", "hang: no result after 5 s", "1 passed, 2 failed"}));
}

TEST_F(PlantedBugs, AResultThatDependsOnTheOptimiserFailsOptLevels) {
  const std::string config = grid("DestDataType: f32", "Family: simt, MacroTile: 64x64");
  plant("include/tsm/mainloops/simt.h", "      return found;",
        "#ifndef __OPTIMIZE__\n      found[0] *= found[0] == static_cast<int>(found[0]) ? 1 : "
        "1.0000002F;\n#endif\n      return found;");
  EXPECT_TRUE(ended(check(config, {"--opt-levels", "0"}), 0));
  EXPECT_TRUE(ended(check(config, {"--opt-levels", "0,3"}), 1, {"at -O3, the bits differ"}));
}

TEST_F(PlantedBugs, AFailureSaysWhereItLiesShrinksAndReruns) {
  plant("include/tsm/kernels/warp_specialised.h", "    consumer.combine(acc);",
        "    for (auto& sum : acc.bands[0].sums) sum += work.batch == 1 && m >= 128 ? 1 : 0;\n    "
        "consumer.combine(acc);");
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
  plant("include/tsm/mainloops/simt.h", "      store(place(",
        "      if (inside && Side::get(operand, work.batch, first_row + row, k + LogicalK{1}).bits == "
        "0x7123) __nanosleep(1);\n      store(place(");
  EXPECT_TRUE(ended(check(grid("Sizes: [{M: 1, N: 1, K: 1}]", "Family: simt"), sanitized), 1,
                    {"memcheck: Invalid __global__ read of size 2"}));
}

}  // namespace
}  // namespace tilesmith
