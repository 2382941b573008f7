#include "tsm/schedule.h"

#include <gtest/gtest.h>

#include <random>

namespace tilesmith {
namespace {

TEST(Schedule, AMultiplicationDividesEveryNumberOf31Bits) {
  constexpr tsm::u32 largest = (1U << 31) - 1;
  std::mt19937 random(2026);
  for (int trial = 0; trial < 20000; ++trial) {
    const int bits = trial % 31;
    const tsm::u32 value =
        std::max<tsm::u32>(1, trial < 93 ? (1U << bits) + trial / 31 - 1 : random() >> (bits + 1));
    const tsm::Divisor divisor(value);
    const tsm::u32 last_multiple = largest / value * value;
    for (const tsm::u32 number : {0U, value - 1, value, last_multiple - 1, last_multiple, largest,
                                  static_cast<tsm::u32>(random() >> 1)}) {
      ASSERT_EQ(number / divisor, number / value) << number << " / " << value;
      ASSERT_EQ(number % divisor, number % value) << number << " % " << value;
    }
  }
}

}  // namespace
}  // namespace tilesmith
