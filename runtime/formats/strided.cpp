#include "runtime/formats/strided.hpp"

namespace tilesmith {
namespace {

// Strides and their extents, the shortest stride first.
std::array<std::pair<i64, i64>, 3> steps_of(const tsm_strided& matrix, const Shape& extents) {
  std::array steps{std::pair{matrix.row_stride, extents.m}, std::pair{matrix.k_stride, extents.k},
                   std::pair{matrix.batch_stride, extents.batch}};
  std::ranges::sort(steps);
  return steps;
}

}  // namespace

Strided::Strided(const tsm_strided* given, const char* name, const Shape& extents, int element_bytes)
    : name_(name), extents_(extents) {
  if (given == nullptr) refuse_argument(std::string(name) + " is null");
  given_ = *given;
  if (extents.m == 0 || extents.k == 0 || extents.batch == 0) return;
  if (given_.data == nullptr) refuse_argument(std::string(name) + "->data is null");
  require_aligned(name, address_of(given_.data), element_bytes);
  double span = 1;
  for (const auto& [stride, extent] : steps_of(given_, extents)) {
    if (stride < 0 || stride > largest_size)
      refuse_argument(std::string(name) + " has the stride " + std::to_string(stride));
    span += static_cast<double>(stride) * static_cast<double>(extent - 1);
  }
  if (span > largest_size) refuse_argument(std::string(name) + " would span more than 2^46 elements");
  bytes_ = static_cast<u64>(span) * element_bytes;
}

void Strided::require_apart_from(const void* buffer, i64 bytes) const {
  require_apart("buffer", {address_of(buffer), bytes}, name_,
                {address_of(given_.data), static_cast<i64>(bytes_)});
}

void Strided::require_distinct_elements() const {
  if (bytes_ == 0) return;
  i64 span = 1;
  for (const auto& [stride, extent] : steps_of(given_, extents_)) {
    if (extent > 1 && stride < span)
      refuse_argument("the strides of " + std::string(name_) + " make its elements overlap");
    span += stride * (extent - 1);
  }
}

tsm::DenseOperand Strided::operand(i64 units) const {
  return {{{address_of(given_.data)}, {given_.batch_stride * units}},
          {given_.row_stride * units},
          {given_.k_stride * units}};
}

}  // namespace tilesmith
