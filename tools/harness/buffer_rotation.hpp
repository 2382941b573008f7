#pragma once

#include <vector>

#include "tools/harness/buffer.hpp"

namespace tilesmith {

// Copies of a call's buffers, which span 200 MB in all, so that a timed call finds none of them in L2.
class BufferRotation {
 public:
  BufferRotation(Device& device, const std::vector<const Buffer*>& originals);  // some may be null

  int copies() const { return copies_; }
  void* data(int buffer, int turn) const { return buffers_[buffer].data(steps_[buffer] * (turn % copies_)); }

 private:
  int copies_;
  std::vector<Buffer> buffers_;
  std::vector<u64> steps_;
};

}  // namespace tilesmith
