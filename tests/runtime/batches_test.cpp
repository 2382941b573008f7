// Arrays of pointers, groups, and calls that are cut into parts.
#include <cmath>
#include <random>

#include "runtime/gemm/fold_batches.hpp"
#include "runtime/gemm/grouped_gemm.hpp"
#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

using Batches = DeviceTest;
ON_EACH_DEVICE(Batches);

TEST_P(Batches, PointersMayComeInAnyOrderAndAtAnyAlignment) {
  open("Transpose: TN, DestDataType: f32, DataType: [f16, f32]");
  for (const tsm_type input : {TSM_F16, TSM_F32}) {
    Product call = product({8, 8, 24, 3}, input);
    const DeviceArray a = allocate(600, input);
    write(a, [](i64 index) { return 1 + index / 200; });
    const auto array_of = [&](const DeviceArray& from, std::array<i64, 3> starts) {
      std::array<void*, 3> pointers{};
      std::ranges::transform(starts, pointers.begin(), [&](i64 start) { return from.part(start, 0).data; });
      void* const array = allocate(3, TSM_F64).data;
      EXPECT_EQ(tsm_copy(library_, array, pointers.data(), sizeof pointers, nullptr), TSM_SUCCESS);
      return array;
    };
    call.args.flags = TSM_POINTER_ARRAYS;
    call.args.a = array_of(a, {401, 0, 203});
    call.args.b = array_of(call.b, {0, 0, 1});
    call.args.d = array_of(call.d, {64, 128, 0});
    EXPECT_TRUE(gives(call.args, call.d, [](i64 index) { return 24 * std::array{2, 3, 1}[index / 64]; }));
  }
}

TEST_P(Batches, ThoseThatShareABecomeOneProductIfAllElseLiesEndToEnd) {
  open("Transpose: [TN, TT], DataType: f32");
  constexpr i64 m = 5;
  constexpr i64 k = 7;
  constexpr i64 batch = 3;
  std::mt19937 random(1);
  std::set<bool> outcomes;
  for (int trial = 0; trial < 150; ++trial) {
    const auto now_and_then = [&] { return static_cast<i64>(random() % 6 == 0); };
    const i64 n = 1 + trial % 2;
    tsm_gemm_args args = product({m, n, k, batch}, TSM_F32).args;
    const auto numbered = [&](int period) {
      const DeviceArray array = allocate(200, TSM_F32);
      write(array, [=](i64 index) { return index % period; });
      return array;
    };
    const DeviceArray d = allocate(200, TSM_F32);
    const bool is_transposed = trial % 3 == 0;
    const bool is_along_n = trial % 5 < 2;
    const std::array gaps{now_and_then(), now_and_then(), now_and_then(), now_and_then(), now_and_then()};
    std::tie(args.a, args.stride_a) = std::pair(numbered(3).data, gaps[0]);
    std::tie(args.b, args.trans_b) = std::pair(numbered(11).data, is_transposed ? TSM_OP_T : TSM_OP_N);
    args.ldb = is_transposed ? 10 : k;
    args.stride_b = (is_transposed ? n : k * n) + gaps[1];
    std::tie(args.c, args.ldc, args.stride_c, args.beta) =
        std::tuple(numbered(13).data, 6, 6 * n + gaps[2], 1);
    std::tie(args.d, args.ldd, args.stride_d) = std::tuple(d.data, m, m * n + gaps[3]);
    std::tie(args.bias, args.bias_type) = std::pair(numbered(17).data, TSM_F32);
    args.bias_axis = is_along_n ? TSM_ALONG_N : TSM_ALONG_M;
    args.stride_bias = (is_along_n ? n : 0) + gaps[4];

    // A single column may lie anywhere.
    const bool lie_end_to_end =
        gaps[0] + gaps[4] + (n > 1 || is_transposed ? gaps[1] : 0) + (n > 1 ? gaps[2] + gaps[3] : 0) == 0;
    EXPECT_EQ(read_call(&args, *library_).shape.batch, lie_end_to_end ? 1 : batch) << trial;
    outcomes.insert(lie_end_to_end);
    EXPECT_TRUE(gives(args, d, [&](i64 index) -> float {
      const i64 z = index / args.stride_d;
      const i64 i = index % args.stride_d % m;
      const i64 j = index % args.stride_d / m;
      if (z >= batch || j >= n) return NAN;
      i64 sum =
          (z * args.stride_c + j * args.ldc + i) % 13 + (z * args.stride_bias + (is_along_n ? j : i)) % 17;
      for (i64 l = 0; l < k; ++l) {
        sum += (z * args.stride_a + i * k + l) % 3 *
               ((z * args.stride_b + (is_transposed ? l * args.ldb + j : j * args.ldb + l)) % 11);
      }
      return static_cast<float>(sum);
    })) << trial;
  }
  EXPECT_EQ(outcomes.size(), 2);
}

TEST_P(Batches, GroupsOfOneTypeShareLaunches) {
  open("Transpose: TN, DestDataType: f32, Sizes: [{DataType: f16, GroupedGemm: true}, {DataType: bf16}]",
       "GlobalSplitU: 1");
  std::vector<Product> calls;
  std::vector<tsm_gemm_args> groups;
  const DeviceArray amax = filled(1, TSM_F32, 1e9);
  for (i64 i = 0; i < 31; ++i) {
    // One is empty, one unaligned and one of another type, which leaves 28 for two launches.
    calls.push_back(product({7 * i, 70 - 2 * i, i == 9 ? 61 : 8 + 8 * i}, i == 4 ? TSM_BF16 : TSM_F16));
    groups.push_back(calls.back().args);
    groups.back().amax = static_cast<float*>(amax.data);
  }
  EXPECT_EQ(grouped_gemm(*library_, groups.data(), std::ssize(groups), nullptr).shared_launches, 2);
  for (const Product& call : calls) EXPECT_TRUE(holds(call.d, call.args.k));
  EXPECT_TRUE(holds(amax, 248));
  EXPECT_TRUE(gives(calls[3], 32));
}

