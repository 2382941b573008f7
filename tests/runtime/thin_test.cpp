// When a call takes the thin family.
#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

class Thin : public DeviceTest {
 protected:
  void open_for_small_batches() {
    ASSERT_TRUE(ended(generate("Problems: [{DataType: [f16, e4m3], DestDataType: f32, Transpose: TN, "
                               "M: 4, N: 4, K: 16, Batch: 9000}]"),
                      0));
    ASSERT_EQ(tsm_open(path("library").c_str(), GetParam(), &library_), TSM_SUCCESS);
  }
};
ON_EACH_DEVICE(Thin);

TEST_P(Thin, SmallBatchesTakeItUnalignedAndWithNoWorkspace) {
  open_for_small_batches();
  for (const Shape shape : {Shape{4, 4, 16, 9000}, Shape{3, 2, 5, 2001}}) {
    const Product call = product(shape);
    EXPECT_TRUE(kernel_for(call.args).starts_with("thin_f16_f32_TN_MT4x"));
    EXPECT_EQ(call.args.workspace_size, 0);
    EXPECT_TRUE(gives(call, static_cast<float>(shape.k)));
  }
  tsm_gemm_args large = product({256, 256, 256}).args;
  EXPECT_TRUE(kernel_for(large).starts_with("wgmma"));
  large.k = large.lda = 255;
  large.workspace_size = 0;
  EXPECT_TRUE(kernel_for(large).starts_with("simt"));
}

TEST_P(Thin, ItTakesNoOperandThatNeedsConvertingOrTransposing) {
  open_for_small_batches();
  const Shape shape{4, 4, 4, 9000};
  Product call = product(shape, TSM_E4M3);
  const std::string thin = kernel_for(call.args);
  EXPECT_TRUE(thin.starts_with("thin_e4m3"));
  call.args.trans_a = TSM_OP_N;
  EXPECT_FALSE(kernel_for(call.args).starts_with("thin"));
  EXPECT_TRUE(gives(call, 4));
  call.args.kernel = thin.c_str();
  EXPECT_EQ(tsm_gemm(library_, &call.args, nullptr), TSM_NOT_SUPPORTED);
  EXPECT_TRUE(contains(tsm_last_error(), "converting or transposing"));

  // A choice is remembered, and these two differ in nothing else.
  EXPECT_TRUE(kernel_for(product(shape).args).starts_with("thin_f16"));
  call = product(shape);
  call.args.a = filled(call.a.count, TSM_F32, 1).data;
  call.args.a_type = TSM_F32;
  call.args.math_type = TSM_F16;
  give_workspace(call.args);
  EXPECT_FALSE(kernel_for(call.args).starts_with("thin"));
  EXPECT_TRUE(gives(call, 4));
}

}  // namespace
}  // namespace tilesmith
