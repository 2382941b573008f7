// Getting unstructured-sparse weights in and out.
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "tests/runtime/device_test.hpp"

namespace tilesmith {
namespace {

class Packing : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped()) open("DataType: f16, DestDataType: f32, Transpose: TN, Sparse: [none, unstructured]");
  }

  // Packs the call's A, and points the call at the result.
  void pack(tsm_gemm_args& args) {
    weights_ = {sizeof weights_, args.m,        args.k,      args.batch,
                args.lda,        args.stride_a, args.a_type, args.trans_a};
    std::size_t bytes = 0;
    ASSERT_EQ(tsm_packed_size(library_, &weights_, args.a, &bytes, nullptr), TSM_SUCCESS) << tsm_last_error();
    void* const buffer = allocate(static_cast<i64>(bytes), TSM_I8).data;
    EXPECT_EQ(tsm_pack(library_, &weights_, args.a, buffer, bytes - 1, &args.packed, nullptr),
              TSM_INVALID_ARGUMENT);
    ASSERT_EQ(tsm_pack(library_, &weights_, args.a, buffer, bytes, &args.packed, nullptr), TSM_SUCCESS);
    ASSERT_EQ(args.packed.bytes, bytes);
    args.sparse = TSM_PACKED_A;
    args.a = buffer;
  }

  std::string download(const void* data, std::size_t size) const {
    std::string bytes(size, '\0');
    EXPECT_EQ(tsm_copy(library_, bytes.data(), data, size, nullptr), TSM_SUCCESS);
    return bytes;
  }

  // Why these bytes are refused; empty if they are not.
  std::string objection_to(const std::string& bytes) {
    void* const buffer = allocate(std::ssize(bytes), TSM_I8).data;
    EXPECT_EQ(tsm_copy(library_, buffer, bytes.data(), bytes.size(), nullptr), TSM_SUCCESS);
    tsm_packed found;
    if (tsm_inspect_packed(library_, buffer, bytes.size(), &found, nullptr) == TSM_SUCCESS) return "";
    EXPECT_EQ(found.bytes, 0);
    return tsm_last_error();
  }

  tsm_weights weights_ = TSM_WEIGHTS_INIT;
};
ON_EACH_DEVICE(Packing);

TEST_P(Packing, EveryBitPatternComesBackButMinusZero) {
  for (const tsm_transpose trans : {TSM_OP_T, TSM_OP_N}) {
    Product call = product({257, 1, 130, 2});
    std::tie(call.args.trans_a, call.args.lda) = std::pair(trans, trans == TSM_OP_T ? 130 : 257);
    std::vector<std::uint16_t> bits(call.a.count);
    std::iota(bits.begin(), bits.end(), 0);
    const std::size_t size = 2 * bits.size();
    ASSERT_EQ(tsm_copy(library_, call.a.data, bits.data(), size, nullptr), TSM_SUCCESS);
    pack(call.args);
    EXPECT_EQ(call.args.packed.nonzeros, call.a.count - 3);

    const DeviceArray back = filled(call.a.count, TSM_F16, NAN);
    ASSERT_EQ(tsm_unpack(library_, &weights_, call.args.a, call.args.packed.bytes, back.data, nullptr),
              TSM_SUCCESS);
    bits[0x8000] = 0;
    EXPECT_TRUE(download(back.data, size) == std::string(reinterpret_cast<const char*>(bits.data()), size));
  }
}

// Users store packed weights. If this fails, the format needs a new version and a migration.
TEST_P(Packing, TheFormatIsAsDocumented) {
  Product call = product({100, 8, 200});
  write(call.a, [](i64 index) { return index == 90 * 200 + 197 ? 3 : index == 18 * 200 + 132 ? 5 : 0; });
  pack(call.args);

  std::string expected(256 + 128 + 2304 + 2304 + 2 * 128, '\0');
  const auto put = [&](std::size_t at, auto value) { std::memcpy(&expected[at], &value, sizeof value); };
  expected.replace(0, 8, "TSMBIT\r\n");
  put(16, std::array{1, 1});
  put(24, std::array<i64, 5>{100, 200, 1, 2, std::ssize(expected)});
  put(64, 2304 + 2 * 128);
  put(256, std::array{0, 18, 38});
  const std::size_t second = 384 + 2304;
  const int strand = 32 + 4 * 2 + 2;  // of rows 18 and 90, and of k 4 and 69
  for (int each = 0; each < 128; ++each) {
    const int bank = each / 32 % 2 == 0 ? each % 32 : 31 - each % 32;
    const int start = 2304 - 128 + each / 64 * 2;
    put(384 + 2048 + 2 * each, static_cast<short>(start + 4 * bank));
    // The longest strand of an odd set takes bank 0, and those after it move up.
    put(second + 2048 + 2 * each,
        static_cast<short>(start + 4 * (bank + (each / 32 == 1 && each > strand ? 1 : 0))));
  }
  put(second + 2048 + 2 * strand, short{2304 + 128});
  put(second + 8 * strand, 1);
  put(second + 1024 + 8 * strand + 4, 1 << 24);
  put(second + 2304 + 128, short{0x4500});
  put(second + 2304, short{0x4200});
  u64 checksum = 0;
  for (std::size_t at = 16; at < expected.size(); at += 8) {
    u64 word = 0;
    std::memcpy(&word, &expected[at], sizeof word);
    word += 0x9E3779B97F4A7C15 * (at / 8 - 1);
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    checksum += word ^ word >> 31;
  }
  put(8, checksum);
  const std::string stored = download(call.args.a, call.args.packed.bytes);
  ASSERT_EQ(stored.size(), expected.size());
  EXPECT_EQ(std::ranges::mismatch(stored, expected).in1 - stored.begin(), stored.size());
}

