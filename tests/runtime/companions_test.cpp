// When a call takes one of the families that stand beside wgmma and mma on Hopper.
#include <cmath>

#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

class Companions : public DeviceTest {
 protected:
  void open_with(const std::string& problem, const std::string& usual, const std::string& companion) {
    const std::string block = "  - {M: 512, N: 512, K: 512, " + problem + ", Parameters: {";
    ASSERT_TRUE(ended(generate("Problems:\n" + block + usual + "}}\n" + block + companion + "}}\n"), 0));
    ASSERT_EQ(tsm_open(path("library").c_str(), GetParam(), &library_), TSM_SUCCESS);
  }
};
ON_EACH_DEVICE(Companions);

TEST_P(Companions, Tf32IsTransposedOnTheChipWhereTmaCanReadIt) {
  open_with("DataType: tf32, Transpose: NN", "MacroTile: 64x64, ClusterDim: 1x1",
            "Family: transposing, MacroTile: 64x64, ClusterDim: 1x1");
  Product call = product({64, 64, 64}, TSM_TF32);
  EXPECT_TRUE(kernel_for(call.args).starts_with("wgmma_tf32"));
  call.args.trans_a = TSM_OP_N;
  call.args.workspace_size = 0;
  const std::string transposing = kernel_for(call.args);
  EXPECT_TRUE(transposing.starts_with("transposing_tf32_f32_NN"));
  EXPECT_TRUE(gives(call, 64));

  // A choice is remembered, and these two need copies of one size.
  call.args.workspace = allocate(1 << 16, TSM_F32).data;
  call.args.workspace_size = 1 << 18;
  EXPECT_EQ(kernel_for(call.args), transposing);
  call.args.a = filled(64 * 64 + 1, TSM_F32, 1).part(1, 64 * 64).data;
  EXPECT_TRUE(kernel_for(call.args).starts_with("wgmma_tf32"));
  EXPECT_TRUE(gives(call, 64));
  call.args.kernel = transposing.c_str();
  EXPECT_EQ(tsm_gemm(library_, &call.args, nullptr), TSM_NOT_SUPPORTED);
  EXPECT_TRUE(contains(tsm_last_error(), "TMA cannot read"));
}

TEST_P(Companions, F32IsSplitOnlyOverALongKAndLosesNoBitOfAnyValue) {
  open_with("DataType: f32, Transpose: TN", "Family: mma, MacroTile: 32x16, DepthU: 8",
            "Family: bf16x6, MacroTile: 128x32, ClusterDim: 1x1");
  EXPECT_TRUE(kernel_for(product({2048, 1024, 252}, TSM_F32).args).starts_with("mma"));
  const std::string split = kernel_for(product({2048, 1024, 256}, TSM_F32).args);
  EXPECT_TRUE(split.starts_with("bf16x6"));

  // With the identity on either side. Only some k-blocks have extreme values.
  const auto value = [](i64 index) {
    constexpr std::array extremes{1e-45F, -3e-39F, 1.2345678e-30F, 3.4028235e38F, -7.654321e25F};
    const float usual = std::ldexp(1 + 0x1p-23F * static_cast<float>(index * 2654435761 % (1 << 23)),
                                   static_cast<int>(index % 101) - 50);
    return index % 1999 == 0 ? extremes.at(index / 1999 % extremes.size()) : usual;
  };
  const auto identity = [](i64 index) { return index % 257 == 0 ? 1.0F : 0.0F; };
  Product by_b = product({256, 40, 256}, TSM_F32);
  by_b.args.kernel = split.c_str();
  write(by_b.a, identity);
  write(by_b.b, value);
  EXPECT_TRUE(gives(by_b.args, by_b.d, value));
  Product by_a = product({40, 256, 256}, TSM_F32);
  by_a.args.kernel = split.c_str();
  write(by_a.a, value);
  write(by_a.b, identity);
  EXPECT_TRUE(gives(by_a.args, by_a.d, [&](i64 index) { return value(index % 40 * 256 + index / 40); }));
}

TEST_P(Companions, F32IsSplitOverAShortKTooWhereOnlySimtWouldTakeIt) {
  ASSERT_TRUE(ended(generate("Problems: [{DataType: f32, Transpose: TN, M: 512, N: 512, K: 512, "
                             "Parameters: {Family: bf16x6, MacroTile: 128x32}}]"),
                    0));
  ASSERT_EQ(tsm_open(path("library").c_str(), GetParam(), &library_), TSM_SUCCESS);
  const Product call = product({40, 24, 12}, TSM_F32);
  EXPECT_TRUE(kernel_for(call.args).starts_with("bf16x6"));
  EXPECT_TRUE(gives(call, 12));
}

TEST_P(Companions, ATunedShapeKeepsItsLayoutAndNeedsNoWorkspaceForCopies) {
  const auto winner = [](const char* transpose, const char* family) {
    return std::string(R"({"version":1,"problem":{"DataType":"e4m3","Transpose":")") + transpose +
           R"(","M":4096,"N":4096,"K":4096},"parameters":{"Family":")" + family +
           R"(","MacroTile":"64x32","DepthU":128,"Stages":4,"ClusterDim":"1x1","SwapOperands":"false",)"
           R"("GlobalSplitU":1},"us":1,"stage":"won","calls":1,"target":"sm_90a","gpu":"a GPU",)"
           R"("versions":"","source":""})"
           "\n";
  };
  write_file(path("won.jsonl"), winner("NT", "transposing") + winner("TN", "wgmma"));
  ASSERT_TRUE(ended(
      generate(
          "Results: [won.jsonl]\nProblems: [{DataType: e4m3, Transpose: TN, M: 4096, N: 2048, K: 4096}]"),
      0));
  ASSERT_EQ(tsm_open(path("library").c_str(), GetParam(), &library_), TSM_SUCCESS);
  tsm_gemm_args args = product({16, 16, 16}, TSM_E4M3, TSM_BF16).args;
  args.m = args.n = args.k = args.lda = args.ldb = args.ldc = args.ldd = 4096;
  args.workspace_size = 16 << 20;
  args.workspace = allocate(4 << 20, TSM_F32).data;
  EXPECT_TRUE(kernel_for(args).starts_with("wgmma_e4m3_bf16_TN_MT64x32"));
  args.trans_a = TSM_OP_N;
  args.trans_b = TSM_OP_T;
  EXPECT_TRUE(kernel_for(args).starts_with("transposing_e4m3_bf16_NT_MT64x32"));
  args.trans_b = TSM_OP_N;
  EXPECT_TRUE(kernel_for(args).starts_with("wgmma"));
}

TEST_P(Companions, UnalignedWideOperandsTakeMmaUnlessTheirCopiesFit) {
  open_with("DataType: f64, Transpose: TN", "Family: mma, MacroTile: 32x16, DepthU: 8",
            "Family: dmma, MacroTile: 128x128, DepthU: 16, ClusterDim: 1x1");
  tsm_gemm_args args = product({8, 8, 8}, TSM_F64, TSM_F64).args;
  args.m = args.n = args.k = args.lda = args.ldb = args.ldc = args.ldd = 2048;
  args.workspace_size = 0;
  EXPECT_TRUE(kernel_for(args).starts_with("dmma"));
  args.lda = 2049;
  EXPECT_TRUE(kernel_for(args).starts_with("mma"));
  give_workspace(args);
  EXPECT_GE(args.workspace_size, 2048 * 2048 * sizeof(double));
  EXPECT_TRUE(kernel_for(args).starts_with("dmma"));
}

}  // namespace
}  // namespace tilesmith
