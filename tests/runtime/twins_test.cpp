// What stands in for AMD's hardware and libraries, against outside sources.
#include <cmath>
#include <random>

#include "support/text.hpp"
#include "tests/helpers.hpp"
#include "tsm/arch/host/matrix_shapes.h"
#include "tsm/operands/amd/widening.h"
#include "tsm/soft_math.h"

namespace tilesmith {
namespace {

using tsm::u32;
using tsm::host::Cell;
using tsm::host::MatrixShape;

// A row gives an operand, a lane, a register, a bit in it, a width, and the element's row and column.
testing::AssertionResult agrees(const MatrixShape& shape, const std::string& line) {
  const std::vector<std::string> cells = split(trimmed(line), ",");
  const auto number = [&](int column) { return std::stoi(cells.at(column)); };
  const int lane = number(1);
  const int bit = 32 * number(2) + number(3);
  const Cell cell{number(5), number(6)};
  bool is_same = false;
  if (cells[0] == "index") {
    is_same = shape.index_of(cell).lane == lane && shape.index_of(cell).bit == bit;
  } else {
    const int element = bit / 8 / shape.element_bytes;
    const Cell held = cells[0] == "A"   ? shape.a(lane, element)
                      : cells[0] == "B" ? shape.b(lane, element)
                                        : shape.d(lane, bit / number(4));
    is_same = held.row == cell.row && held.column == cell.column;
  }
  return is_same ? testing::AssertionSuccess() : testing::AssertionFailure() << line;
}

TEST(Twins, HoldEachElementWhereTheTablesOfAmdsCalculatorDo) {
  const fs::path tables = tensile_configs().parent_path() / "amd-layouts";
  if (!fs::exists(tables)) GTEST_SKIP() << "needs " << tables;
  using enum tsm::host::MatrixUnit;
  const std::map<std::string, MatrixShape> shapes{{"gfx90a_mfma_i32_16x16x16i8", {cdna, 1, 16, false}},
                                                  {"gfx90a_mfma_i32_32x32x8i8", {cdna, 1, 8, false, 32}},
                                                  {"gfx942_mfma_f32_32x32x8", {cdna, 2, 8, false, 32}},
                                                  {"gfx942_mfma_f32_32x32x2_f32", {cdna, 4, 2, false, 32}},
                                                  {"gfx942_mfma_f32_32x32x4_xf32", {cdna, 4, 4, false, 32}},
                                                  {"gfx942_mfma_i32_32x32x16_i8", {cdna, 1, 16, false, 32}},
                                                  {"gfx942_smfmac_f32_32x32x16", {cdna, 2, 16, true, 32}},
                                                  {"gfx942_smfmac_i32_32x32x32_i8", {cdna, 1, 32, true, 32}},
                                                  {"gfx942_mfma_f32_16x16x16", {cdna, 2, 16, false}},
                                                  {"gfx942_mfma_f32_16x16x4_f32", {cdna, 4, 4, false}},
                                                  {"gfx942_mfma_f32_16x16x8_xf32", {cdna, 4, 8, false}},
                                                  {"gfx942_mfma_f64_16x16x4_f64", {cdna, 8, 4, false}},
                                                  {"gfx942_mfma_i32_16x16x32_i8", {cdna, 1, 32, false}},
                                                  {"gfx942_smfmac_f32_16x16x32", {cdna, 2, 32, true}},
                                                  {"gfx942_smfmac_i32_16x16x64_i8", {cdna, 1, 64, true}},
                                                  {"gfx1100_wmma_f32_16x16x16", {rdna3, 2, 16, false}},
                                                  {"gfx1100_wmma_i32_16x16x16_iu8", {rdna3, 1, 16, false}},
                                                  {"gfx1201_wmma_f32_16x16x16", {rdna4, 2, 16, false}},
                                                  {"gfx1201_wmma_i32_16x16x16_iu8", {rdna4, 1, 16, false}},
                                                  {"gfx1201_swmmac_f32_16x16x32", {rdna4, 2, 32, true}},
                                                  {"gfx1201_swmmac_i32_16x16x32_iu8", {rdna4, 1, 32, true}}};
  for (const auto& [name, shape] : shapes) {
    const std::vector<std::string> lines = split(trimmed(read_file(tables / (name + ".csv"))), "\n");
    ASSERT_GT(lines.size(), 256) << name;
    for (const std::string& line : std::span(lines).subspan(1)) ASSERT_TRUE(agrees(shape, line)) << name;
  }
}

template <class T>
void expect_exact_widening() {
  for (u32 bytes = 0; bytes < 1U << 16; ++bytes) {
    const u32 halves = tsm::widen_pair<T>(bytes | 0xA5A50000);
    for (const u32 i : {0, 1}) {
      const float expected = tsm::widen(T{static_cast<tsm::u8>(bytes >> 8 * i)});
      const float widened = tsm::widen(tsm::f16{static_cast<tsm::u16>(halves >> 16 * i)});
      ASSERT_TRUE(std::isnan(expected) ? std::isnan(widened)
                                       : tsm::same_bits<u32>(widened) == tsm::same_bits<u32>(expected))
          << bytes;
    }
  }
}

TEST(Twins, EveryPairOfEightBitFloatsIsWidenedExactly) {
  expect_exact_widening<tsm::e4m3>();
  expect_exact_widening<tsm::e5m2>();
  expect_exact_widening<tsm::e4m3fnuz>();
  expect_exact_widening<tsm::e5m2fnuz>();
}

TEST(Twins, SoftMathIsWithinAFewUnitsOfTheCLibrarys) {
  std::mt19937_64 random(7);
  for (int draw = 0; draw < 20000; ++draw) {
    const double x = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), draw % 40 - 30);
    ASSERT_NEAR(tsm::soft::exponential(x), std::exp(x), 0x1p-51 * std::exp(x)) << x;
    ASSERT_NEAR(tsm::soft::hyperbolic_tangent(x), std::tanh(x), 0x1p-50 * std::abs(std::tanh(x))) << x;
  }
  EXPECT_EQ(tsm::soft::exponential(-INFINITY), 0);
  EXPECT_EQ(tsm::soft::exponential(710), INFINITY);
  EXPECT_EQ(tsm::soft::hyperbolic_tangent(-INFINITY), -1);
  EXPECT_TRUE(std::isnan(tsm::soft::hyperbolic_tangent(NAN)));
}

