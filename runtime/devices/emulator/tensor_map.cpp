#include "runtime/devices/emulator/tensor_map.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "runtime/devices/emulator/ordering.hpp"
#include "runtime/model/error.hpp"
#include "tsm/float_bits.h"

namespace tilesmith::emulator {

tsm::TensorMap encode_tensor(const TensorDescription& tensor) {
  const auto require = [](bool condition, const char* rule) {
    if (!condition) throw Error(TSM_DEVICE_ERROR, fmt::format("cannot describe a matrix to TMA: {}", rule));
  };
  require(tensor.address % 16 == 0, "its address is not aligned to 16 bytes");
  for (const u64 extent : tensor.extents)
    require(extent >= 1 && extent <= u64{1} << 32, "an extent is out of range");
  for (const u64 stride : tensor.stride_bytes)
    require(stride % 16 == 0 && stride < u64{1} << 40, "a stride is illegal");
  const u32 line = tensor.box.inner * bytes_of(tensor.type);
  require(std::has_single_bit(line) && line >= 16 && line <= 128, "the box's lines are not 16 to 128 bytes");
  require(tensor.box.outer >= 1 && tensor.box.outer <= 256, "the box has over 256 lines");
  tsm::TensorMap map{};
  std::memcpy(&map, &tensor, sizeof tensor);
  return map;
}

TensorBox::TensorBox(const tsm::TensorMap& map, int inner, int outer, int batch, u32 shared_address)
    : start_{static_cast<u64>(inner), static_cast<u64>(outer), static_cast<u64>(batch)},
      shared_address_(shared_address) {
  std::memcpy(static_cast<void*>(&tensor_), &map, sizeof tensor_);
  if (tensor_.box.inner == 0) throw Fault("a tensor copy uses a map that was never encoded");
  if (std::min({inner, outer, batch}) < 0) throw Fault("negative tensor coordinates are not emulated");
  if (start_[0] * bytes_of(tensor_.type) % 16 != 0)
    throw Fault(fmt::format("misaligned tensor copy: inner coordinate {}", inner));
  if (shared_address % (8 * line_bytes()) != 0) {
    throw Fault(fmt::format("misaligned tensor copy: shared memory at offset {}", shared_address));
  }
}

u64 TensorBox::global_address(int line) const {
  return tensor_.address + bytes_of(tensor_.type) * start_[0] +
         (start_[1] + line % tensor_.box.outer) * tensor_.stride_bytes[0] +
         (start_[2] + line / tensor_.box.outer) * tensor_.stride_bytes[1];
}

u64 TensorBox::bytes_inside(int line) const {
  const auto [inner, outer, batches] = tensor_.extents;
  if (start_[0] >= inner || start_[1] + line % tensor_.box.outer >= outer ||
      start_[2] + line / tensor_.box.outer >= batches)
    return 0;
  return std::min<u64>(line_bytes(), bytes_of(tensor_.type) * (inner - start_[0]));
}

void TensorBox::round_loaded(std::span<char> line) const {
  if (tensor_.type != DataType::tf32) return;
  for (std::size_t at = 0; at < line.size(); at += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, &line[at], sizeof value);
    value = tsm::soft::narrow_tf32(value).value;
    std::memcpy(&line[at], &value, sizeof value);
  }
}

}  // namespace tilesmith::emulator