TEST_P(Packing, WeightsTakeLittleMoreThanTheirNonZeros) {
  for (const auto& [zeros, most_bytes] : {std::pair{50U, 1.2}, {70, 0.8}, {80, 0.6}, {90, 0.4}}) {
    Product call = product({256, 1, 1024});
    std::mt19937 random(zeros);
    write(call.a, [&, zeros = zeros](i64 /*index*/) { return random() % 100 < zeros ? 0 : 1; });
    pack(call.args);
    EXPECT_LE(static_cast<double>(call.args.packed.bytes) / static_cast<double>(call.a.count), most_bytes);
  }
}

TEST_P(Packing, ATruncatedForeignOrDamagedBufferIsRefused) {
  Product call = product({130, 8, 130});
  write(call.a, [](i64 index) { return index % 7 == 0 ? 1 : 0; });
  pack(call.args);
  const std::string good = download(call.args.a, call.args.packed.bytes);
  const auto changed = [&](std::size_t at, char bits) {
    std::string bytes = good;
    bytes[at] = static_cast<char>(bytes[at] ^ bits);
    return bytes;
  };
  EXPECT_EQ(objection_to(good), "");
  EXPECT_TRUE(contains(objection_to(good.substr(0, good.size() - 1)), "truncated"));
  EXPECT_TRUE(contains(objection_to(good.substr(0, 100)), "has 100 bytes"));
  EXPECT_TRUE(contains(objection_to("TSM2:4" + good.substr(6)), "does not hold packed weights"));
  EXPECT_TRUE(contains(objection_to(changed(16, 3)), "format version 2"));
  EXPECT_TRUE(contains(objection_to(changed(31, 0x40)), "no possible matrix"));
  EXPECT_TRUE(contains(objection_to(changed(256 + 4 + 2, 1)), "damaged in packet 0"));
  EXPECT_TRUE(contains(objection_to(changed(384 + 2048 + 1, 0x70)), "damaged in packet 0"));
  std::mt19937 random(8);
  for (int i = 0; i < 100; ++i) {
    const std::size_t at = random() % (i % 2 == 0 ? 384 : good.size());
    EXPECT_NE(objection_to(changed(at, static_cast<char>(1 << i % 8))), "") << "byte " << at;
  }
}

TEST_P(Packing, AProductRefusesOtherWeightsThanItNeeds) {
  Product call = product({40, 8, 64, 2});
  pack(call.args);
  EXPECT_TRUE(gives(call, 64));
  for (const auto& [change, cause] : std::vector<std::pair<std::function<void(tsm_gemm_args&)>, std::string>>{
           {[](tsm_gemm_args& args) { args.k = 56; },
            "holds other weights than the call needs: f16, m 40, k 64"},
           {[](tsm_gemm_args& args) { args.batch = 3; }, "holds other weights"},
           {[](tsm_gemm_args& args) { args.a_type = args.b_type = args.math_type = TSM_BF16; },
            "holds other weights"},
           {[](tsm_gemm_args& args) { args.packed.bytes = 512; }, "no possible size"},
           {[](tsm_gemm_args& args) { args.packed = {}; }, "packed is empty"}}) {
    tsm_gemm_args args = call.args;
    change(args);
    EXPECT_EQ(tsm_gemm(library_, &args, nullptr), TSM_INVALID_ARGUMENT);
    EXPECT_TRUE(contains(tsm_last_error(), cause));
  }
}

// Expanding a row reads values that belong to others.
TEST_P(Packing, AWeightThatIsNotFiniteStaysInItsRow) {
  Product call = product({128, 8, 128});
  write(call.a, [](i64 index) {
    return index / 128 % 2 == 0 ? (index % 3 == 0 ? INFINITY : 0) : index % 4 == 1 ? 1 : 0;
  });
  pack(call.args);
  EXPECT_TRUE(gives(call.args, call.d, [](i64 index) { return index % 2 == 0 ? INFINITY : 32; }));
}

}  // namespace
}  // namespace tilesmith
