#include <boost/algorithm/string/replace.hpp>

#include "tests/tools/readers/workloads.hpp"
#include "tools/readers/csv.hpp"

namespace tilesmith {
namespace {

std::string trace(const std::string& a, const std::string& b, const std::string& d,
                  const std::string& compute, const char* level = "Trace") {
  return fmt::format(
      "[2026-01-01 00:00:00][cublasLt][1][{}][cublasLtMatmul] A=0X10 Adesc=[{}] B=0X20 Bdesc=[{}] D=0X30 "
      "Ddesc=[{}] computeDesc=[{}] beta=0 stream=0X0\n",
      level, a, b, d, compute);
}

std::string linear(const char* level = "Trace") {
  return trace("type=R_16BF rows=40 cols=96 ld=40", "type=R_16BF rows=40 cols=8 ld=48",
               "type=R_16BF rows=96 cols=8 ld=96", "transa=OP_T epilogue=EPILOGUE_GELU_BIAS", level);
}

TEST_F(Workloads, ACublasltTraceCountsEachCallOnce) {
  EXPECT_TRUE(contains(
      read(linear() + linear("Api") + "epoch 1\n" + linear()),
      "2 x DataType=bf16 Transpose=TN M=96 N=8 K=40 UseBias=M BiasType=bf16 ActivationType=gelu Ldb=48\n2 "
      "calls of 1 problem\nskipped 1, first at"));
}

TEST_F(Workloads, ARowMajorProductIsItsTranspose) {
  EXPECT_TRUE(
      contains(read(trace("type=R_32F rows=5 cols=7 ld=7 order=ORDER_ROW batchCount=3",
                          "type=R_32F rows=7 cols=9 ld=7 batchCount=3 stridedBatchOffset=63",
                          "type=R_32F rows=5 cols=9 ld=9 order=ORDER_ROW batchCount=3 stridedBatchOffset=45",
                          "computeType=COMPUTE_32F_FAST_TF32")),
               "1 x DataType=tf32 Transpose=TN M=9 N=5 K=7 Batch=3 StrideB=0\n"));
}

TEST_F(Workloads, HipblasltsCommandsAndYamlMerge) {
  const std::string types = "--a_type f16_r --b_type f16_r --d_type f32_r --bias_type f32_r";
  const std::string found = read(
      "hipblaslt-bench -m 16 -n 8  -k 32 -m 24 -n 8 -k 32 --transA T --transB N --beta "
      "-1.000000 " +
          types +
          "\n- { function: matmul, M: 16, N: 8, K: 32, lda: 64, transA: T, transB: N, a_type: f16_r, b_type: "
          "f16_r, d_type: f32_r, call_count: 12 }\n"
          "- { function: matmul, M: 16, N: 8, K: 32, transA: T, transB: N, a_type: f16_r, b_type: f16_r, "
          "d_type: f32_r }\n",
      "calls.yaml");
  EXPECT_TRUE(contains(found, "1 more differ from these only in layout or numbers"));
  EXPECT_TRUE(contains(found,
                       "13 x DataType=f16 DestDataType=f32 Transpose=TN M=16 N=8 K=32 Lda=64\n"
                       "1 x DataType=f16 DestDataType=f32 Transpose=TN M=16 N=8 K=32 Beta=1\n"
                       "1 x DataType=f16 DestDataType=f32 Transpose=TN M=24 N=8 K=32 Beta=1\n"));
}

TEST_F(Workloads, TunableOpFilesOfEveryAgeRead) {
  const std::string found = read(R"(Validator,PT_VERSION,2.8.0
GemmAndBiasTunableOp_Half_NT,nt_8_16_24,Default,0.01
GemmStridedBatchedTunableOp_c10::complex<float>_NN,nn_8_16_24_B_6_ld_8_24_9,BLAS_PARAMS: - { function: matmul, M: 1 }
ScaledGemmTunableOp_Float8_e4m3fn_Float8_e5m2_Half_TN,tn_8_16_32_ld_32_32_8_rw_1_bias_None
ScaledGemmTunableOp_Float8_e8m0fnu_Float8_e4m3fnuz_Half_TN,tn_8_16_32_ld_32_32_8_rw_0_bias_None
GemmTunableOp_float_TN,tn_8_*_32
GemmTunableOp_float_TN,tn_8_16_32_ld_32)",
                                 "tunableop_results0.csv");
  for (const char* part :
       {"DataType=f16 Transpose=NT M=8 N=16 K=24 UseBias=M BiasType=f16\n",
        "DataType=c32 M=8 N=16 K=24 Batch=6 Ldd=9\n",
        "DataType=e4m3 DataTypeB=e5m2 DestDataType=f16 Transpose=TN M=8 N=16 K=32 UseScaleAB=Vector\n",
        "3 calls of 3 problems", ":5: the type 'Float8_e8m0fnu' is not supported", ":6: a size is dynamic",
        ":7: the signature is cut short"}) {
    EXPECT_TRUE(contains(found, part));
  }
}

TEST_F(Workloads, ALogAsPeopleSaveItReadsAsTheCleanOne) {
  const std::string log = linear() + "GemmTunableOp_Half_TN,tn_8_16_24_ld_24_24_8\n";
  const auto changed = [&](const char* from, const char* to) {
    return boost::replace_all_copy(log, from, to);
  };
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + changed("\n", "\r\n"), changed("\n", "\r"), changed("\n", "\n\n,,\n"),
        changed(",", ";"), changed("TN,", "TN\", \""), "# March\n" + log, "3: " + log, "---\n" + log,
        "\x1B[1;32m" + changed("\n", "\x1B[0m\n")}) {
    EXPECT_EQ(read(saved), read(log)) << saved;
  }
}

