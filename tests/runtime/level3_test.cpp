// The C API of level 3. configs/regression/level3.yaml checks the routines' results.
#include <tilesmith/level3.h>

#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

class RoutineCalls : public DeviceTest {
 protected:
  static constexpr i64 side = 140;

  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    open("DataType: f32", "Family: simt, MacroTile: 64x64");
    ones_ = filled(side * side, TSM_F32, 1);
    c_ = filled(side * side, TSM_F32, 5);
  }

  tsm_level3_args call(tsm_routine routine) const {
    tsm_level3_args args = TSM_LEVEL3_ARGS_INIT;
    std::tie(args.routine, args.type) = std::pair(routine, TSM_F32);
    args.m = args.n = args.k = args.lda = args.ldb = args.ldc = side;
    args.a = args.b = ones_.data;
    args.c = c_.data;
    return args;
  }

  DeviceArray ones_{};
  DeviceArray c_{};
};
ON_EACH_DEVICE(RoutineCalls);

TEST_P(RoutineCalls, ARefusedCallNamesItsCauseAndWritesNothing) {
  using Args = tsm_level3_args;
  const std::vector<std::tuple<tsm_routine, tsm_status, const char*, std::function<void(Args&)>>> misuses{
      {0, TSM_INVALID_ARGUMENT, "routine", [](Args&) {}},
      {TSM_TRSM, TSM_INVALID_ARGUMENT, "side", [](Args& args) { args.side = 2; }},
      {TSM_TRSM, TSM_INVALID_ARGUMENT, "lda", [](Args& args) { args.lda = side - 1; }},
      {TSM_TRSM, TSM_INVALID_ARGUMENT, "b is null", [](Args& args) { args.b = nullptr; }},
      {TSM_TRSM, TSM_INVALID_ARGUMENT, "overlaps", [](Args& args) { args.a = args.c; }},
      {TSM_TRSM, TSM_INVALID_ARGUMENT, "stride_c", [](Args& args) { args.batch = 2; }},
      {TSM_TRMM, TSM_INVALID_ARGUMENT, "alpha_imag", [](Args& args) { args.alpha_imag = 1; }},
      {TSM_TRMM, TSM_NOT_SUPPORTED, "trmm of bf16", [](Args& args) { args.type = TSM_BF16; }},
      {TSM_TRMM, TSM_NOT_SUPPORTED, "no kernel",
       [](Args& args) { args.type = TSM_F64, args.m = args.n = args.lda = args.ldb = args.ldc = 8; }},
      {TSM_SYMM, TSM_INVALID_ARGUMENT, "overlaps", [](Args& args) { args.b = args.c; }},
      {TSM_SYMM, TSM_INVALID_ARGUMENT, "1 MiB", [](Args&) {}},
      {TSM_SYRK, TSM_INVALID_ARGUMENT, "1 MiB", [](Args&) {}}};
  for (const auto& [routine, status, cause, spoil] : misuses) {
    Args args = call(routine);
    spoil(args);
    EXPECT_EQ(tsm_level3(library_, &args, nullptr), status) << cause;
    EXPECT_TRUE(contains(tsm_last_error(), cause));
  }
  EXPECT_TRUE(holds(c_, 5));
}

TEST_P(RoutineCalls, TheWorkspaceCanBeAskedForWithoutMatrices) {
  tsm_level3_args args = call(TSM_SYRK);
  tsm_level3_args query = args;
  query.a = query.b = query.c = nullptr;
  ASSERT_EQ(tsm_level3_workspace_size(library_, &query, &args.workspace_size), TSM_SUCCESS);
  args.workspace = allocate(static_cast<i64>(args.workspace_size), TSM_I8).data;
  ASSERT_EQ(tsm_level3(library_, &args, nullptr), TSM_SUCCESS) << tsm_last_error();
  EXPECT_TRUE(holds(c_, [](i64 index) { return index % side >= index / side ? float{side} : 5.0F; }));
}

TEST_P(RoutineCalls, AGemmWithAPatternTakesNoOtherTerms) {
  tsm_gemm_args args = product({8, 9, 4}, TSM_F32).args;
  args.pattern = TSM_LOWER_D;
  EXPECT_EQ(tsm_gemm(library_, &args, nullptr), TSM_INVALID_ARGUMENT);
  args.pattern = TSM_RISING_A;
  args.activation = TSM_ACTIVATION_RELU;
  EXPECT_EQ(tsm_gemm(library_, &args, nullptr), TSM_NOT_SUPPORTED);
}

TEST_P(RoutineCalls, LockedMemoryPassesThroughAStreamOfItsOwn) {
  void* stream = nullptr;
  void* locked = nullptr;
  const char* device = "";
  ASSERT_EQ(tsm_stream_create(library_, &stream), TSM_SUCCESS);
  ASSERT_EQ(tsm_malloc_host(library_, sizeof(float), &locked), TSM_SUCCESS);
  EXPECT_EQ(tsm_copy(library_, locked, c_.data, sizeof(float), stream), TSM_SUCCESS);
  EXPECT_EQ(*static_cast<float*>(locked), 5);
  EXPECT_EQ(tsm_device_of(locked, &device), TSM_SUCCESS);
  EXPECT_EQ(device, nullptr);
  EXPECT_EQ(tsm_device_of(c_.data, &device), TSM_SUCCESS);
  EXPECT_EQ(device != nullptr, on_gpu());
  EXPECT_EQ(tsm_free_host(library_, locked), TSM_SUCCESS);
  EXPECT_EQ(tsm_stream_destroy(library_, stream), TSM_SUCCESS);
}

}  // namespace
}  // namespace tilesmith
