// Routed products and layers of experts through the C API. configs/regression/routed.yaml has the kernels.
#include <tilesmith/moe.h>

#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

class RoutedCalls : public DeviceTest {
 protected:
  static constexpr i64 experts = 4;

  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    open("DataType: bf16, Transpose: TN, Routing: [none, random]", "GlobalSplitU: 1");
  }

  const void* indices(const std::vector<std::int32_t>& values) {
    void* const data = allocate(std::ssize(values), TSM_I32).data;
    EXPECT_EQ(tsm_copy(library_, data, values.data(), values.size() * sizeof values[0], nullptr),
              TSM_SUCCESS);
    return data;
  }

  // Every weight of expert e is e + 1.
  DeviceArray numbered_weights(i64 each) {
    const DeviceArray weights = allocate(experts * each, TSM_BF16);
    write(weights, [&](i64 index) {
      const auto expert = index / each;
      return static_cast<float>(expert + 1);
    });
    return weights;
  }

  tsm_moe_args layer(i64 tokens, const std::vector<std::int32_t>& ids) {
    tsm_moe_args args = TSM_MOE_ARGS_INIT;
    std::tie(args.tokens, args.top, args.experts) = std::tuple(tokens, std::ssize(ids) / tokens, experts);
    args.hidden = args.ldx = args.ldy = args.inner = 8;
    args.type = TSM_BF16;
    args.x = args.y = filled(tokens * 8, TSM_BF16, 0.125F).data;
    args.ids = indices(ids);
    args.weights = filled(std::ssize(ids), TSM_F32, 0.125F).data;
    args.gate_up = {numbered_weights(128).data, 8, 128, TSM_OP_T};
    args.down = {numbered_weights(64).data, 8, 64, TSM_OP_T};
    args.epilogue = "first(acc) * second(acc)";
    EXPECT_EQ(tsm_moe_workspace_size(library_, &args, &args.workspace_size), TSM_SUCCESS) << tsm_last_error();
    args.workspace = allocate(static_cast<i64>(args.workspace_size), TSM_I8).data;
    return args;
  }
};
ON_EACH_DEVICE(RoutedCalls);

// An unaligned A is copied a few experts at a time, and B a few columns at a time.
TEST_P(RoutedCalls, AnyWorkspaceGivesTheSameColumnsAndLeavesTheLastAlone) {
  constexpr i64 m = 24;
  constexpr i64 n = 300;
  constexpr i64 k = 17;
  const std::vector<std::int32_t> ends{70, 70, 201, 290};
  std::vector<std::int32_t> sources(n);
  for (i64 column = 0; column < n; ++column) sources[column] = static_cast<int>(column % 4) - 1;
  Product call = product({m, n, k}, TSM_BF16, TSM_BF16);
  tsm_gemm_args& args = call.args;
  std::tie(args.a, args.batch, args.stride_a) = std::tuple(numbered_weights(m * k).data, experts, m * k);
  std::tie(args.ends, args.gather, args.gather_n) = std::tuple(indices(ends), indices(sources), 2);
  args.workspace = allocate(1 << 16, TSM_I8).data;
  for (const std::size_t bytes : {1 << 16, 1 << 13, 5000, 0}) {
    args.workspace_size = bytes;
    write(call.d, [](i64 /*index*/) { return -1.0F; });
    ASSERT_TRUE(runs(args));
    EXPECT_EQ(kernel_for(args).starts_with("simt"), bytes == 0) << bytes;
    EXPECT_TRUE(holds(call.d, [&](i64 index) {
      const i64 expert = std::ranges::upper_bound(ends, index / m) - ends.begin();
      const bool is_zero = sources[index / m] < 0 || sources[index / m] >= 2;
      return static_cast<float>(expert == experts ? -1 : is_zero ? 0 : k * (expert + 1));
    })) << bytes;
  }
}

TEST_P(RoutedCalls, ALayerMayWriteOverItsTokens) {
  const tsm_moe_args args = layer(3, {0, 1, 3, -1, experts, -1});
  ASSERT_EQ(tsm_moe(library_, &args, nullptr), TSM_SUCCESS) << tsm_last_error();
  // Expert e gives (e + 1)^3.
  EXPECT_TRUE(holds({args.y, 24, TSM_BF16}, [](i64 index) {
    return std::array{9.0F, 64.0F, 0.0F}[index / 8];
  }));
}

TEST_P(RoutedCalls, BadLayersAreRefusedByNameAndWriteNothing) {
  const tsm_moe_args good = layer(2, {0, 1});
  const std::vector<std::pair<const char*, void (*)(tsm_moe_args&)>> changes{
      {"experts is 1025", [](tsm_moe_args& args) { args.experts = 1025; }},
      {"id_bits is 16", [](tsm_moe_args& args) { args.id_bits = 16; }},
      {"ids is null", [](tsm_moe_args& args) { args.ids = nullptr; }},
      {"the layer needs", [](tsm_moe_args& args) { --args.workspace_size; }},
      {"workspace overlaps y", [](tsm_moe_args& args) { args.y = static_cast<char*>(args.workspace) + 256; }},
      {"down: a is null", [](tsm_moe_args& args) { args.down.data = nullptr; }},
      {"gate_up: lda", [](tsm_moe_args& args) { args.gate_up.ld = 7; }}};
  for (const auto& [message, change] : changes) {
    tsm_moe_args args = good;
    change(args);
    EXPECT_EQ(tsm_moe(library_, &args, nullptr), TSM_INVALID_ARGUMENT) << message;
    EXPECT_TRUE(contains(tsm_last_error(), message)) << tsm_last_error();
  }
  EXPECT_TRUE(holds({good.y, 16, TSM_BF16}, 0.125F));
}

}  // namespace
}  // namespace tilesmith