TEST_F(Workloads, AShareOfZerosMakesTheWeightsUnstructured) {
  const std::string header = "type,zeros_percent,m,n,k\n";
  EXPECT_TRUE(contains(read(header + "f16,80,8,8,8\nf16,80 %,8,8,8\nf16,80.0%,8,8,8\n", "shapes.csv"),
                       "3 x DataType=f16 Sparse=unstructured M=8 N=8 K=8 ZerosPercent=80"));
  EXPECT_TRUE(
      contains(read(header + "f16,0.8,8,8,8\n", "shapes.csv"), "shapes.csv:2: column 'zeros_percent'"));
}

TEST_F(Workloads, ASizeMayBeAnyWayOfWritingAWholeNumber) {
  const auto list = [&](const std::string& cell) {
    return read("type;m;n;k;batch;calls\nf16;" + cell + ";8;8;2e0;1.2e3\n", "shapes.csv");
  };
  for (const char* cell :
       {"4.096E+03", "4.096e3", "4,096E+03", "4096.0", "4096,00", "4096.", "+4096", "409600e-2", ".4096E4"})
    EXPECT_TRUE(contains(list(cell), "1200 x DataType=f16 M=4096 N=8 K=8 Batch=2\n")) << cell;
  for (const char* cell :
       {"4.0965E+03", "4096.5", "4096.0000000000001", "1e-1", "1e19", "1e999", "inf", "e3", "0x10"})
    EXPECT_TRUE(contains(list(cell), "column 'm': '" + std::string(cell) + "' is not one of its values"))
        << cell;
  for (const char* cell : {"4.000", "4,096", "128.000"})
    EXPECT_TRUE(contains(list(cell), "a mark of thousands")) << cell;

  const Problem problem =
      load("Problems: [{DataType: f16, M: 4.096E+03, N: 1e2, K: 64.0}]").blocks.at(0).problems.at(0);
  EXPECT_EQ(problem.shape, (Shape{4096, 100, 64, 1}));
  EXPECT_TRUE(
      contains(load_error("Problems: [{DataType: f16, M: 4.000, N: 1, K: 1}]"), "'4.000' is not one of"));
  EXPECT_TRUE(contains(read("hipblaslt-bench -m 4.096e+03 -n 8 -k 8 -r f16_r"), "M=4096 "));
}

TEST_F(Workloads, OtherFilesAreToldApart) {
  EXPECT_TRUE(
      contains(read("type,m,n,k,calls\nf16,8,8,8,5\nf16,8,8,8,2\n", "shapes.csv"), "7 x DataType=f16 M=8"));
  EXPECT_TRUE(
      contains(read("type,m,n,k,calls\nf16,8,8,8,-5\n", "shapes.csv"), "shapes.csv:2: column 'calls'"));
  EXPECT_EQ(read("# hipblaslt-bench -m 1\nProblems: []\n", "my.txt"), "a config");
  EXPECT_TRUE(contains(read("epoch 1\n"), "no line is a call"));
  EXPECT_TRUE(contains(read(std::string("\x1F\x8B\0\0", 4), "calls.log.gz"), "compressed"));
  EXPECT_TRUE(contains(read("- {MinimumRequiredVersion: 4.33.0}\n- a\n- b\n- c\n- {DataType: 7, TransposeA: "
                            "1, TransposeB: 0, Batched: true, Index0: 0}\n- []\n- []\n"
                            "- - [[64, 32, 2, 16, 64, 64, 24, 16], [0, 1.5]]\n",
                            "logic.yaml"),
                       "1 x DataType=bf16 Transpose=TN M=64 N=32 K=16 Batch=2 Lda=24\n"));
}