// Within so many units of the last place, and with the same zeros, infinities and NaN.
template <class Real>
bool is_close(Real found, long double exact, int units) {
  const auto wanted = static_cast<Real>(exact);
  if (std::isnan(wanted)) return std::isnan(found);
  if (wanted == 0 || std::isinf(wanted))
    return found == wanted && std::signbit(found) == std::signbit(wanted);
  return std::abs(found - exact) <= units * std::abs(wanted - std::nextafter(wanted, Real{0}));
}

// The special values, every binade, and a fine grid near 0, with both signs.
template <class Real>
std::vector<Real> arguments() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> all{0, 1, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  for (int twos = Limits::min_exponent - Limits::digits; twos < Limits::max_exponent; ++twos) {
    const Real power = std::ldexp(Real{1}, twos);
    all.insert(all.end(), {power, power * Real{1.4F}, 1 + power, 1 - power});
  }
  for (int step = 0; step < 70000; ++step) all.push_back(static_cast<Real>(step) / 9973);
  for (const Real x : std::vector(all)) all.push_back(-x);
  return all;
}

TEST(Twins, TheSoftLogarithmAndErrorFunctionAreWithinFourUnits) {
  for (const double x : arguments<double>()) {
    ASSERT_TRUE(is_close(tsm::soft::logarithm(x), logl(x), 4)) << x;
    ASSERT_TRUE(is_close(tsm::soft::error_function(x), erfl(x), 4)) << x;
  }
  for (const float x : arguments<float>())
    ASSERT_TRUE(is_close(tsm::soft::error_function(x), erfl(x), 4)) << x;
}

}  // namespace
}  // namespace tilesmith
