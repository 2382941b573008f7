#include "runtime/formats/compressed_operand.hpp"

namespace tilesmith {
namespace {

const CompressedFormat* format_of(OperandFormat format) {
  switch (format) {
    case OperandFormat::sparse24: return &sparse24_operands;
    case OperandFormat::packed: return &packed_operands;
    case OperandFormat::quantised: return &quantised_operands;
    case OperandFormat::dense: break;
  }
  throw std::logic_error("a dense operand is not compressed");
}

}  // namespace

CompressedOperand::CompressedOperand(OperandFormat stored_as, const Matrix& matrix, const tsm_gemm_args& args,
                                     Side side)
    : format(format_of(stored_as)),
      address(matrix.address),
      is_shared_by_batches(matrix.is_shared_by_batches()) {
  require_aligned("the compressed operand", address, 16);
  format->describe(*this, matrix, args, side);
}

int CompressedOperand::zero_tenths() const {
  const double elements = std::max(1.0, Shape{contents.m, 1, contents.k, contents.batch}.multiply_adds());
  return tenths_of(100 * std::clamp(1 - static_cast<double>(contents.nonzeros) / elements, 0.0, 1.0));
}

void CompressedOperand::require_match(const char* name, Library& library, Stream stream) const {
  Device& device = library.device();
  if (!device.info().is_emulator()) {
    const std::optional<KnownBuffers::Header> known = KnownBuffers::of_process().recall(address);
    if (!known || format->objection_to(*known, *this).empty() || device.is_capturing(stream)) return;
  }
  KnownBuffers::Header header;
  device.copy(header.data(), pointer_to(address), sizeof header, stream);
  KnownBuffers::of_process().remember(pointer_to(address), header);
  if (const std::string objection = format->objection_to(header, *this); !objection.empty())
    refuse_argument(name + (" " + objection));
}

}  // namespace tilesmith
