// What a caller says of a quantised buffer, and what its header says.
#pragma once

#include "runtime/library/arguments.hpp"
#include "runtime/library/known_buffers.hpp"
#include "runtime/model/quantisation.hpp"

namespace tilesmith {

struct QuantisedHeader {
  static constexpr std::array<char, 8> expected_magic{'T', 'S', 'M', 'Q', 'N', 'T', '\r', '\n'};
  static constexpr int current_version = 1;
  static constexpr u64 unsummed_bytes = 24;

  std::array<char, 8> magic;
  u64 checksum;  // of all after the next field
  u64 unsealed;  // the magic again while there is no checksum, so that no flipped bit turns the check off
  i64 version;
  tsm_quantized contents;
  std::array<char, tsm::quantised::header_bytes - 32 - sizeof(tsm_quantized)> unused;

  bool is_sealed() const { return unsealed != std::bit_cast<u64>(expected_magic); }
};

static_assert(sizeof(QuantisedHeader) == tsm::quantised::header_bytes);

// tsm_quantized, checked. Construction throws TSM_INVALID_ARGUMENT, and the message starts with `name`.
class QuantisedMatrix {
 public:
  QuantisedMatrix() = default;
  QuantisedMatrix(const tsm_quantized& given, std::string_view name);

  const tsm_quantized& contents() const { return contents_; }
  Quantisation quantisation() const;
  QuantisedFormat format() const { return {quantisation(), contents_.rows, contents_.k, contents_.batch}; }
  // Null unless K is reordered.
  tsm::Global<tsm::u32> order_in(u64 buffer) const;
  // "int4 in blocks of 1x128 with bf16 scales, 4096 rows, k 4096, batch 1"
  std::string describe() const;

  QuantisedHeader unsealed_header() const;
  // Empty if a buffer with this header holds this matrix.
  std::string objection_to(const KnownBuffers::Header& bytes) const;

 private:
  tsm_quantized contents_{};  // with one spelling of each value
};

// For a matrix of these sizes.
tsm_quantized description_of(const Quantisation& quantisation, i64 rows, i64 k, i64 batch);

}  // namespace tilesmith