TEST_F(Workloads, ALogicFileNumbersItsTypesAsItsTensileDoes) {
  for (const auto& [keys, type] : {std::pair{"DataType: 13, DataTypeA: 13, DestDataType: 4, UseBias: 0",
                                             "DataType=e4m3fnuz DataTypeB=e5m2fnuz DestDataType=f16 "},
                                   {"DataType: 15, DestDataType: 0, UseBias: 0", "DataType=e4m3 "},
                                   {"DataType: 0, F32XdlMathOp: 10, UseBias: 0", "DataType=tf32 "},
                                   {"DataType: 0, F32XdlMathOp: 9", "DataType=tf32 "}}) {
    EXPECT_TRUE(
        contains(read(std::string("ProblemType: {") + keys + "}\nExactLogic: [[[64, 32, 16], [0, 0]]]\n",
                      "logic.yaml"),
                 type));
  }
}

TEST_F(Workloads, TheRuntimesOwnLogReadsBack) {
  ASSERT_TRUE(ended(generate("Problems: [{DataType: bf16, Transpose: TN, Sparse: [none, A], M: 64, N: 64, K: "
                             "64, Parameters: {MacroTile: 64x64, DepthU: 64, ClusterDim: 1x1}}]"),
                    0));
  for (int turn = 0; turn < 2; ++turn) {
    ASSERT_TRUE(ended(run_command({"env", "TILESMITH_LOG=" + path("own.log").string(),
                                   built_program("example_gemm"), path("library"), "emulator"}),
                      0));
  }
  EXPECT_TRUE(ended(tilesmith({"tune", path("own.log"), "--dry-run", "--target", "sm_90a", "--budget", "2m"}),
                    0, {"4 calls of 2 problems", "DataType=bf16 Transpose=TN Sparse=A M=", "within 120 s"}));
  EXPECT_TRUE(ended(tilesmith({"tune", path("own.log"), "--dry-run", "--budget", "soon"}), 2,
                    {"--budget: expected a time"}));
}

TEST_F(Workloads, TuneTellsItsInputsApartByContentsAndNotByName) {
  const fs::path logic =
      file("logic.yaml", "ProblemType: {DataType: 0}\nExactLogic: [[[64, 32, 16], [0, 0]]]\n");
  const fs::path matrices = file("matrices.CSV", "matrix\nstencil5_8\n");
  const fs::path config = file("config.txt", "Problems: [{Operation: SpMV, DataType: f32, Rows: 77}]");
  EXPECT_TRUE(ended(tilesmith({"tune", logic, file("log.yaml", linear()), matrices, config, "--dry-run",
                               "--target", "sm_90a"}),
                    0, {"M=64 N=32 K=16", "M=96 N=8 K=40", "Matrix=stencil5", "Rows=77"}));
}

TEST_F(Workloads, AColumnThatWouldChangeTheProblemIsRefused) {
  for (const char* column :
       {"beta", "DestDataType", "out_type", "d_dtype", "LDA", "layout", "Bias", "activation"}) {
    EXPECT_TRUE(contains(read(fmt::format("type,m,n,k,{}\nf16,8,8,8,1\n", column), "shapes.csv"),
                         fmt::format("shapes.csv:1: the column '{}' would change the problem", column)));
  }
  EXPECT_TRUE(contains(read("type,m,n,k,layer_type\nf16,8,8,8,head\n", "shapes.csv"), "1 call of 1 problem"));
}

TEST_F(Workloads, AnotherToolsNameForAColumnIsNotPassedOver) {
  for (const auto& [column, ours] : {std::pair{"transpose_a", "trans_a"},
                                     {"opB", "trans_b"},
                                     {"batch_count", "batch"},
                                     {"Batch Size", "batch"},
                                     {"call_count", "calls"},
                                     {"count", "calls"}}) {
    EXPECT_TRUE(contains(read(fmt::format("type,m,n,k,{}\nf16,8,8,8,1\n", column), "shapes.csv"),
                         fmt::format("'{}' would not be read; if it means '{}'", column, ours)));
  }
  EXPECT_TRUE(contains(read("type,m,n,k,batch,batch_size\nf16,8,8,8,2,5\n", "shapes.csv"), "K=8 Batch=2\n"));
}

