// Getting 2:4 weights in and out.
#include <cmath>

#include "runtime/gemm/traffic.hpp"
#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

using Sparse24 = DeviceTest;
ON_EACH_DEVICE(Sparse24);

const std::string both_kinds = "DataType: f16, DestDataType: f32, Transpose: TN, Sparse: [none, A, B]";

TEST_P(Sparse24, AMatrixThatIsNotSparseIsRefusedWithItsPlace) {
  open(both_kinds);
  for (const auto& [side, place] : {std::pair{TSM_SPARSE_A, "batch 1, row 69, columns 8 to 11 of op(A)"},
                                    {TSM_SPARSE_B, "batch 1, rows 8 to 11, column 69 of op(B)"}}) {
    Product call = product({80, 80, 40, 2});
    write(side == TSM_SPARSE_A ? call.a : call.b,
          [](i64 index) { return index % 2 == 0 || index >= (80 + 69) * 40 + 11 ? 1 : 0; });
    EXPECT_EQ(compress(call.args, side), TSM_INVALID_ARGUMENT);
    EXPECT_TRUE(contains(tsm_last_error(), place));
    EXPECT_EQ(tsm_decompress24(library_, &last_compressed_, side == TSM_SPARSE_A ? call.args.a : call.args.b,
                               SIZE_MAX, call.a.data, nullptr),
              TSM_INVALID_ARGUMENT);
    EXPECT_TRUE(contains(tsm_last_error(), "does not hold a 2:4 matrix"));
  }
}

TEST_P(Sparse24, AStoredBufferIsCheckedAndDescribed) {
  open(both_kinds);
  Product call = product({70, 8, 100, 2});
  write(call.a, [](i64 index) { return index % 2; });
  ASSERT_EQ(compress(call.args, TSM_SPARSE_A), TSM_SUCCESS);
  std::size_t size = 0;
  ASSERT_EQ(tsm_sparse24_size(&last_compressed_, &size), TSM_SUCCESS);
  std::string stored(size, '\0');
  ASSERT_EQ(tsm_copy(library_, stored.data(), call.args.a, size, nullptr), TSM_SUCCESS);

  void* const reloaded = allocate(static_cast<i64>(size), TSM_I8).data;
  tsm_sparse24_matrix held = TSM_SPARSE24_MATRIX_INIT;
  const auto objection_to = [&](const std::string& bytes) -> std::string {
    EXPECT_EQ(tsm_copy(library_, reloaded, bytes.data(), bytes.size(), nullptr), TSM_SUCCESS);
    return tsm_inspect24(library_, reloaded, bytes.size(), &held, nullptr) ? tsm_last_error() : "";
  };
  const auto changed = [&](std::size_t at, char byte) { return std::string(stored).replace(at, 1, 1, byte); };
  EXPECT_EQ(objection_to(stored), "");
  EXPECT_EQ(std::tuple(held.rows, held.k, held.batch, held.type), std::tuple(70, 100, 2, TSM_F16));
  EXPECT_TRUE(contains(objection_to(stored.substr(0, 100)), "a header alone takes 256"));
  EXPECT_TRUE(contains(objection_to(stored.substr(0, size - 1)), "it is truncated"));
  EXPECT_TRUE(contains(objection_to(changed(0, 'X')), "does not hold a 2:4 matrix"));
  EXPECT_TRUE(contains(objection_to(changed(8, 2)), "format version 2"));
  EXPECT_TRUE(contains(objection_to(changed(12, TSM_F64)), "no possible matrix"));
  EXPECT_TRUE(
      contains(objection_to(changed(size - 1, 0x54)), "metadata, at byte " + std::to_string(size - 1)));
}

TEST(Sparse24Traffic, TheCacheHintFollowsFromTheBuffersSize) {
  const Tiling tiling{.family = Family::wgmma, .tile = {128, 16}, .depth = 64};
  const auto hint = [&](i64 rows, i64 lda) {
    tsm_gemm_args args =
        stand_in_arguments({.formats = {OperandFormat::sparse24}, .shape = {rows, 16, 8192}});
    args.lda = lda;
    const GemmCall call(&args);
    return plan_traffic({}, call, tiling, {}, WorkPlan(tiling, call.shape).schedule({}, 1), 132).a.hint;
  };
  for (const i64 lda : {i64{0}, i64{8192}, i64{1} << 60}) {
    EXPECT_EQ(hint(8192, lda), tsm::CacheHint::evict_first);
    EXPECT_EQ(hint(1024, lda), tsm::CacheHint::normal);
  }
}

