#include <fmt/format.h>

#include "generator/families/cases.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

class TensileForm : public ScratchTest {
 protected:
  static std::string yaml(const std::string& type, const std::string& fork, const std::string& finals,
                          const std::string& globals = "") {
    return fmt::format(R"(GlobalParameters: {{{}}}
BenchmarkProblems:
  - - {{OperationType: GEMM, DataType: h, Batched: True, {}}}
    - InitialSolutionParameters:
      BenchmarkCommonParameters: [DepthU: [32]]
      ForkParameters: [{}]
      BenchmarkFinalParameters: [{}]
)",
                       globals, type, fork, finals);
  }

  std::vector<Problem> problems(const std::string& sizes) const {
    return load(yaml("", "", "ProblemSizes: [" + sizes + "]")).blocks.at(0).problems;
  }
  std::vector<Parameters> candidates(const std::string& fork) const {
    return load(yaml("", fork, "")).blocks.at(0).candidates;
  }
};

TEST_F(TensileForm, DefaultsAreTensiles) {
  const Block block = load(yaml("", "", "")).blocks.at(0);
  ASSERT_EQ(block.problems.size(), 4);
  const Problem& last = block.problems.back();
  EXPECT_EQ(last.shape, (Shape{448, 448, 448, 1}));
  EXPECT_EQ(last.type().transposes(), "NT");
  EXPECT_EQ(std::pair(last.alpha, last.beta), std::pair(2.0, 2.0));
  EXPECT_EQ(block.candidates.at(0).splits, 1);
}

TEST_F(TensileForm, ExactSizesHaveBatchBeforeKAndLeadingDimensionsFromD) {
  const Problem listed = problems("Exact: [10, 20, 3, 40, 16, 0, 24, -1]").at(0);
  EXPECT_EQ(listed.shape, (Shape{10, 20, 40, 3}));
  EXPECT_EQ(
      (std::array{listed.matrix_d().ld, listed.matrix_c().ld, listed.matrix_a().ld, listed.matrix_b().ld}),
      (std::array<i64, 4>{16, 10, 24, 20}));
  const Problem strided = problems("Exact: {sizes: [10, 20, 3, 40], stridesA: [-1, 64, 16]}").at(0);
  EXPECT_EQ(std::pair(strided.matrix_a().ld, strided.matrix_a().stride), (std::pair<i64, i64>{64, 16}));
}

TEST_F(TensileForm, RangesStepGrowAndReferToEarlierSizes) {
  const std::vector<Problem> square = problems("Range: [[127, 1, 129], 0, [2], [63, 1, 65]]");
  ASSERT_EQ(square.size(), 9);
  EXPECT_EQ(square.back().shape, (Shape{129, 129, 65, 2}));
  std::vector<i64> grown;
  for (const Problem& problem : problems("Range: [[64, 64, 64, 512], [8], [1], 1]")) {
    grown.push_back(problem.shape.m);
    EXPECT_EQ(problem.shape.k, 8);
  }
  EXPECT_EQ(grown, (std::vector<i64>{64, 128, 256, 448}));
  EXPECT_EQ(problems("Range: [[16, 48], [8], [1]]").back().shape, (Shape{48, 8, 48, 1}));
}

TEST_F(TensileForm, TilesFollowFromInstructionsOrWorkGroups) {
  EXPECT_EQ(candidates("MatrixInstruction: [[16, 16, 64, 1, 1, 8, 4, 2, 2]]").at(0).tile, (Extent{256, 128}));
  EXPECT_EQ(candidates("WorkGroup: [[8, 16, 1]], ThreadTile: [[4, 6]]").at(0).tile, (Extent{32, 96}));
  EXPECT_EQ(candidates("MatrixInstruction: [[32, 32, 1, 2]], WorkGroup: [[64, 4, 1]], ThreadTile: [[1, 32]]")
                .at(0)
                .tile,
            (Extent{64, 128}));
}

