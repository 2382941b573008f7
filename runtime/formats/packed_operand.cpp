// Packed weights as the operand of a product.
#include "runtime/formats/compressed_operand.hpp"
#include "runtime/formats/packed_header.hpp"

namespace tilesmith {
namespace {

void describe_packed(CompressedOperand& operand, const Matrix& matrix, const tsm_gemm_args& args,
                     Side /*side*/) {
  const tsm_packed& given = args.packed;
  if (given.bytes == 0) refuse_argument("packed is empty: tsm_pack or tsm_inspect_packed fills it in");
  const bool has_batches = given.batch >= (matrix.is_shared_by_batches() ? 1 : matrix.batch);
  if (static_cast<DataType>(given.type) != matrix.type || given.m != matrix.outer ||
      given.k != matrix.inner || (matrix.batch > 0 && !has_batches)) {
    refuse_argument("a holds other weights than the call needs: " + describe(given));
  }
  require_range("packed.batch", given.batch, 0, largest_size);
  if (!PackedFormat(given.m, given.k, given.batch).admits(given.bytes, given.largest_packet))
    refuse_argument("packed gives no possible size of these weights");
  operand.contents = given;
}

std::string packed_objection(const KnownBuffers::Header& bytes, const CompressedOperand& operand) {
  const auto header = std::bit_cast<PackedHeader>(bytes);
  if (header.magic != PackedHeader::expected_magic) return "does not hold packed weights";
  if (header.version != PackedHeader::current_version) return "has an unknown format version";
  const auto layout = [](const tsm_packed& packed) {
    return std::tie(packed.type, packed.m, packed.k, packed.batch, packed.bytes, packed.largest_packet);
  };
  const tsm_packed found = header.description();
  if (layout(found) == layout(operand.contents)) return "";
  return "holds other weights than packed describes: " + describe(found) + ", in " +
         std::to_string(found.bytes) + " bytes";
}

tsm::Operand packed_argument(const CompressedOperand& operand) {
  tsm::BitmapOperand bitmap = packets_at(operand.address, operand.contents);
  if (operand.is_shared_by_batches) bitmap.batch_packets = 0;
  bitmap.first_batch = operand.first_batch;
  return {.bitmap = bitmap};
}

int packed_k_block_bytes(const CompressedOperand& operand, int rows, int /*depth*/) {
  return static_cast<int>(packets_at(operand.address, operand.contents).packet_lines) * rows;
}

}  // namespace

const CompressedFormat packed_operands{describe_packed, packed_objection, packed_argument,
                                       packed_k_block_bytes};

}  // namespace tilesmith
