#pragma once

#include "runtime/devices/device.hpp"

namespace tilesmith::emulator {

// Refuses what cuTensorMapEncodeTiled refuses.
tsm::TensorMap encode_tensor(const TensorDescription& tensor);

// One box of a tensor, line by line.
class TensorBox {
 public:
  TensorBox(const tsm::TensorMap& map, int inner, int outer, int batch, tsm::u32 shared_address);

  int lines() const { return tensor_.box.outer * tensor_.box_layers; }
  tsm::u32 line_bytes() const { return bytes_of(tensor_.type) * tensor_.box.inner; }
  int bytes() const { return lines() * static_cast<int>(line_bytes()); }

  u64 global_address(int line) const;
  u64 bytes_inside(int line) const;  // the rest of the line lies outside the tensor
  void round_loaded(std::span<char> line) const;
  tsm::u32 shared_address(int line, tsm::u32 byte) const {
    return tsm::swizzled(shared_address_ + line * line_bytes() + byte, line_bytes());
  }

 private:
  TensorDescription tensor_{};
  std::array<u64, 3> start_;
  tsm::u32 shared_address_;
};

}  // namespace tilesmith::emulator
