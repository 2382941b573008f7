#include "tools/harness/buffer_rotation.hpp"

#include <numeric>

namespace tilesmith {

BufferRotation::BufferRotation(Device& device, const std::vector<const Buffer*>& originals)
    : buffers_(originals.size()) {
  for (const Buffer* own : originals) steps_.push_back(own != nullptr ? round_up<u64>(own->bytes(), 256) : 0);
  const u64 bytes = std::accumulate(steps_.begin(), steps_.end(), u64{1});
  copies_ = static_cast<int>(std::min<u64>(ceil_div<u64>(200'000'000, bytes), 256));
  for (int i = 0; i < std::ssize(originals); ++i) {
    if (steps_[i] == 0) continue;
    buffers_[i] = Buffer(device, steps_[i] * copies_);
    for (int turn = 0; turn < copies_; ++turn)
      device.copy(data(i, turn), originals[i]->data(), originals[i]->bytes(), nullptr);
  }
}

}  // namespace tilesmith
