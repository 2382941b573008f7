// Quantised operands through the C API. The Python tests have the values of every format.
#include <cmath>
#include <numeric>

#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

class QuantisedCalls : public DeviceTest {
 protected:
  static constexpr i64 rows = 70;
  static constexpr i64 k = 200;

  static float weight(i64 index) { return static_cast<float>((index % k + index / k) % 16 - 8); }

  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    open("DataType: bf16, DestDataType: f32, CodesA: [none, int4], Transpose: TN", "GlobalSplitU: 2");
    call_ = product({rows, 5, k}, TSM_BF16);
    write(call_.a, weight);
    tsm_quantized& form = call_.args.quantized_a;
    form = {rows, k, 1, 1, 128, TSM_CODES_INT4, TSM_SCALES_BF16, 0};
    ASSERT_EQ(tsm_quantized_size(&form, &bytes_), TSM_SUCCESS);
    buffer_ = allocate(static_cast<i64>(bytes_), TSM_I8).data;
    const tsm_strided values{call_.a.data, k, 1, 0};
    ASSERT_EQ(tsm_quantize(library_, &form, TSM_BF16, &values, buffer_, bytes_, nullptr), TSM_SUCCESS)
        << tsm_last_error();
    call_.args.a = buffer_;
  }

  Product call_{};
  void* buffer_ = nullptr;
  std::size_t bytes_ = 0;
};
ON_EACH_DEVICE(QuantisedCalls);

TEST_P(QuantisedCalls, TheProductIsThatOfTheDequantisedValuesWithOrWithoutAWorkspace) {
  const DeviceArray back = filled(rows * k, TSM_F32, 99);
  const tsm_strided values{back.data, k, 1, 0};
  ASSERT_EQ(tsm_dequantize(library_, &call_.args.quantized_a, buffer_, bytes_, TSM_BF16,
                           std::array{tsm_strided{call_.a.data, k, 1, 0}}.data(), nullptr),
            TSM_SUCCESS);
  ASSERT_EQ(tsm_dequantize(library_, &call_.args.quantized_a, buffer_, bytes_, TSM_F32, &values, nullptr),
            TSM_SUCCESS);
  const std::vector<float> rounded = read(call_.a);
  const std::vector<float> exact = read(back);
  for (i64 i = 0; i < rows * k; ++i) {
    ASSERT_NEAR(exact[i], weight(i), 0.6) << i;
    ASSERT_NEAR(rounded[i], exact[i], 1.0 / 32) << i;
  }
  const auto row_sum = [&](i64 index) {
    const auto first = rounded.begin() + index % rows * k;
    return std::accumulate(first, first + k, 0.0F);
  };
  EXPECT_TRUE(kernel_for(call_.args).starts_with("quantised_bf16"));
  EXPECT_TRUE(gives(call_.args, call_.d, row_sum));

  // Tokens that TMA cannot read.
  call_.args.b = filled(5 * k + 1, TSM_BF16, 1).part(1, 5 * k).data;
  EXPECT_TRUE(gives(call_.args, call_.d, row_sum));
}

TEST_P(QuantisedCalls, ABufferSaysWhatItHoldsAndACallMustAgree) {
  tsm_quantized found{};
  ASSERT_EQ(tsm_inspect_quantized(library_, buffer_, bytes_, &found, nullptr), TSM_SUCCESS);
  EXPECT_EQ(std::tuple(found.rows, found.k, found.block_k, found.codes),
            std::tuple(rows, k, i64{128}, tsm_codes{TSM_CODES_INT4}));
  EXPECT_EQ(tsm_inspect_quantized(library_, buffer_, bytes_ - 16, &found, nullptr), TSM_INVALID_ARGUMENT);
  EXPECT_EQ(tsm_inspect_quantized(library_, call_.a.data, bytes_, &found, nullptr), TSM_INVALID_ARGUMENT);

  const std::vector<std::function<void(tsm_gemm_args&)>> mistakes{
      [](tsm_gemm_args& args) { args.quantized_a.rows = 64; },
      [](tsm_gemm_args& args) { args.quantized_a.block_k = 32; },
      [](tsm_gemm_args& args) { args.quantized_a.block_k = 24; },
      [](tsm_gemm_args& args) { args.quantized_a.codes = TSM_CODES_INT8; },
      [](tsm_gemm_args& args) { args.quantized_a.codes = 99; },
      [](tsm_gemm_args& args) { args.k = 128; },
      [](tsm_gemm_args& args) { args.sparse = TSM_SPARSE_A; }};
  for (const auto& make : mistakes) {
    tsm_gemm_args args = call_.args;
    make(args);
    EXPECT_NE(tsm_gemm(library_, &args, nullptr), TSM_SUCCESS) << &make - mistakes.data();
  }
  for (const float value : read(call_.d)) ASSERT_TRUE(std::isnan(value));
}

TEST_P(QuantisedCalls, AQuantisedResultNeedsABufferOfItsOwn) {
  const tsm_quantized form{5, rows, 1, 1, 128, TSM_CODES_E4M3, TSM_SCALES_F32, 0};
  tsm_gemm_args& args = call_.args;
  ASSERT_EQ(tsm_quantized_size(&form, &args.quantized_d_size), TSM_SUCCESS);
  args.quantized_d = allocate(static_cast<i64>(args.quantized_d_size), TSM_I8).data;
  ASSERT_EQ(tsm_gemm(library_, &args, nullptr), TSM_SUCCESS) << tsm_last_error();
  tsm_quantized found{};
  ASSERT_EQ(tsm_inspect_quantized(library_, args.quantized_d, args.quantized_d_size, &found, nullptr),
            TSM_SUCCESS);
  EXPECT_EQ(std::tuple(found.rows, found.k, found.codes), std::tuple(form.rows, form.k, form.codes));

  const auto refusal = [&](void* buffer, std::size_t bytes) {
    tsm_gemm_args wrong = args;
    std::tie(wrong.quantized_d, wrong.quantized_d_size) = std::pair(buffer, bytes);
    return tsm_gemm(library_, &wrong, nullptr) == TSM_INVALID_ARGUMENT ? std::string(tsm_last_error()) : "";
  };
  EXPECT_TRUE(refusal(args.quantized_d, 300).starts_with("quantized_d has 300 bytes"));
  EXPECT_EQ(refusal(args.d, args.quantized_d_size), "d overlaps quantized_d");
}

}  // namespace
}  // namespace tilesmith
