// The quantised format that one pass writes, without waiting.
#pragma once

#include "runtime/formats/quantised_matrix.hpp"
#include "runtime/library/enqueue.hpp"
#include "tsm/quantising_arguments.h"

namespace tilesmith {

tsm_quantized token_contents(i64 rows, i64 k, i64 batch = 1);

// For the launch that is about to write the buffer.
tsm::TokenBuffer token_buffer(Enqueue& enqueue, const QuantisedMatrix& matrix, u64 buffer);

void quantise_tokens(Library& library, Enqueue& enqueue, const QuantisedMatrix& matrix,
                     const tsm::PlainMatrix& values, u64 buffer);

// A line of `values` is a row.
void quantise_tokens(Library& library, Enqueue enqueue, const QuantisedMatrix& matrix, const Matrix& values,
                     u64 buffer);

}  // namespace tilesmith
