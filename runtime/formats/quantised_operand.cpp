// A quantised buffer as the operand of a product.
#include "runtime/formats/compressed_operand.hpp"

namespace tilesmith {
namespace {

void describe_quantised(CompressedOperand& operand, const Matrix& matrix, const tsm_gemm_args& args,
                        Side side) {
  operand.quantised = side == Side::a ? QuantisedMatrix(args.quantized_a, "quantized_a")
                                      : QuantisedMatrix(args.quantized_b, "quantized_b");
  const tsm_quantized& given = operand.quantised.contents();
  const bool has_batches = given.batch >= (matrix.is_shared_by_batches() ? 1 : matrix.batch);
  if (given.rows != matrix.outer || given.k != matrix.inner || (matrix.batch > 0 && !has_batches)) {
    refuse_argument(std::string(side == Side::a ? "a" : "b") +
                    " holds another matrix than the call needs: " + operand.quantised.describe());
  }
  operand.contents.bytes = operand.quantised.format().bytes();
}

std::string quantised_objection(const KnownBuffers::Header& bytes, const CompressedOperand& operand) {
  return operand.quantised.objection_to(bytes);
}

tsm::Operand quantised_argument(const CompressedOperand& operand) {
  tsm::QuantisedOperand lines = operand.quantised.format().at(operand.address);
  if (operand.is_shared_by_batches) lines.batch_lines = 0;
  lines.first_line = lines.line(operand.first_batch, operand.first_row, 0);
  lines.rows_left -= operand.first_row;
  return {.quantised = lines};
}

int quantised_k_block_bytes(const CompressedOperand& operand, int rows, int depth) {
  return static_cast<int>(rows * depth * bytes_per_value(operand.quantised.quantisation().coding()));
}

}  // namespace

const CompressedFormat quantised_operands{describe_quantised, quantised_objection, quantised_argument,
                                          quantised_k_block_bytes};

}  // namespace tilesmith
