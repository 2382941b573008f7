// A product's operand in a format other than dense.
#pragma once

#include "runtime/formats/quantised_matrix.hpp"
#include "runtime/library/known_buffers.hpp"
#include "runtime/library/library.hpp"

namespace tilesmith {

struct CompressedOperand;

// What a call needs of such a format.
struct CompressedFormat {
  // Fills in what the call says that the buffer holds. Throws TSM_INVALID_ARGUMENT if it cannot.
  void (*describe)(CompressedOperand& operand, const Matrix& matrix, const tsm_gemm_args& args, Side side);

  // Empty if a buffer with this header suits the call.
  std::string (*objection_to)(const KnownBuffers::Header& header, const CompressedOperand& operand);

  tsm::Operand (*argument)(const CompressedOperand& operand);

  // What a kernel fetches for so many rows, in the mean.
  int (*k_block_bytes)(const CompressedOperand& operand, int rows, int depth);
};

extern const CompressedFormat sparse24_operands;
extern const CompressedFormat packed_operands;
extern const CompressedFormat quantised_operands;

struct CompressedOperand {
  CompressedOperand() = default;

  // `matrix` is K-major. Throws TSM_INVALID_ARGUMENT.
  CompressedOperand(OperandFormat stored_as, const Matrix& matrix, const tsm_gemm_args& args, Side side);

  explicit operator bool() const { return format != nullptr; }
  u64 bytes() const { return contents.bytes; }
  int zero_tenths() const;
  tsm::Operand argument() const { return format->argument(*this); }
  int k_block_bytes(int rows, int depth) const { return format->k_block_bytes(*this, rows, depth); }

  // Throws TSM_INVALID_ARGUMENT if the buffer holds another matrix than the call describes. What the library
  // remembers only raises the suspicion: the header is then read, which waits for the stream. The emulator
  // always reads it.
  void require_match(const char* name, Library& library, Stream stream) const;

  const CompressedFormat* format = nullptr;  // null for a dense operand
  u64 address = 0;
  tsm_packed contents{};  // of a quantised operand, only its bytes
  QuantisedMatrix quantised;
  bool is_shared_by_batches = false;
  i64 first_batch = 0;
  i64 first_row = 0;  // of a part; it starts a band, and packed weights have none
};

}  // namespace tilesmith