TEST_P(Batches, IfOneGroupIsRefusedNoneRuns) {
  open("Transpose: TN, DestDataType: f32, DataType: f16, GroupedGemm: true");
  const Product call = product({8, 8, 8});
  std::array groups{call.args, product({8, 8, 8}).args};
  groups[1].lda = 7;
  EXPECT_EQ(tsm_gemm_grouped(library_, groups.data(), 2, nullptr), TSM_INVALID_ARGUMENT);
  EXPECT_TRUE(contains(tsm_last_error(), "group 1: lda is 7"));
  EXPECT_TRUE(holds(call.d, NAN));
  EXPECT_EQ(tsm_gemm_grouped(library_, nullptr, 0, nullptr), TSM_SUCCESS);
}

TEST_P(Batches, CopiesThatDoNotFitTheWorkspaceAreMadeInParts) {
  open("Transpose: TN, DestDataType: f32, DataType: f16", "GlobalSplitU: 1");
  constexpr i64 m = 300;
  constexpr i64 n = 200;
  constexpr i64 k = 67;
  Product call = product({m, n, k, 2});
  write(call.a, [](i64 index) { return index / k % 7; });
  write(call.b, [](i64 index) { return index / k % 5; });
  const DeviceArray bias = allocate(2 * m, TSM_F32);
  const DeviceArray scales = allocate(n, TSM_F32);
  for (const DeviceArray& vector : {bias, scales}) write(vector, [](i64 index) { return index; });
  std::tie(call.args.bias, call.args.bias_type, call.args.stride_bias) = std::tuple(bias.data, TSM_F32, m);
  std::tie(call.args.scale_b, call.args.flags) =
      std::pair(static_cast<float*>(scales.data), TSM_SCALE_B_VECTOR);
  call.args.workspace_size = 30000;
  EXPECT_TRUE(contains(kernel_for(call.args), "wgmma"));
  ASSERT_TRUE(runs(call.args));
  EXPECT_TRUE(holds(call.d, [](i64 index) {
    const i64 row = index / (m * n) * m + index % m;
    return k * (row % 7) * (index / m % 5) * (index / m % n) + row;
  }));
}

// The first part of a call may be aligned where a later one is not. Beta shows a part that ran twice.
TEST_P(Batches, AnyLayoutWithAnyWorkspaceAddsTheProductOnce) {
  open("Transpose: TN, DestDataType: f32, DataType: f16", "GlobalSplitU: 2");
  std::mt19937 random(1);
  const auto pick = [&](std::initializer_list<i64> values) {
    return values.begin()[random() % values.size()];
  };
  for (int round = 0; round < 60; ++round) {
    const Shape shape{pick({1, 65, 130}), pick({1, 8, 70}), pick({9, 72}), pick({2, 3})};
    Product call = product(shape);
    // Each row of each batch has a value of its own.
    const auto lay_out = [&](i64 rows, const void*& data, auto& ld, auto& stride) {
      ld = round_up<i64>(shape.k, 8) + pick({0, 0, 1});
      stride = rows * ld + pick({0, 1, 4});
      const DeviceArray whole = allocate(shape.batch * stride + 4, TSM_F16);
      const DeviceArray matrix = whole.part(pick({0, 0, 4}), shape.batch * stride);
      write(matrix, [&](i64 index) { return index / stride + index % stride / ld % 3; });
      data = matrix.data;
    };
    lay_out(shape.m, call.args.a, call.args.lda, call.args.stride_a);
    lay_out(shape.n, call.args.b, call.args.ldb, call.args.stride_b);
    write(call.d, [](i64 /*index*/) { return 5; });
    call.args.beta = 1;
    give_workspace(call.args);
    call.args.workspace_size = call.args.workspace_size * pick({0, 1, 2, 4, 8}) / 8;
    ASSERT_TRUE(runs(call.args)) << round;
    ASSERT_TRUE(holds(call.d, [&](i64 index) {
      const i64 batch = index / (shape.m * shape.n);
      return 5 + shape.k * (batch + index % shape.m % 3) * (batch + index / shape.m % shape.n % 3);
    })) << round;
  }
}

TEST_P(Batches, ACapBelowTheClusterStillGetsAnAnswer) {
  ASSERT_TRUE(ended(generate("Problems: [{DataType: f16, DestDataType: f32, Transpose: TN, M: 8, N: 8, K: 8, "
                             "Parameters: {MacroTile: 64x64, DepthU: 64, ClusterDim: 2x1}}]"),
                    0));
  ASSERT_EQ(tsm_open(path("library").c_str(), GetParam(), &library_), TSM_SUCCESS);
  Product call = product({200, 100, 64});
  for (const int cap : {1, 2, 3, 1000}) {
    call.args.max_multiprocessors = cap;
    EXPECT_TRUE(contains(kernel_for(call.args), cap == 1 ? "simt" : "wgmma"));
    EXPECT_TRUE(gives(call, 64));
  }
}

}  // namespace
}  // namespace tilesmith