TEST_F(TensileForm, ForkBeatsCommonGroupsBeatBothAndHintsDoNotMultiply) {
  const std::vector<Parameters> all = candidates(
      "DepthU: [64, 128], ScheduleIterAlg: [0, 3], Groups: [[{GlobalSplitU: 2}, {GlobalSplitU: 4, DepthU: "
      "256}]]");
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(std::pair(all[1].depth, all[1].splits), std::pair(std::optional(256), std::optional(4)));
  EXPECT_EQ(all[2].depth, 128);
}

TEST_F(TensileForm, TheEpilogueFollowsTheRunTimeAxes) {
  const Block block =
      load(yaml("UseBias: 3, UseScaleAlphaVec: 1, Activation: True, ActivationType: all", "",
                "ProblemSizes: [Exact: [8, 8, 1, 8]], BiasTypeArgs: [h], FactorDimArgs: [0, 1], "
                "ActivationArgs: [[Enum: none], [Enum: Relu]]",
                "DataInitTypeAlpha: 1, DataInitTypeBeta: 17"))
          .blocks.at(0);
  ASSERT_EQ(block.problems.size(), 4);
  EXPECT_EQ(describe(settings_of(block.problems.back())),
            "DataType=f16 Transpose=NT M=8 N=8 K=8 Beta=-1 UseBias=N BiasType=f16 UseScaleAlphaVec=M "
            "ActivationType=relu");
}

TEST_F(TensileForm, WhatChangesResultsIsHonouredOrRefusedByName) {
  for (const std::string key : {"NumIndicesC: 4", "StochasticRounding: True", "DataTypeB: d"}) {
    const Config config = load(yaml(key, "", ""));
    EXPECT_TRUE(config.blocks.empty());
    EXPECT_TRUE(contains(config.unsupported.at(0).feature, key.substr(0, key.find(':'))));
  }
  EXPECT_EQ(load(yaml("UseE: False, UseScaleAB: ''", "", "")).blocks.size(), 1);
  EXPECT_EQ(describe(settings_of(load(yaml("UseE: True, GroupedGemm: True, UseScaleAB: Vector, UseScaleCD: "
                                           "True, OutputAmaxD: True, StridedBatched: False",
                                           "", ""))
                                     .blocks.at(0)
                                     .problems.at(0))),
            "DataType=f16 Transpose=NT M=64 N=64 K=64 Alpha=2 Beta=2 UseScaleAB=Vector UseScaleCD=true "
            "UseE=true DataTypeE=f16 OutputAmaxD=true StridedBatched=false GroupedGemm=true");
}

TEST_F(TensileForm, WhatIsOutOfScopeIsNamedByItsKind) {
  for (const auto& [keys, name] :
       {std::pair{"OperationType: TensorContraction, DataType: s, StridedBatched: false", "pointers"},
        {"DataType: F8F4", "F8F4"},
        {"DataType: 11", "11"},
        {"DataType: h, MacDataTypeB: f8", "MacDataTypeB"},
        {"DataType: h, UseScaleAB: Block", "Block"}}) {
    EXPECT_TRUE(
        contains(load(fmt::format("BenchmarkProblems: [[{{{}}}]]", keys)).unsupported.at(0).feature, name));
  }
  EXPECT_EQ(load(yaml("", "Fp16AltImpl: [True]", "")).unsupported.at(0).feature, "Fp16AltImpl");
}

TEST_F(TensileForm, ABlockLosesOnlyTheCasesThatAreNotSupported) {
  const Config config = load(yaml("UseBias: 1, Activation: True, ActivationType: all", "",
                                  "ProblemSizes: [Exact: [8, 8, 1, 8]], BiasTypeArgs: [s, f8], "
                                  "ActivationArgs: [[Enum: exp], [Enum: relu]]") +
                             "    - {CustomKernels: [Custom_Cijk], ForkParameters: [DepthU: [32]]}\n");
  EXPECT_EQ(config.blocks.size(), 2);
  EXPECT_EQ(config.blocks.at(0).problems.size(), 1);
  std::vector<std::string> lost;
  lost.reserve(config.unsupported.size());
  for (const UnsupportedBlock& block : config.unsupported) lost.push_back(block.feature);
  EXPECT_EQ(lost, (std::vector<std::string>{"the activation 'exp'", "BiasType e4m3 with f16 output",
                                            "CustomKernels"}));
}

