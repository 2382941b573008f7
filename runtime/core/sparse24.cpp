#include "runtime/core/sparse24.hpp"

#include <cstddef>

namespace tilesmith {

Sparse24Matrix::Sparse24Matrix(const tsm_sparse24_matrix* given) : matrix_(copy_versioned(given, "matrix")) {
  require_range("rows", matrix_.rows, 0, largest_size);
  require_range("k", matrix_.k, 0, largest_size);
  require_range("batch", matrix_.batch, 0, largest_size);
  require_range("type", matrix_.type, TSM_F16, TSM_F32);
  require_range("operand", matrix_.operand, TSM_SPARSE_A, TSM_SPARSE_B);
  require_range("trans", matrix_.trans, TSM_OP_N, TSM_OP_T);
  require_range("reserved", matrix_.reserved, 0, 0);
  if (matrix_.type == TSM_F32) throw Error(TSM_NOT_SUPPORTED, "2:4 matrices are f16 or bf16");
}

Matrix Sparse24Matrix::stored_matrix(const void* data, const char* name, i64 k) const {
  const Matrix stored = Matrix::operand(data, static_cast<DataType>(matrix_.type), k_major(), matrix_.rows, k,
                                        matrix_.batch, matrix_.ld, matrix_.stride);
  stored.validate({name, "ld", "stride"});
  if (data == nullptr && !stored.is_empty()) refuse_argument(std::string(name) + " is null");
  return stored;
}

void Sparse24Matrix::require_buffer(const void* compressed, u64 bytes) const {
  if (compressed == nullptr) refuse_argument("compressed is null");
  if (address_of(compressed) % 16 != 0) refuse_argument("compressed is not aligned to 16 bytes");
  if (bytes < compressed_bytes()) {
    refuse_argument("compressed has " + std::to_string(bytes) + " bytes, but this matrix takes " +
                    std::to_string(compressed_bytes()));
  }
}

std::string Sparse24Matrix::describe_group(u64 first_element) const {
  const u64 k = first_element % matrix_.k;
  const std::string row = std::to_string(first_element / matrix_.k % matrix_.rows);
  const std::string group = std::to_string(k) + " to " + std::to_string(std::min<u64>(k + 3, matrix_.k - 1));
  return "batch " + std::to_string(first_element / matrix_.k / matrix_.rows) +
         (matrix_.operand == TSM_SPARSE_A ? ", row " + row + ", columns " + group + " of op(A)"
                                          : ", rows " + group + ", column " + row + " of op(B)");
}

void Sparse24Matrix::convert(Library& library, const Matrix& elements, const tsm::DenseOperand& metadata,
                             void* compressed, Stream stream) const {
  const int kernel = library.helper(compress_kernel_name, "2:4 matrices");
  // The magic is written last, so that a refused or unfinished buffer never passes for a good one.
  Sparse24Header header{{},
                        Sparse24Header::current_version,
                        matrix_.type,
                        matrix_.rows,
                        matrix_.k,
                        matrix_.batch,
                        Sparse24Header::no_fault,
                        {}};
  library.device().copy(compressed, &header, sizeof header, stream);

  const tsm::Sparse24Source source{
      elements.as_operand(k_major()), metadata, matrix_.rows, {matrix_.k}, matrix_.batch};
  const tsm::Sparse24Operand target = format().at(address_of(compressed));
  const tsm::Global<u64> first_fault{address_of(compressed) + offsetof(Sparse24Header, first_fault)};
  const u64 metadata_bytes =
      metadata.data ? matrix_.rows * matrix_.k / 8 * (matrix_.stride == 0 ? 1 : matrix_.batch) : 0;
  const std::array<const void*, 3> arguments{&source, &target, &first_fault};
  const std::array regions{elements.region("the 2:4 matrix", false),
                           Region{"metadata", metadata.data.address, metadata_bytes, false},
                           Region{"the compressed buffer", address_of(compressed), compressed_bytes(), true}};
  const i64 strips = target.bands * tsm::sparse24::band_rows * (target.padded_k.value / 16) * matrix_.batch;
  library.launch_over(kernel, strips, arguments, regions, stream);

  library.device().copy(&header, compressed, sizeof header, stream);
  if (header.first_fault != Sparse24Header::no_fault) {
    refuse_argument(metadata.data ? "the metadata of " + describe_group(header.first_fault) +
                                        " does not name two ascending positions"
                                  : "the matrix is not 2:4: more than two non-zeros in " +
                                        describe_group(header.first_fault));
  }
  library.device().copy(compressed, Sparse24Header::expected_magic.data(), sizeof header.magic, stream);
}

void Sparse24Matrix::compress(Library& library, const void* dense, void* compressed, u64 bytes,
                              Stream stream) const {
  require_buffer(compressed, bytes);
  convert(library, stored_matrix(dense, "dense", matrix_.k), {}, compressed, stream);
}

void Sparse24Matrix::import_tensile(Library& library, const void* values, const void* metadata,
                                    int metadata_layout, void* compressed, u64 bytes, Stream stream) const {
  require_buffer(compressed, bytes);
  require_range("metadata_layout", metadata_layout, 0, 1);
  if (matrix_.k % 8 != 0)
    refuse_argument("k is " + std::to_string(matrix_.k) + ", but must be a multiple of 8");
  const Matrix kept = stored_matrix(values, "values", tsm::sparse24::stored({matrix_.k}).value);
  if (metadata == nullptr && !kept.is_empty()) refuse_argument("metadata is null");
  const i64 row_bytes = matrix_.k / 8;
  const tsm::DenseOperand nibbles{{address_of(metadata)},
                                  {metadata_layout == 0 ? row_bytes : 1},
                                  {metadata_layout == 0 ? 1 : matrix_.rows},
                                  {matrix_.stride == 0 ? 0 : matrix_.rows * row_bytes}};
  convert(library, kept, nibbles, compressed, stream);
}

void Sparse24Matrix::decompress(Library& library, const void* compressed, u64 bytes, void* dense,
                                Stream stream) const {
  require_buffer(compressed, bytes);
  const Matrix target = stored_matrix(dense, "dense", matrix_.k);
  if (target.batches_overlap()) refuse_argument("stride makes the batches of dense overlap");
  const int kernel = library.helper(decompress_kernel_name, "2:4 matrices");

  Sparse24Header header{};
  library.device().copy(&header, compressed, sizeof header, stream);
  if (header.magic != Sparse24Header::expected_magic)
    refuse_argument("compressed does not hold a 2:4 matrix");
  if (header.version != Sparse24Header::current_version) {
    throw Error(TSM_NOT_SUPPORTED,
                "compressed has the unknown format version " + std::to_string(header.version));
  }
  if (header.type != matrix_.type || header.rows != matrix_.rows || header.k != matrix_.k ||
      header.batch != matrix_.batch) {
    refuse_argument("compressed holds another matrix: " + name_of(static_cast<DataType>(header.type)) +
                    ", rows " + std::to_string(header.rows) + ", k " + std::to_string(header.k) + ", batch " +
                    std::to_string(header.batch));
  }

  const tsm::Sparse24Source expanded{
      target.as_operand(k_major()), {}, matrix_.rows, {matrix_.k}, matrix_.batch};
  const tsm::Sparse24Operand source = format().at(address_of(compressed));
  const std::array<const void*, 2> arguments{&expanded, &source};
  const std::array regions{
      target.region("the dense matrix", true),
      Region{"the compressed buffer", address_of(compressed), compressed_bytes(), false}};
  library.launch_over(kernel, matrix_.rows * matrix_.k * matrix_.batch, arguments, regions, stream);
  library.device().copy(&header, compressed, sizeof header, stream);  // waits for the kernel
}

}  // namespace tilesmith
