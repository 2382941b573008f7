// Conversions to and from a quantised buffer. tilesmith.h says which of them wait for their stream.
#pragma once

#include "runtime/formats/quantised_matrix.hpp"
#include "runtime/library/library.hpp"

namespace tilesmith {

// What a caller brings in place of values. The last two may be null.
struct GivenCodes {
  const tsm_strided* codes;
  const tsm_strided* scales;
  const tsm_strided* zeros;
  const std::int32_t* groups;  // GPTQ's g_idx
};

// Returns the matrix with the global scale that it was given.
QuantisedMatrix quantise(Library& library, const QuantisedMatrix& wanted, tsm_type type,
                         const tsm_strided* values, void* buffer, u64 bytes, Stream stream);

void import_codes(Library& library, const QuantisedMatrix& matrix, const GivenCodes& given, void* buffer,
                  u64 bytes, Stream stream);

void dequantise(Library& library, const QuantisedMatrix& matrix, const void* buffer, u64 bytes, tsm_type type,
                const tsm_strided* values, Stream stream);

}  // namespace tilesmith