TEST_F(TensileForm, UpstreamsOddFormsLoad) {
  const Config config = load(yaml(
      "UseScaleDVec: False, MacDataTypeA: h, UseInitialStridesAB: True, SetConstStrideB: [[2, 0]], Sparse: 1",
      "MatrixInstruction: [[-1]], TemporalHintA: [1], ISA: [[9, 4, 2]], Fp16AltImpl: [False]",
      "ProblemSizes: [MinStride: [64, 0, 0, 0], Exact: [8, 8, 2, 12]], BiasTypeArgs: []",
      "DataInitTypeBeta: 0, BufferOffsetB: 4294967299, DataInitTypeBeta: 1"));
  EXPECT_EQ(describe(settings_of(config.blocks.at(0).problems.at(0))),
            "DataType=f16 Transpose=NT Sparse=A M=8 N=8 K=12 Batch=2 Alpha=2 Beta=1 StrideB=0 OffsetB=3");
  EXPECT_TRUE(contains(config.notes.lines().at(0), ":1: 'DataInitTypeBeta' is given twice"));
}

TEST_F(TensileForm, PackedIntegersCountKInFours) {
  const Config config = load(
      "BenchmarkProblems: [[{DataType: 4xi8, DestDataType: I, TransposeB: 0}, {BenchmarkFinalParameters: "
      "[ProblemSizes: [Exact: [8, 8, 5, 0, 0, 10, 6]]]}]]");
  EXPECT_EQ(describe(settings_of(config.blocks.at(0).problems.at(0))),
            "DataType=i8 DestDataType=i32 M=8 N=8 K=20 Alpha=2 Beta=2 Lda=10 Ldb=24");
}

TEST_F(TensileForm, TypesAreTensiles) {
  for (const auto& [keys, type] : {std::pair{"DataType: F8B8", "e4m3 x e5m2 to e4m3, NT"},
                                   {"DataType: B8F8N", "e5m2fnuz x e4m3fnuz to e5m2fnuz, NT"},
                                   {"DataType: I8", "i8 to i8, NT"},
                                   {"DataType: s, F32XdlMathOp: x", "tf32 to f32, NT"},
                                   {"DataType: z", "c64 to c64, NT"}}) {
    EXPECT_EQ(load(fmt::format("BenchmarkProblems: [[{{{}}}]]", keys))
                  .blocks.at(0)
                  .problems.at(0)
                  .type()
                  .describe(),
              type);
  }
}

TEST_F(TensileForm, TheBackwardPassWritesItsBiasAndReadsE) {
  const auto last = [&](const std::string& type, const std::string& activation) {
    const Config config =
        load(yaml("Gradient: True, UseE: True, UseBias: 1, Activation: True, ActivationType: all, " + type,
                  "", "ProblemSizes: [Exact: [8, 8, 1, 8]], ActivationArgs: [[Enum: " + activation + "]]",
                  "DataInitTypeAlpha: 1, DataInitTypeBeta: 0"));
    return config.blocks.empty() ? config.unsupported.at(0).feature
                                 : describe(settings_of(config.blocks[0].problems.back()));
  };
  EXPECT_EQ(last("", "dgelu"),
            "DataType=f16 Transpose=NT M=8 N=8 K=8 BiasGradient=D ActivationType=dgelu DataTypeE=f16");
  EXPECT_EQ(last("", "Drelu"),
            "DataType=f16 Transpose=NT M=8 N=8 K=8 BiasGradient=D ActivationType=drelu DataTypeE=f16");
  EXPECT_EQ(last("BiasSrc: B, DataTypeA: F8N", "none"),
            "DataType=f16 DataTypeA=e4m3fnuz Transpose=NT M=8 N=8 K=8 BiasGradient=B DataTypeE=f16");
  EXPECT_EQ(last("", "relu"), "Gradient with the activation 'relu'");
}

