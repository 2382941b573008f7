#pragma once

#include "runtime/library/arguments.hpp"
#include "runtime/model/matrix.hpp"

namespace tilesmith {

// tsm_strided, checked: `extents` has its rows as m, its k and its batch. Construction throws
// TSM_INVALID_ARGUMENT.
class Strided {
 public:
  Strided(const tsm_strided* given, const char* name, const Shape& extents, int element_bytes);

  Region region(bool writable) const { return {name_, address_of(given_.data), bytes_, writable}; }
  void require_apart_from(const void* buffer, i64 bytes) const;
  void require_distinct_elements() const;
  // With strides that count units of which an element has so many.
  tsm::DenseOperand operand(i64 units = 1) const;

 private:
  tsm_strided given_{};
  const char* name_;
  Shape extents_;
  u64 bytes_ = 0;
};

}  // namespace tilesmith
