// A batch of column-major matrices, as it lies in memory.
#pragma once

#include "runtime/model/error.hpp"
#include "runtime/model/footprint.hpp"

namespace tilesmith {

inline u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }
inline void* pointer_to(u64 address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): kernels hold addresses
}

// A batch of 2-D tensors, and the box in which TMA moves them. Loads round tf32 to nearest even.
struct TensorDescription {
  u64 address;
  std::array<u64, 3> extents;  // contiguous, strided, batch
  std::array<u64, 2> stride_bytes;
  Box box;
  DataType type;
  int box_layers = 1;  // along the last extent
};

// Memory that a launch is entitled to. It follows from the caller's arguments, and the emulator holds
// kernels to it.
struct Region {
  const char* name;
  u64 address;
  u64 bytes;
  bool writable;
  bool is_constant = false;  // it may be read before the previous kernel has finished
};

inline i64 bytes_of(const tsm::Indices& indices, i64 count) { return count * (indices.is_wide ? 8 : 4); }

struct Range {
  i64 first;
  i64 count;
};

// Where the N of a product lies in one of its matrices.
enum class NAxis { none, inner, outer, vector };

struct Matrix {
  struct ArgumentNames {
    const char* data;
    const char* ld;
    const char* stride;
  };

  u64 address = 0;
  DataType type = DataType::f16;
  i64 inner = 0;  // the contiguous extent
  i64 outer = 0;
  i64 batch = 0;
  i64 ld = 0;
  i64 stride = 0;
  bool is_behind_pointers = false;  // one for each batch; `address` is then an offset from each
  u64 pointers = 0;                 // their array
  bool conjugated = false;
  bool is_constant = false;              // the kernel before this call does not write it
  bool is_converted = false;             // it is multiplied in another type
  tsm::Global<float> scale{};            // for that conversion
  tsm::Global<tsm::u32> order{};         // in which it is converted along K, for a reordered partner
  bool is_decoded = false;               // the conversion is from a quantised buffer
  bool is_of_unaligned_batches = false;  // a block of such a matrix, which may itself be aligned
  tsm::GatheredRows gathered{};          // which lines in memory its `outer` ones are

  // An operand of `rows` by `k` whose K is contiguous, or strided.
  static Matrix operand(const void* data, DataType type, bool k_major, i64 rows, i64 k, i64 batch, i64 ld,
                        i64 stride) {
    return {address_of(data), type, k_major ? k : rows, k_major ? rows : k, batch, ld, stride};
  }

  void validate(const ArgumentNames& names) const;
  bool is_null() const { return address == 0 && pointers == 0; }
  bool is_empty() const { return inner == 0 || outer == 0 || batch == 0; }
  bool batches_overlap() const;
  bool is_gathered() const { return static_cast<bool>(gathered.sources); }
  i64 stored_lines() const { return is_gathered() ? gathered.stored : outer; }
  i64 span() const {
    return is_empty() || stored_lines() == 0 ? 0 : stride * (batch - 1) + ld * (stored_lines() - 1) + inner;
  }
  Region region(const char* name, bool writable) const {
    return {name, address, static_cast<u64>(span()) * bytes_of(type), writable, is_constant};
  }

  Footprint footprint() const {
    const i64 size = bytes_of(type);
    return {address, inner * size, {{{stored_lines(), ld * size}, {batch, stride * size}}}};
  }

  Matrix as_packed() const;  // its sizes, with aligned columns that lie nowhere
  Matrix block(Range along_inner, Range along_outer, Range along_batch) const;

  tsm::Batches batches() const { return {{address}, {stride}, {pointers}}; }
  tsm::DenseOperand as_operand(bool k_major) const {
    return {batches(), {k_major ? ld : 1}, {k_major ? 1 : ld}, conjugated};
  }
  tsm::StoredOperand as_stored(bool k_major) const {
    return {as_operand(k_major), type, is_converted, scale, order, gathered};
  }
  tsm::OutputMatrix as_output() const { return {batches(), {ld}}; }

  bool is_shared_by_batches() const { return batch == 1 || (stride == 0 && !is_behind_pointers); }
  std::optional<Matrix> folded(NAxis n) const;  // all batches as one, if they lie end to end along N
  bool has_unaligned_batches() const;
  bool suits_tma() const;
  TensorDescription as_tensor(Box box) const;

  // For the stores of a routed product: see tsm::window_columns. The first window starts before the matrix.
  bool suits_windows() const {
    return suits_tma() && as_tensor({}).stride_bytes[0] * tsm::window_columns < address;
  }
  TensorDescription as_windows(Box box) const;

  // With the lines of its two halves in turns. Lines count on through the batches, so many for each.
  bool suits_halves() const {
    return is_shared_by_batches() || (stride % ld == 0 && stride / ld * batch < i64{1} << 30);
  }
  TensorDescription as_halves(Box box) const;
  int lines_per_batch() const { return is_shared_by_batches() ? 0 : static_cast<int>(stride / ld); }
};

}  // namespace tilesmith
