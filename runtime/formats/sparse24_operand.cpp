// A 2:4 buffer as the operand of a product.
#include "runtime/formats/compressed_operand.hpp"
#include "runtime/formats/sparse24_header.hpp"

namespace tilesmith {
namespace {

Sparse24Format format_for(const tsm_packed& contents) {
  return {static_cast<DataType>(contents.type), contents.m, contents.k, contents.batch};
}

void describe_sparse24(CompressedOperand& operand, const Matrix& matrix, const tsm_gemm_args& /*args*/,
                       Side /*side*/) {
  tsm_packed contents{.m = matrix.outer,
                      .k = matrix.inner,
                      .batch = matrix.is_shared_by_batches() ? 1 : matrix.batch,
                      .type = static_cast<tsm_type>(matrix.type)};
  contents.bytes = static_cast<i64>(format_for(contents).bytes());
  operand.contents = contents;
}

std::string sparse24_objection(const KnownBuffers::Header& bytes, const CompressedOperand& operand) {
  const tsm_packed& contents = operand.contents;
  const auto header = std::bit_cast<Sparse24Header>(bytes);
  if (header.magic != Sparse24Header::expected_magic) return "does not hold a 2:4 matrix";
  if (header.version != Sparse24Header::current_version) return "has an unknown format version";
  if (header.type == contents.type && header.rows == contents.m && header.k == contents.k &&
      header.batch >= contents.batch)
    return "";
  return "holds another 2:4 matrix than the call needs: " + header.describe();
}

tsm::Operand sparse24_argument(const CompressedOperand& operand) {
  tsm::Sparse24Operand sparse = format_for(operand.contents).at(operand.address);
  const tsm::sparse24::Layout layout{bytes_of(static_cast<DataType>(operand.contents.type))};
  const i64 band = operand.first_row / tsm::band_rows;
  const tsm::Bytes to_batch = sparse.batch_stride * operand.first_batch;
  sparse.values =
      sparse.values + to_batch + layout.band_values(tsm::sparse24::stored(sparse.padded_k) * band);
  sparse.metadata = sparse.metadata + to_batch + layout.band_metadata(sparse.padded_k * band);
  sparse.bands -= band;
  return {.sparse = sparse};
}

int sparse24_k_block_bytes(const CompressedOperand& operand, int rows, int depth) {
  return rows * depth * bytes_of(static_cast<DataType>(operand.contents.type)) / 2;
}

}  // namespace

const CompressedFormat sparse24_operands{describe_sparse24, sparse24_objection, sparse24_argument,
                                         sparse24_k_block_bytes};

}  // namespace tilesmith
