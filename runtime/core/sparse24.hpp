// Conversions to and from the stored 2:4 format.
#pragma once

#include "runtime/core/library.hpp"

namespace tilesmith {

// tsm_sparse24_matrix, checked.
class Sparse24Matrix {
 public:
  explicit Sparse24Matrix(const tsm_sparse24_matrix* given);

  u64 compressed_bytes() const { return format().bytes(); }

  void compress(Library& library, const void* dense, void* compressed, u64 bytes, Stream stream) const;
  void import_tensile(Library& library, const void* values, const void* metadata, int metadata_layout,
                      void* compressed, u64 bytes, Stream stream) const;
  void decompress(Library& library, const void* compressed, u64 bytes, void* dense, Stream stream) const;

 private:
  bool k_major() const { return (matrix_.operand == TSM_SPARSE_A) == (matrix_.trans == TSM_OP_T); }
  Sparse24Format format() const { return {matrix_.rows, matrix_.k, matrix_.batch}; }
  Matrix stored_matrix(const void* data, const char* name, i64 k) const;
  void require_buffer(const void* compressed, u64 bytes) const;
  void convert(Library& library, const Matrix& elements, const tsm::DenseOperand& metadata, void* compressed,
               Stream stream) const;
  std::string describe_group(u64 first_element) const;

  tsm_sparse24_matrix matrix_;
};

}  // namespace tilesmith
