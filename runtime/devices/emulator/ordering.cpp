#include "runtime/devices/emulator/ordering.hpp"

namespace tilesmith::emulator {

TSM_WIDE_VECTORS void Clock::learn(const Clock& other) {
  for (std::size_t i = 0; i < times_.size(); ++i) times_[i] = std::max(times_[i], other.times_[i]);
}

TSM_WIDE_VECTORS void Clock::keep_common(const Clock& other) {
  for (std::size_t i = 0; i < times_.size(); ++i) times_[i] = std::min(times_[i], other.times_[i]);
}

}  // namespace tilesmith::emulator
