// The C API of contractions. configs/regression/contractions.yaml checks their results.
#include <tilesmith/contraction.h>

#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

class Contractions : public DeviceTest {
 protected:
  // D[k, i] is the sum of A[i, j, l] * B[l, j, k], which needs a copy.
  struct Call {
    tsm_tensor a{TSM_F32, 3, {'i', 'j', 'l'}, {2, 3, 4}, {12, 4, 1}};
    tsm_tensor b{TSM_F32, 3, {'l', 'j', 'k'}, {4, 3, 5}, {15, 5, 1}};
    tsm_tensor d{TSM_F32, 2, {'k', 'i'}, {5, 2}, {2, 1}};
    tsm_contraction_args args = TSM_CONTRACTION_ARGS_INIT;
  };

  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    open("DataType: f32", "Family: simt, MacroTile: 64x64");
    ones_ = filled(60, TSM_F32, 1);
    d_ = filled(10, TSM_F32, 5);
  }

  tsm_status contract(const std::function<void(Call&)>& change) {
    Call call;
    std::tie(call.args.a_layout, call.args.b_layout, call.args.d_layout) =
        std::tuple(&call.a, &call.b, &call.d);
    EXPECT_EQ(tsm_contraction_workspace_size(library_, &call.args, &call.args.workspace_size), TSM_SUCCESS);
    call.args.workspace = allocate(static_cast<i64>(call.args.workspace_size), TSM_I8).data;
    std::tie(call.args.a, call.args.b, call.args.d) = std::tie(ones_.data, ones_.data, d_.data);
    change(call);
    return tsm_contract(library_, &call.args, nullptr);
  }

  DeviceArray ones_{};
  DeviceArray d_{};
};
ON_EACH_DEVICE(Contractions);

TEST_P(Contractions, TheWorkspaceThatIsAskedForWithoutDataSuffices) {
  ASSERT_EQ(contract([](Call& call) { std::tie(call.args.c, call.args.beta) = std::pair(call.args.d, 2); }),
            TSM_SUCCESS)
      << tsm_last_error();
  EXPECT_TRUE(holds(d_, 22));
}

TEST_P(Contractions, AnEpilogueTakesTensorsAndNumbersAndMayReadD) {
  const tsm_tensor along_k{TSM_F32, 1, {'k'}, {5}, {3}};
  const tsm_tensor like_d = Call{}.d;
  const std::array<tsm_tensor_operand, 3> operands{
      {{"bias", &along_k, ones_.data}, {"old", &like_d, d_.data}, {"half", nullptr, nullptr, 0.5}}};
  const auto with_epilogue = [&](const char* text) {
    return contract([&](Call& call) {
      std::tie(call.args.epilogue, call.args.epilogue_operands, call.args.epilogue_operand_count) =
          std::tuple(text, operands.data(), std::ssize(operands));
      call.args.workspace_size = 1 << 20;
      call.args.workspace = allocate(1 << 20, TSM_I8).data;
    });
  };
  EXPECT_EQ(with_epilogue("D = acc + old * half; bias = acc"), TSM_INVALID_ARGUMENT);
  EXPECT_TRUE(contains(tsm_last_error(), "must have each index of d once"));
  ASSERT_EQ(with_epilogue("bias: per_n; D = (acc + bias + old) * half"), TSM_SUCCESS) << tsm_last_error();
  EXPECT_TRUE(holds(d_, 9));
}

TEST_P(Contractions, AGateRunsAlongTheIndexOfWhichDHasHalf) {
  const auto gated = [&](i64 extent_in_d) {
    return contract([&](Call& call) {
      std::tie(call.d.extents[1], call.d.strides[0]) = std::pair(extent_in_d, extent_in_d);
      call.args.epilogue = "first(acc) + 2 * second(acc)";
      call.args.workspace_size = 1 << 20;
      call.args.workspace = allocate(1 << 20, TSM_I8).data;
    });
  };
  EXPECT_EQ(gated(2), TSM_INVALID_ARGUMENT);
  EXPECT_TRUE(contains(tsm_last_error(), "must have half the extent"));
  d_ = filled(5, TSM_F32, 0);
  ASSERT_EQ(gated(1), TSM_SUCCESS) << tsm_last_error();
  EXPECT_TRUE(holds(d_, 36));
}

TEST_P(Contractions, ARefusedCallNamesItsCauseAndWritesNothing) {
  const std::vector<std::pair<const char*, std::function<void(Call&)>>> misuses{
      {"has the extent 3 in a, but 2 in b", [](Call& call) { call.b.extents[1] = 2; }},
      {"the strides of d make its elements overlap", [](Call& call) { call.d.strides[0] = 1; }},
      {"stands twice in d", [](Call& call) { call.d.indices[0] = 'i'; }},
      {"a_layout->axis_count", [](Call& call) { call.a.axis_count = TSM_MOST_INDICES + 1; }},
      {"b_layout is null", [](Call& call) { call.args.b_layout = nullptr; }},
      {"an extent of b", [](Call& call) { call.b.extents[0] = -1; }},
      {"2^46", [](Call& call) { call.a.strides[1] = largest_size; }},
      {"axis 0 twice", [](Call& call) { call.a.window_count = 1; }},
      {"a is null", [](Call& call) { call.args.a = nullptr; }},
      {"c is null", [](Call& call) { call.args.beta = 1; }},
      {"overlaps", [](Call& call) { call.args.b = call.args.d; }},
      {"takes the place of beta",
       [](Call& call) {
         std::tie(call.args.epilogue, call.args.activation) = std::pair("acc", TSM_ACTIVATION_RELU);
       }},
      {"too little", [](Call& call) { call.args.workspace_size = 0; }}};
  for (const auto& [cause, spoil] : misuses) {
    EXPECT_EQ(contract(spoil), TSM_INVALID_ARGUMENT) << cause;
    EXPECT_TRUE(contains(tsm_last_error(), cause));
  }
  EXPECT_EQ(contract([](Call& call) { call.a.type = call.b.type = TSM_F16; }), TSM_NOT_SUPPORTED);
  EXPECT_TRUE(holds(d_, 5));
}

}  // namespace
}  // namespace tilesmith