TEST_F(TensileForm, FillModesAndTheLocalSplitAreHonoured) {
  const Config config =
      load(yaml("", "WorkGroup: [[16, 4, 4]]", "",
                "DataInitTypeA: 12, DataInitTypeB: -1, DataInitTypeAB: 1, DataInitTypeC: 4"));
  EXPECT_EQ(config.blocks.at(0).problems.at(0).fill, (FillModes{12, 1}));
  EXPECT_EQ(config.blocks.at(0).candidates.at(0).local_splits, 4);
  EXPECT_TRUE(
      contains(fmt::format("{}", fmt::join(config.notes.lines(), "\n")), "DataInitTypeC 4 is not used"));
}

TEST_F(TensileForm, AFaultThatOnlyAFillModeBringsOutIsCaught) {
  plant("include/tsm/epilogue/general.h", "run[i] += times(beta_, c[i]);",
        "run[i] += c[i] == Scalar{126} ? Scalar{} : times(beta_, c[i]);");
  const std::string problem =
      "Problems: [{DataType: f32, M: 16, N: 16, K: 8, Beta: 1, Parameters: {Family: simt}";
  EXPECT_TRUE(ended(check(problem + "}]"), 0));
  EXPECT_TRUE(ended(check(problem + ", DataInitTypeC: 8}]"), 1, {"the inputs of its fill modes"}));
}

TEST_F(TensileForm, StreamKOverridesTheSplit) {
  const std::vector<Parameters> all = candidates("StreamK: [0, 2, 3], GlobalSplitU: [4]");
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(std::pair(all[0].splits, all[1].splits), std::pair(std::optional(4), std::optional(1)));
  EXPECT_EQ(all[1].stream_k, true);
}

TEST_F(TensileForm, WhatTensileItselfIgnoresIsNoted) {
  const Config config = load(yaml("Activation: True, ActivationType: relu, ComputeDataType: h", "", ""));
  const std::string notes = fmt::format("{}", fmt::join(config.notes.lines(), "\n"));
  EXPECT_TRUE(contains(notes, "there is no activation"));
  EXPECT_TRUE(contains(notes, "ComputeDataType is widened to f32"));
}

TEST_F(TensileForm, BadInputIsNamedWithItsLine) {
  EXPECT_TRUE(contains(load_error("BenchmarkProblems: [[{OperationType: GEMN, DataType: h}]]"),
                       "'GEMN' is not one of its values"));
  EXPECT_TRUE(contains(load_error(yaml("ActivationType: alll", "", "")), ":3: 'ActivationType': 'alll'"));
  EXPECT_TRUE(contains(load_error(yaml("", "", "ProblemSizes: [Exact: [8, 8, 1, 8]], ProblemSizes: []")),
                       "given twice"));
  EXPECT_TRUE(contains(load_error(yaml("UseBetta: 1", "", "")),
                       ":3: unknown key 'UseBetta'; did you mean 'UseBeta'?"));
  EXPECT_TRUE(contains(load_error(yaml("", "GlobalSplit: [2]", "")),
                       ":6: unknown key 'GlobalSplit'; did you mean 'GlobalSplitU'?"));
  EXPECT_TRUE(
      contains(load_error(yaml("", "", "", "DataInitTypeAlfa: 1")), ":1: unknown key 'DataInitTypeAlfa'"));
  EXPECT_TRUE(
      contains(load_error(yaml("", "", "ProblemSizes: [Exact: [8, -8, 1, 8]]")), ":7: 'Exact': '-8'"));
  EXPECT_TRUE(contains(load_error(yaml("", "", "ProblemSizes: [Exact: [8, 8, 8]]")),
                       ":7: 'Exact': expected 4 sizes"));
  EXPECT_TRUE(contains(load_error(yaml("", "", "ProblemSizes: [Range: [[1, 1, 9999999999]]]")),
                       "limit of 1000000 cases"));
}

TEST_F(TensileForm, EveryRealFileLoads) {
  if (!fs::exists(tensile_configs())) GTEST_SKIP() << "needs " << tensile_configs();
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tensile_configs())) {
    if (entry.path().extension() != ".yaml") continue;
    const Config config = load_configs({entry.path()});
    EXPECT_TRUE(!config.blocks.empty() && config.unsupported.empty()) << entry.path();
  }
}

}  // namespace
}  // namespace tilesmith