// Users store compressed weights. If this fails, the format needs a new version and a migration.
TEST_P(Sparse24, TheCompressedFormatIsAsDocumented) {
  open(both_kinds);
  Product call = product({70, 8, 100});
  write(call.a, [](i64 index) { return index == 66 * 100 + 85 ? 3 : index == 66 * 100 + 87 ? 5 : 0; });
  ASSERT_EQ(compress(call.args, TSM_SPARSE_A), TSM_SUCCESS);
  std::size_t size = 0;
  ASSERT_EQ(tsm_sparse24_size(&last_compressed_, &size), TSM_SUCCESS);
  ASSERT_EQ(size, 256 + 2 * 4 * (4096 + 512));

  std::string expected(size, '\0');
  expected.replace(
      0, 48,
      std::string("TSM2:4\r\n\1\0\0\0\1\0\0\0\106\0\0\0\0\0\0\0\144\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0", 40) +
          std::string(8, '\xFF'));
  const std::size_t block = 4 + 1;  // band 1, block 1
  const std::size_t metadata = 256 + 2 * 4 * 4096;
  expected.replace(256 + block * 4096 + 2 * 64 + (20 ^ 16), 4, std::string("\x00\x42\x00\x45", 4));
  std::fill(expected.begin() + metadata, expected.end(), '\x44');
  expected[metadata + block * 512 + 4 * (2 * 4 + 1)] = '\xD4';
  std::string stored(size, '\0');
  ASSERT_EQ(tsm_copy(library_, stored.data(), call.args.a, size, nullptr), TSM_SUCCESS);
  EXPECT_TRUE(stored == expected);
}

TEST_P(Sparse24, TheFormatsOfOtherSizesAreAsDocumented) {
  open("DataType: [i8, tf32], DestDataType: f32, Transpose: TN, Sparse: [none, A]");
  const auto stored = [&](tsm_type type) {
    Product call = product({30, 8, 100}, type);
    write(call.a, [](i64 index) { return index == 26 * 100 + 99 ? 2 : 0; });
    EXPECT_EQ(compress(call.args, TSM_SPARSE_A), TSM_SUCCESS);
    std::size_t size = 0;
    EXPECT_EQ(tsm_sparse24_size(&last_compressed_, &size), TSM_SUCCESS);
    std::string bytes(size, '\0');
    EXPECT_EQ(tsm_copy(library_, bytes.data(), call.args.a, size, nullptr), TSM_SUCCESS);
    return bytes.substr(256);
  };
  std::string narrow = std::string(2 * 4096, '\0') + std::string(2 * 1024, '\x44');
  narrow[26 * 64 + (49 ^ 16)] = 2;
  narrow[2 * 4096 + 4 * (128 + 32 + 4 * 2 + 2 + 1)] = '\x4C';
  EXPECT_TRUE(stored(TSM_I8) == narrow);

  std::string wide = std::string(8 * 4096, '\0') + std::string(8 * 512, '\x44');
  wide[3 * 4096 + 26 * 64 + (4 ^ 16) + 3] = '\x40';
  wide[8 * 4096 + 3 * 512 + 4 * (32 + 4 * 2) + 2] = '\xE4';
  EXPECT_TRUE(stored(TSM_TF32) == wide);
}

TEST_P(Sparse24, PruningKeepsTheLargerHalfAndCompressionLosesNothing) {
  open("DataType: [f16, bf16, tf32, e4m3, e5m2, i8], DestDataType: f32, Transpose: TN, Sparse: A");
  // Two whole groups, with a tie in the second, and three values of a third.
  constexpr std::array<float, 11> row{1, -4, 3, 2, -2, 2, 2, 0, 1, -3, 2};
  for (const tsm_type type : {TSM_F16, TSM_BF16, TSM_TF32, TSM_E4M3, TSM_E5M2, TSM_I8}) {
    const auto kept = type == TSM_TF32 ? std::array<float, 11>{0, -4, 3, 0, -2, 0, 2, 0, 0, -3, 2}
                                       : std::array<float, 11>{0, -4, 3, 0, -2, 2, 0, 0, 0, -3, 2};
    for (const tsm_transpose trans : {TSM_OP_T, TSM_OP_N}) {
      const auto k_of = [=](i64 index) { return trans == TSM_OP_T ? index % 11 : index / 70 % 11; };
      const tsm_sparse24_matrix matrix{sizeof matrix, 70,   11,           2,     trans == TSM_OP_T ? 11 : 70,
                                       770,           type, TSM_SPARSE_A, trans, 0};
      const DeviceArray dense = allocate(1540, type);
      write(dense, [&](i64 index) { return row[k_of(index)]; });
      EXPECT_EQ(tsm_validate24(library_, &matrix, dense.data, nullptr), TSM_INVALID_ARGUMENT);
      EXPECT_TRUE(contains(tsm_last_error(), "batch 0, row 0, columns 0 to "));
      ASSERT_EQ(tsm_prune24(library_, &matrix, dense.data, dense.data, nullptr), TSM_SUCCESS);
      EXPECT_EQ(tsm_validate24(library_, &matrix, dense.data, nullptr), TSM_SUCCESS);

      std::size_t bytes = 0;
      ASSERT_EQ(tsm_sparse24_size(&matrix, &bytes), TSM_SUCCESS);
      void* const compressed = allocate(static_cast<i64>(bytes), TSM_I8).data;
      const DeviceArray expanded = filled(1540, type, 7);
      ASSERT_EQ(tsm_compress24(library_, &matrix, dense.data, compressed, bytes, nullptr), TSM_SUCCESS);
      ASSERT_EQ(tsm_decompress24(library_, &matrix, compressed, bytes, expanded.data, nullptr), TSM_SUCCESS);
      EXPECT_TRUE(holds(expanded, [&](i64 index) { return kept[k_of(index)]; })) << type;
    }
  }
}

}  // namespace
}  // namespace tilesmith