TEST_F(Workloads, WhatMayBeMisreadIsNamed) {
  const auto list = [&](const std::string& columns, const std::string& cells) {
    return read(fmt::format("{},type,m,n,k\n{},f16,8,8,8\n", columns, cells), "shapes.csv");
  };
  EXPECT_TRUE(contains(list("calls", "12.000"), "a mark of thousands"));
  EXPECT_TRUE(contains(list("calls", "12.0"), "12 x "));
  EXPECT_TRUE(contains(list("calls", "0.125"), "0.125 x "));
  EXPECT_TRUE(contains(list("sparse,zeros_percent", "none,0"), "1 x DataType=f16 M=8 N=8 K=8\n"));
  EXPECT_TRUE(contains(list("sparse,zeros_percent", "none,80"), "sparse is none, but"));
  const std::string marked = list("suite", "# layers\n#1 qkv,f16,9,9,9\n\"#2 out\"");
  EXPECT_TRUE(contains(marked, "1 call of 1 problem\nskipped 1, first at"));
  EXPECT_TRUE(contains(marked, "shapes.csv:3: a row that starts with #"));

  const std::string line = "GemmTunableOp_Half_TN,tn_8_16_2400_ld_2400_2400_8";
  EXPECT_TRUE(contains(read(line), "K=2400"));
  EXPECT_TRUE(
      contains(read(line + "\n" + line.substr(0, line.find("00_ld"))), ":2: the last line has no line end"));
}

TEST_F(Workloads, TitlesNotesAndCommentsDoNotDecideAFilesKind) {
  const std::string command = "hipblaslt-bench -m 16 -n 8 -k 32 --precision f16_r";
  const std::string clean = "suite,type,m,n,k\nqkv,f16,8,8,8\n";
  for (const std::string& saved :
       {"Problems: March\n" + clean, "From hipblaslt-bench runs\n" + clean, "GemmTunableOp_ shapes\n" + clean,
        boost::replace_all_copy(clean, "qkv", "validator"), boost::replace_all_copy(clean, "qkv", command)}) {
    EXPECT_EQ(read(saved, "shapes.csv"), read(clean, "shapes.csv")) << saved;
  }
  EXPECT_EQ(
      read("Problems:  # " + command + "\n- {DataType: f16, M: 16, N: 8, K: 32}  # " + command, "my.yaml"),
      "a config");
  EXPECT_TRUE(contains(read(linear() + "Problems: []\n" + clean, "output.txt"), "M=96 N=8 K=40"));
  EXPECT_TRUE(contains(read(clean + linear(), "output.log"), "M=96 N=8 K=40"));
}

TEST_F(Workloads, CellsComeBackAsTheyWereWritten) {
  const Cells cells{"say \"hi\", ok", "", "a \"b\"", "plain", "\""};
  const auto any_header = [](const Cells&) { return true; };
  EXPECT_EQ(read_csv(file("cells.csv", "a,b,c,d,e\n" + csv_line(cells)), any_header).rows.at(0).cells, cells);
  EXPECT_EQ(read_csv(file("typed.csv", "a,b,c\n \"x, y\" ,5\" disk,\n"), any_header).rows.at(0).cells,
            (Cells{"x, y", "5\" disk", ""}));
}

TEST_F(Workloads, RealLogsReadWhole) {
  const fs::path folder = tensile_configs().parent_path() / "workloads";
  if (!fs::exists(folder)) GTEST_SKIP() << "needs " << folder;
  for (const auto& [name, summary] : {std::pair{"cublaslt-trace.log", "103 calls of 30 problems"},
                                      {"tunableop_untuned0.csv", "31 calls of 30 problems"}}) {
    EXPECT_TRUE(contains(read_path(folder / name), summary));
    EXPECT_FALSE(contains(read_path(folder / name), "skipped"));
  }
  for (const auto& [name, summary] :
       {std::pair{"aquavanjaram_Cijk_Ailk_Bljk_SB_UserArgs.yaml", "\n4 calls of 4 problems"},
        {"gfx1201_Cijk_Alik_Bljk_SB_Bias_HAS_SAV_UserArgs.yaml", "\n256 calls of 256 problems"}})
    EXPECT_TRUE(read_path(folder.parent_path() / "tensile-logic" / name).ends_with(summary)) << name;
}

}  // namespace
}  // namespace tilesmith
