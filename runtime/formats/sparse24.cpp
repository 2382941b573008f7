#include "runtime/formats/sparse24.hpp"

#include <cstddef>

#include "runtime/formats/sparse24_inspection.hpp"
#include "runtime/library/enqueue.hpp"
#include "runtime/library/known_buffers.hpp"

namespace tilesmith {

Sparse24Matrix::Sparse24Matrix(const tsm_sparse24_matrix* given) : matrix_(copy_versioned(given, "matrix")) {
  require_range("rows", matrix_.rows, 0, largest_size);
  require_range("k", matrix_.k, 0, largest_size);
  require_range("batch", matrix_.batch, 0, largest_size);
  checked_type("type", matrix_.type);
  require_range("operand", matrix_.operand, TSM_SPARSE_A, TSM_SPARSE_B);
  require_range("trans", matrix_.trans, TSM_OP_N, TSM_OP_CONJUGATE);
  require_range("reserved", matrix_.reserved, 0, 0);
  if (!row_of(OperandFormat::sparse24).holds(type()))
    throw Error(TSM_NOT_SUPPORTED, "2:4 matrices are f16, bf16, tf32, 8-bit floats or i8");
  format();  // refuses a matrix too large to count
}

Matrix Sparse24Matrix::stored_matrix(const void* data, const char* name, i64 k) const {
  const Matrix stored =
      Matrix::operand(data, type(), k_major(), matrix_.rows, k, matrix_.batch, matrix_.ld, matrix_.stride);
  stored.validate({name, "ld", "stride"});
  if (data == nullptr && !stored.is_empty()) refuse_argument(std::string(name) + " is null");
  return stored;
}

void Sparse24Matrix::require_buffer(const void* compressed, u64 bytes) const {
  require_buffer24(compressed, bytes, compressed_bytes(), "this matrix");
}

std::string Sparse24Matrix::describe_group(u64 first_element) const {
  const u64 k = first_element % matrix_.k;
  const std::string row = std::to_string(first_element / matrix_.k % matrix_.rows);
  const std::string group =
      std::to_string(k) + " to " + std::to_string(std::min<u64>(k + group_k(), matrix_.k) - 1);
  return "batch " + std::to_string(first_element / matrix_.k / matrix_.rows) +
         (matrix_.operand == TSM_SPARSE_A ? ", row " + row + ", columns " + group + " of op(A)"
                                          : ", rows " + group + ", column " + row + " of op(B)");
}

void Sparse24Matrix::refuse_group(u64 first_element) const {
  refuse_argument(std::string(group_k() == 4 ? "the matrix is not 2:4: more than two non-zeros in "
                                             : "the matrix is not 1:2: two non-zeros in ") +
                  describe_group(first_element));
}

void Sparse24Matrix::prune(Library& library, const void* dense, void* pruned, Stream stream) const {
  const Matrix from = stored_matrix(dense, "dense", matrix_.k);
  const Matrix to = stored_matrix(pruned, "pruned", matrix_.k);
  if (to.batches_overlap()) refuse_argument("stride makes the batches of pruned overlap");
  if (pruned != dense) require_apart("pruned", to.footprint(), "dense", from.footprint());
  Enqueue enqueue(library, stream);
  enqueue.allow(from.region("the dense matrix", false));
  enqueue.allow(to.region("the pruned matrix", true));
  enqueue.over(library.helper(Helper::prune24, {type()}), groups(), source(from), to.as_operand(k_major()),
               tsm::Global<u64>{});
}

void Sparse24Matrix::validate(Library& library, const void* dense, Stream stream) const {
  const Matrix from = stored_matrix(dense, "dense", matrix_.k);
  const int kernel = library.helper(Helper::prune24, {type()});
  Device& device = library.device();
  u64 first_fault = Sparse24Header::no_fault;
  const auto release = [&](void* memory) { device.release(memory); };
  const std::unique_ptr<void, decltype(release)> found(device.allocate(sizeof first_fault), release);
  device.copy(found.get(), &first_fault, sizeof first_fault, stream);

  Enqueue enqueue(library, stream);
  enqueue.allow(from.region("the dense matrix", false));
  enqueue.allow({"the first fault", address_of(found.get()), sizeof first_fault, true});
  enqueue.over(kernel, groups(), source(from), tsm::DenseOperand{},
               tsm::Global<u64>{address_of(found.get())});
  device.copy(&first_fault, found.get(), sizeof first_fault, stream);
  if (first_fault != Sparse24Header::no_fault) refuse_group(first_fault);
}

void Sparse24Matrix::convert(Library& library, const Matrix& elements, const tsm::DenseOperand& metadata,
                             void* compressed, Stream stream) const {
  const int kernel = library.helper(Helper::compress24, {type()});
  const Footprint buffer{address_of(compressed), static_cast<i64>(compressed_bytes())};
  const u64 imported = metadata.batches.data.address;
  const i64 imported_bytes =
      imported == 0 ? 0 : matrix_.rows * matrix_.k / 8 * (matrix_.stride == 0 ? 1 : matrix_.batch);
  require_apart("compressed", buffer, imported == 0 ? "dense" : "values", elements.footprint());
  require_apart("compressed", buffer, "metadata", {imported, imported_bytes});
  library.loaded(kernel);
  Sparse24Header header{Sparse24Header::expected_magic,
                        Sparse24Header::current_version,
                        matrix_.type,
                        matrix_.rows,
                        matrix_.k,
                        matrix_.batch,
                        Sparse24Header::no_fault,
                        {}};
  library.device().send(compressed, &header, sizeof header, stream);
  // A refused or unfinished buffer must not pass for a good one. So a good one costs only one wait.
  const auto spoil = [&] {
    header.magic = {};
    library.device().copy(compressed, header.magic.data(), sizeof header.magic, stream);
    KnownBuffers::of_process().remember(compressed, header);
  };

  const tsm::Sparse24Operand target = format().at(address_of(compressed));
  const tsm::Global<u64> first_fault{address_of(compressed) + offsetof(Sparse24Header, first_fault)};
  Enqueue enqueue(library, stream);
  enqueue.allow(elements.region("the 2:4 matrix", false));
  enqueue.allow({"the compressed buffer", address_of(compressed), compressed_bytes(), true});
  if (imported != 0) enqueue.allow({"metadata", imported, static_cast<u64>(imported_bytes), false});
  try {
    enqueue.clusters(kernel,
                     target.bands * (target.padded_k.value / tsm::sparse24::k_multiple) * matrix_.batch,
                     source(elements, metadata), target, first_fault);
  } catch (const Error&) {
    spoil();
    throw;
  }

  library.device().copy(&header, compressed, sizeof header, stream);
  if (header.first_fault == Sparse24Header::no_fault)
    return KnownBuffers::of_process().remember(compressed, header);
  spoil();
  if (imported == 0) refuse_group(header.first_fault);
  refuse_argument("the metadata of " + describe_group(header.first_fault) +
                  " does not name two ascending positions");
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
  if (type() == DataType::tf32)
    throw Error(TSM_NOT_SUPPORTED, "Tensile has no 1:2 metadata, which tf32 needs");
  if (matrix_.k % 8 != 0)
    refuse_argument("k is " + std::to_string(matrix_.k) + ", but must be a multiple of 8");
  const Matrix kept = stored_matrix(values, "values", tsm::sparse24::stored({matrix_.k}).value);
  if (metadata == nullptr && !kept.is_empty()) refuse_argument("metadata is null");
  const i64 row_bytes = matrix_.k / 8;
  const tsm::DenseOperand nibbles{
      {{address_of(metadata)}, {matrix_.stride == 0 ? 0 : matrix_.rows * row_bytes}, {}},
      {metadata_layout == 0 ? row_bytes : 1},
      {metadata_layout == 0 ? 1 : matrix_.rows},
      false};
  convert(library, kept, nibbles, compressed, stream);
}

void Sparse24Matrix::decompress(Library& library, const void* compressed, u64 bytes, void* dense,
                                Stream stream) const {
  require_buffer(compressed, bytes);
  const Matrix target = stored_matrix(dense, "dense", matrix_.k);
  if (target.batches_overlap()) refuse_argument("stride makes the batches of dense overlap");
  require_apart("dense", target.footprint(), "compressed",
                {address_of(compressed), static_cast<i64>(compressed_bytes())});
  const int kernel = library.helper(Helper::decompress24, {type()});

  Sparse24Header header = inspect24(library, compressed, bytes, stream);
  if (header.type != matrix_.type || header.rows != matrix_.rows || header.k != matrix_.k ||
      header.batch != matrix_.batch) {
    refuse_argument("compressed holds another matrix: " + header.describe());
  }

  Enqueue enqueue(library, stream);
  enqueue.allow(target.region("the dense matrix", true));
  enqueue.allow({"the compressed buffer", address_of(compressed), compressed_bytes(), false});
  enqueue.over(kernel, matrix_.rows * matrix_.k * matrix_.batch, source(target),
               format().at(address_of(compressed)));
  library.device().copy(&header, compressed, sizeof header, stream);  // waits for the kernel
}

}  // namespace tilesmith
