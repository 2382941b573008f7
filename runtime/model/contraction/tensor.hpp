// A tensor, as it lies in memory.
#pragma once

#include <vector>

#include "runtime/model/matrix.hpp"

namespace tilesmith::contraction {

constexpr int most_indices = 12;

// Offsets and strides count elements.
struct Tensor {
  struct Axis {
    int index;
    i64 extent;
    i64 stride;
  };

  // An element is zero unless these two axes add an offset from `begin` up to `end`.
  struct Window {
    std::array<int, 2> axes;
    i64 begin;
    i64 end;
  };

  u64 address = 0;
  DataType type = DataType::f32;
  std::vector<Axis> axes = {};
  std::vector<Window> windows = {};
  i64 offset = 0;  // from `address`, of the element whose coordinates are all 0
  bool conjugated = false;

  // Throws TSM_INVALID_ARGUMENT. The others need a valid tensor.
  void validate(const std::string& name) const;

  u64 origin() const { return address + offset * bytes_of(type); }
  Range reach() const;  // the offsets from the lowest that it touches to the highest
  Region region(const char* name, bool writable) const;

  // Unless each axis steps over all that the finer ones reach, as those of any slice do.
  bool overlaps_itself() const;
};

}  // namespace tilesmith::contraction
